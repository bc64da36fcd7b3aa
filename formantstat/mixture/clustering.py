from dataclasses import dataclass
from formantstat.errors import FitError
from formantstat.mixture.data import as_training_frame
from formantstat.mixture.engines import load_engine, resolve_engine
from formantstat.mixture.engines.protocol import Search
from formantstat.mixture.gaussian import Mixture
from formantstat.mixture.options import Control, as_prior
from formantstat.mixture.r_random import RRandom


@dataclass
class Fit:
    mixture: Mixture
    loglik: float
    engine: str


def mclust(data, G, model_names="VVV", *, engine="auto", seed=1, prior=None, control=None, subset=None):
    x = as_training_frame(data).to_numpy()
    if subset is None and len(x) > 2000:
        subset = RRandom(seed).sample(len(x), 2000)
    found = load_engine(engine).search(
        x, Search((G,), (model_names,), as_prior(prior), control or Control(), "SVD", subset, None)
    )
    if found.best is None:
        raise FitError("No model could be fitted. Try prior=True or fewer components.")
    return Fit(found.best[1].mixture, found.best[1].loglik, resolve_engine(engine))
