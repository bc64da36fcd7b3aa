"""The mclust engine: each step is one call into R. See `protocol.Engine`."""

from typing import Any

import numpy as np

from formantstat.mixture.engines.bridge import call_r
from formantstat.mixture.engines.protocol import Code, Estimate, Search, Searched, rank
from formantstat.mixture.gaussian import Mixture
from formantstat.mixture.options import Control, Prior


def tree(x: np.ndarray, model: str, use: str) -> np.ndarray:
    merges = call_r("tree", x=x, d=x.shape[1], model=model, use=use)["merges"]
    return np.sort(merges.reshape(-1, 2).astype(np.int64), axis=1)


def search(x: np.ndarray, search: Search) -> Searched:
    answer = call_r(
        "search",
        **_settings(x, search.prior, search.control),
        G=search.G,
        models=search.models,
        use=search.use,
        subset=search.subset,
        merges=search.merges,
        start_rows=len(x if search.subset is None else search.subset),
        with_icl=search.with_icl,
    )
    shape = (len(search.G), len(search.models))
    bic = answer["bic"].reshape(shape)
    codes = np.reshape(list(map(as_code, answer["codes"], np.isnan(answer["bic"]))), shape)
    best = None
    if "loglik" in answer:
        fitted = np.argwhere(~np.isnan(bic))
        i, j = min(fitted, key=lambda at: rank(bic[*at], search.models[at[1]], search.G[at[0]]))
        best = search.models[j], _estimate(answer, x, Code(codes[i, j]))
    icl = answer.get("icl", answer["bic"]).reshape(shape) if search.with_icl else None
    return Searched(bic, icl, codes, best)


def me(x: np.ndarray, model: str, z: np.ndarray, prior: Prior | None, control: Control) -> Estimate | Code:
    answer = call_r("me", **_settings(x, prior, control), model=model, z=z, G=z.shape[1])
    code = as_code(answer["code"][0], failed="loglik" not in answer)
    return code if code < 0 else _estimate(answer, x, code)


def mstep(x: np.ndarray, model: str, z: np.ndarray, prior: Prior | None, control: Control) -> Mixture | Code:
    answer = call_r("mstep", **_settings(x, prior, control), model=model, z=z, G=z.shape[1])
    failed = not np.isfinite(answer.get("sigma", np.nan)).all()
    return as_code(answer["code"][0], failed) if failed else _mixture(answer, x.shape[1])


def estep(x: np.ndarray, mixture: Mixture) -> tuple[np.ndarray, np.ndarray]:
    answer = call_r(
        "estep", x=x, d=mixture.d, G=mixture.G, pro=mixture.pro, mean=mixture.mean, root=mixture.root
    )
    return answer["z"].reshape(len(x), -1), answer["log_density"]


def _settings(x: np.ndarray, prior: Prior | None, control: Control) -> dict[str, Any]:
    settings = {
        "x": x,
        "d": x.shape[1],
        "eps": control.eps,
        "tol": (control.tol, control.inner_tol),
        "itmax": (control.itmax, control.inner_itmax),
        "equal_pro": control.equal_pro,
    }
    if prior is not None:
        settings |= {"shrinkage": prior.shrinkage, "prior_mean": prior.mean, "prior_scale": prior.scale}
    return settings


def as_code(number: float, failed: bool) -> Code:
    """mclust has more codes than causes: its numerical failures all come from a singular covariance."""
    if not failed:
        return Code(int(number)) if number in (1, 2) else Code.CONVERGED
    return {-3.0: Code.EMPTY, -2.0: Code.EMPTY, 9.0: Code.NO_START}.get(number, Code.SINGULAR)


def _mixture(answer: dict[str, np.ndarray], d: int) -> Mixture:
    return Mixture(answer["pro"], answer["mean"].reshape(-1, d), answer["sigma"].reshape(-1, d, d))


def _estimate(answer: dict[str, np.ndarray], x: np.ndarray, code: Code) -> Estimate:
    return Estimate(
        _mixture(answer, x.shape[1]), answer["z"].reshape(len(x), -1), float(answer["loglik"][0]), code
    )
