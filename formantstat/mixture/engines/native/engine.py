"""The native engine: the search over models, and the lower steps."""

import math

import numpy as np

from formantstat.mixture.engines.native.em import Fitter, Rows
from formantstat.mixture.engines.native.transforms import transform
from formantstat.mixture.engines.native.tree import agglomerate
from formantstat.mixture.engines.protocol import Code, Estimate, Search, Searched, log_certainty, rank
from formantstat.mixture.gaussian import Mixture
from formantstat.mixture.lanes import WIDTH, aligned_zeros, from_blocks, to_blocks
from formantstat.mixture.models import fitted_name, general_name
from formantstat.mixture.options import ROOT_EPS, Control, Prior
from formantstat.mixture.partitions import cut_tree, indicators, quantile_classes
from formantstat.parallel import map_jobs

# Values in the data below which threads spend longer waiting for the interpreter than they save.
_WORTH_THREADS = 10_000


def tree(x: np.ndarray, model: str, use: str) -> np.ndarray:
    return agglomerate(transform(x, use), model)


def me(x: np.ndarray, model: str, z: np.ndarray, prior: Prior | None, control: Control) -> Estimate | Code:
    fitter, blocks = Fitter(Rows(x), model, z.shape[1], prior, control), to_blocks(z)
    code = fitter.iterate(blocks)
    return code if code < 0 else Estimate(fitter.mixture(), from_blocks(blocks, len(x)), fitter.loglik, code)


def mstep(x: np.ndarray, model: str, z: np.ndarray, prior: Prior | None, control: Control) -> Mixture | Code:
    fitter = Fitter(Rows(x), model, z.shape[1], prior, control)
    code = Code(fitter.maximise(to_blocks(z)))
    return code if code < 0 else fitter.mixture()


def estep(x: np.ndarray, mixture: Mixture) -> tuple[np.ndarray, np.ndarray]:
    return mixture.responsibilities(x), mixture.log_density(x)


def search(x: np.ndarray, search: Search) -> Searched:
    table = _Table(x, search)
    # The largest fits go first, so that the threads finish together.
    cells = [(G, model) for G in sorted(search.G, reverse=True) for model in table.distinct_models(G)]
    if x.size >= _WORTH_THREADS and len(cells) > 1:
        map_jobs(table.fit, cells, threads=True)
    else:
        for cell in cells:
            table.fit(cell)
    return table.result()


class _Table:
    """A search in progress. All cells share the data's layout and one tree; only the best keeps its rows."""

    def __init__(self, x: np.ndarray, search: Search) -> None:
        self._search, self._rows = search, Rows(x)
        self._start_rows = self._rows if search.subset is None else Rows(x[search.subset])
        self._partitions = _start_partitions(self._start_rows.x, search)
        shape = (len(search.G), len(search.models))
        self._bic, self._icl = np.full((2, *shape), math.nan)
        self._codes = np.zeros(shape, dtype=int)
        self._leaders: dict[tuple[float, str, str], tuple[Fitter, np.ndarray, Code]] = {}

    def distinct_models(self, G: int) -> list[str]:
        return list(dict.fromkeys(_solved_as(model, G) for model in self._search.models))

    def fit(self, cell: tuple[int, str]) -> None:
        G, model = cell
        search, rows = self._search, self._rows
        fitter = Fitter(rows, model, G, search.prior, search.control)
        z = self._start(G, model)
        code = Code.NO_START if z is None else fitter.iterate(z)
        columns = [column for column, name in enumerate(search.models) if _solved_as(name, G) == model]
        row = search.G.index(G)
        self._codes[row, columns] = code
        if z is None or code < 0:
            return
        self._bic[row, columns] = bic = search.bic(fitter.loglik, model, G, rows.x.shape)
        if search.with_icl:
            self._icl[row, columns] = bic + log_certainty(from_blocks(z, rows.n))
        self._leaders[rank(bic, min(search.models[column] for column in columns), G)] = fitter, z, code
        for beaten in sorted(self._leaders.copy())[1:]:
            self._leaders.pop(beaten, None)

    def result(self) -> Searched:
        best = None
        if self._leaders:
            leader = min(self._leaders)
            best = leader[2], self._finish(leader[2], *self._leaders[leader])
        return Searched(self._bic, self._icl if self._search.with_icl else None, self._codes, best)

    def _start(self, G: int, model: str) -> np.ndarray | None:
        """Responsibilities for all rows: the partition itself, or what it implies if it covers a subset."""
        rows, search = self._rows, self._search
        if G == 1:
            return to_blocks(np.ones((rows.n, 1)))
        partition = to_blocks(indicators(self._partitions[G], G))
        if search.subset is None:
            return partition
        starter = Fitter(self._start_rows, model, G, search.prior, search.control)
        if starter.maximise(partition) < 0:
            return None
        z = aligned_zeros(len(rows.blocks), G, WIDTH)
        starter.expect(rows, z, aligned_zeros(len(z), WIDTH))
        return z

    def _finish(self, model: str, fitter: Fitter, blocks: np.ndarray, code: Code) -> Estimate:
        """mclust often returns parameters one M-step later than the log-likelihood. Scores depend on it."""
        search, z, mixture = self._search, from_blocks(blocks, self._rows.n), fitter.mixture()
        drift = np.square(fitter.pro - z.mean(axis=0)).sum()
        if mixture.G > 1 and (search.subset is not None or drift > ROOT_EPS):
            later = Fitter(self._rows, model, mixture.G, search.prior, Control())
            if later.maximise(blocks) == Code.CONVERGED:
                mixture = later.mixture()
        return Estimate(mixture, z, fitter.loglik, code)


def _solved_as(model: str, G: int) -> str:
    """Models that coincide at one component are fitted once."""
    return general_name(fitted_name(model, G))


def _start_partitions(x: np.ndarray, search: Search) -> dict[int, np.ndarray]:
    n, d = x.shape
    sizes = [G for G in search.G if G > 1]
    merges = search.merges
    if merges is None and d == 1:
        return {G: quantile_classes(x[:, 0], G) for G in sizes}
    if not sizes:
        return {}
    if merges is None:
        merges = tree(x, "VVV" if n > d else "EII", search.use)
    return {G: cut_tree(merges, n, G) for G in sizes}
