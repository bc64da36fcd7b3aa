"""The tree of merges that EM starts from: mclust's `hc` and `hclass`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from formantstat.errors import InputError
from formantstat.mixture.data import as_training_frame
from formantstat.mixture.engines import load_engine, resolve_engine
from formantstat.mixture.options import one_of, whole_number
from formantstat.mixture.partitions import cut_tree

TRANSFORMS = ("SVD", "VARS", "STD", "SPH", "PCS", "PCR")
# mclust keeps a cost for every pair of rows: 1.6 GB at this size.
MOST_TREE_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Tree:
    """`merges` (n - 1, 2) lists the pairs of clusters joined. A cluster goes by its first row, from 0."""

    merges: np.ndarray
    model_name: str
    use: str
    engine: str

    @property
    def n(self) -> int:
        return len(self.merges) + 1

    def cut(self, G: int) -> np.ndarray:
        """Each row's cluster, from 1 to G, in order of first appearance."""
        if whole_number(G, "G") > self.n:
            raise InputError(f"A tree of {self.n} rows cannot be cut into {G} clusters.")
        return cut_tree(self.merges, self.n, int(G)) + 1

    def __repr__(self) -> str:
        return f"Tree({self.model_name} on {self.use}, {self.n} rows, engine {self.engine})"


def hc(data: Any, model_name: str = "VVV", *, use: str = "VARS", engine: str = "auto") -> Tree:
    """Model-based agglomeration under "VVV", "VII" or "EII". As in R, `use` is not `mclust`'s default."""
    x = as_training_frame(data).to_numpy()
    one_of(model_name, ("VVV", "VII", "EII"), "model_name")
    one_of(use, TRANSFORMS, "use")
    if x.shape[1] == 1:
        raise InputError("A tree needs two columns or more. With one, mclust() starts from quantiles.")
    check_tree_rows(len(x))
    engine = resolve_engine(engine)
    return Tree(load_engine(engine).tree(x, model_name, use), model_name, use, engine)


def check_tree_rows(n: int) -> None:
    if n > MOST_TREE_ROWS:
        raise InputError(f"A tree can have at most {MOST_TREE_ROWS} rows, not {n}. Use a smaller subset.")
