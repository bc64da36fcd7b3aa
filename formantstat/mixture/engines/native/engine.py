"""The native engine: the search over models, and the lower steps. See `protocol.Engine`."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from formantstat.mixture.engines.native.em import Parameters, Rows, iterate, maximise
from formantstat.mixture.engines.native.transforms import transform
from formantstat.mixture.engines.native.tree import agglomerate
from formantstat.mixture.engines.protocol import Code, Estimate, Search, Searched, log_certainty, rank
from formantstat.mixture.gaussian import Mixture
from formantstat.mixture.lanes import from_blocks, to_blocks
from formantstat.mixture.models import fitted_name, general_name
from formantstat.mixture.options import ROOT_EPS, Control, Prior
from formantstat.mixture.partitions import cut_tree, indicators, quantile_classes
from formantstat.parallel import map_jobs

# Values in the data below which threads spend longer waiting for the interpreter than they save.
_WORTH_THREADS = 10_000


def tree(x: np.ndarray, model: str, use: str) -> np.ndarray:
    return agglomerate(transform(x, use), model)


def me(x: np.ndarray, model: str, z: np.ndarray, prior: Prior | None, control: Control) -> Estimate | Code:
    blocks = to_blocks(z)
    code, parameters, loglik = iterate(Rows(x), model, blocks, prior, control)
    return code if code < 0 else Estimate(parameters.mixture(), from_blocks(blocks, len(x)), loglik, code)


def mstep(x: np.ndarray, model: str, z: np.ndarray, prior: Prior | None, control: Control) -> Mixture | Code:
    code, parameters = maximise(Rows(x), model, to_blocks(z), prior, control)
    return code if code < 0 else parameters.mixture()


def estep(x: np.ndarray, mixture: Mixture) -> tuple[np.ndarray, np.ndarray]:
    return mixture.responsibilities(x), mixture.log_density(x)


def search(x: np.ndarray, search: Search) -> Searched:
    rows = Rows(x)
    start_rows = rows if search.subset is None else Rows(x[search.subset])
    fit = partial(_fit_cell, rows, start_rows, _start_partitions(start_rows.x, search), search)
    grid = [(G, model) for G in search.G for model in search.models]
    # The largest fits go first, so that the threads finish together.
    jobs = sorted({(G, _solved_as(model, G)) for G, model in grid}, reverse=True)
    threaded = x.size >= _WORTH_THREADS and len(jobs) > 1
    solved = dict(zip(jobs, map_jobs(fit, jobs, threads=True) if threaded else map(fit, jobs), strict=True))
    cells = {(G, model): solved[G, _solved_as(model, G)] for G, model in grid}

    best = None
    if fitted := [(rank(cell.bic, model, G), cell) for (G, model), cell in cells.items() if cell.code >= 0]:
        (_, _, model), cell = min(fitted, key=lambda pair: pair[0])
        best = model, _finish(rows, model, cell, search)
    bic, icl, codes = (
        np.reshape([getattr(cell, field) for cell in cells.values()], (len(search.G), -1))
        for field in ("bic", "icl", "code")
    )
    return Searched(bic, icl if search.with_icl else None, codes, best)


@dataclass(frozen=True)
class _Cell:
    """One fit, without its responsibilities: a table of those would not be linear in the rows alone."""

    code: Code
    parameters: Parameters
    loglik: float = math.nan
    bic: float = math.nan
    icl: float = math.nan


def _solved_as(model: str, G: int) -> str:
    """Models that coincide at one component are fitted once."""
    return general_name(fitted_name(model, G))


def _start_partitions(x: np.ndarray, search: Search) -> dict[int, np.ndarray]:
    """Labels for each G above 1, all from one tree."""
    n, d = x.shape
    sizes = [G for G in search.G if G > 1]
    merges = search.merges
    if not sizes or (merges is None and d == 1):
        return {G: quantile_classes(x[:, 0], G) for G in sizes}
    if merges is None:
        merges = tree(x, "VVV" if n > d else "EII", search.use)
    return {G: cut_tree(merges, n, G) for G in sizes}


def _fit_cell(
    rows: Rows, start_rows: Rows, partitions: dict[int, np.ndarray], search: Search, job: tuple[int, str]
) -> _Cell:
    G, model = job
    z = to_blocks(indicators(partitions[G], G) if G > 1 else np.ones((rows.n, 1)))
    if G > 1 and search.subset is not None:
        # mclust estimates the weights in this step even if they are to be equal.
        start_control = replace(search.control, equal_pro=False)
        code, parameters = maximise(start_rows, model, z, search.prior, start_control)
        if code < 0:
            return _Cell(Code.NO_START, parameters)
        z = parameters.responsibilities(rows)
    # One component is closed form, and mclust fails it only if it is exactly singular.
    control = search.control if G > 1 else Control(eps=0.0)
    code, parameters, loglik = iterate(rows, model, z, search.prior, control)
    if code < 0:
        return _Cell(code, parameters)
    bic = search.bic(loglik, model, G, rows.x.shape)
    icl = bic + log_certainty(from_blocks(z, rows.n)) if search.with_icl else math.nan
    return _Cell(code, parameters, loglik, bic, icl)


def _finish(rows: Rows, model: str, cell: _Cell, search: Search) -> Estimate:
    """mclust often returns parameters one M-step later than the log-likelihood. Scores depend on it."""
    parameters = cell.parameters
    blocks = parameters.responsibilities(rows)
    z = from_blocks(blocks, rows.n)
    drift = np.square(parameters.pro - z.mean(axis=0)).sum()
    if z.shape[1] > 1 and (search.subset is not None or drift > ROOT_EPS):
        code, later = maximise(rows, model, blocks, search.prior, Control())
        parameters = later if code == Code.CONVERGED else parameters
    return Estimate(parameters.mixture(), z, cell.loglik, cell.code)
