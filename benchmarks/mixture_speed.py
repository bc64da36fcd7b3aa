"""Time the native engine against mclust and scikit-learn on real formant frames, and compare the results.

python benchmarks/mixture_speed.py MANIFEST

The manifest's recordings must give 400,000 frames. Everything is warm. R times its own plain calls, so the
bridge adds nothing to mclust's side. The exit status is 1 if any result differs or any target is missed.
"""

import argparse
import sys
import time
import warnings
from dataclasses import dataclass

import numpy as np
from rpy2 import robjects
from sklearn.mixture import GaussianMixture

import formantstat as fs
from formantstat.datasets.mclust_data import mclust_example
from formantstat.io.manifest import read_manifest
from formantstat.mixture.scoring import mean_log_densities

COLUMNS = ["F1", "F2", "F3", "B1", "B2", "B3", "F4", "B4"]
ROWS = 400_000
robjects.r("""
suppressMessages(library(mclust))
timed <- function(work, repeats) {
  seconds <- numeric(repeats)
  for (run in seq_len(repeats)) seconds[run] <- system.time(value <- work())[["elapsed"]]
  c(list(seconds = median(seconds)), value)
}
timed_fit <- function(x, repeats, ...) timed(repeats = repeats, function() {
  set.seed(1)
  fit <- Mclust(x, ..., verbose = FALSE)
  with(fit$parameters, list(
    choice = paste(fit$modelName, fit$G), loglik = fit$loglik, pro = pro, mean = mean, sigma = variance$sigma
  ))
})
as_parameters <- function(pro, mean, sigma) {
  roots <- array(apply(array(sigma, c(6, 6, 8)), 3, chol), c(6, 6, 8))
  list(pro = pro, mean = matrix(mean, 6), variance = list(modelName = "VVV", d = 6, G = 8, cholsigma = roots))
}
timed_scores <- function(models, recordings) timed(repeats = 1, function() {
  score <- function(model, x) mean(dens(x, "VVV", model, logarithm = TRUE))
  list(scores = sapply(models, function(model) sapply(recordings, score, model = model)))
})
invisible(Mclust(faithful, verbose = FALSE))
""")


@dataclass
class Row:
    work: str
    theirs: float
    ours: float
    target: int
    difference: float
    tolerance: float = 1e-8

    @property
    def met(self):
        return self.theirs / self.ours >= self.target and self.difference <= self.tolerance

    def __str__(self):
        times = f"{self.theirs:.3f} | {self.ours:.4f} | {self.theirs / self.ours:.1f} | {self.target}"
        return f"| {self.work} | {times} | {self.difference:.0e} | {'yes' if self.met else 'NO'} |"


def timed(work, repeats):
    """The median time of several runs after one to warm up, and the result."""
    result, times = work(), []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return np.median(times), result


def difference(ours, theirs):
    """The largest gap, relative to the largest value."""
    return np.abs(np.ravel(ours) - np.ravel(theirs)).max() / np.abs(theirs).max()


def r_vector(values):
    return robjects.FloatVector(np.ravel(values))


def r_matrix(x):
    return robjects.r["matrix"](r_vector(x), ncol=x.shape[1], byrow=True)


def from_r(answer, name):
    return np.array(list(answer.rx2(name)))


def fit_row(work, x, target, repeats, *, vvv):
    ours, fit = timed(lambda: fs.mclust(x, *((8, "VVV") if vvv else ()), engine="native"), 2 * repeats + 1)
    options = {"G": 8, "modelNames": "VVV"} if vvv else {}
    answer = robjects.r["timed_fit"](r_matrix(x), repeats, **options)
    gap = np.inf
    if from_r(answer, "choice")[0] == f"{fit.model_name} {fit.G}":
        gap = max(
            difference(getattr(fit, name), from_r(answer, name))
            for name in ("loglik", "pro", "mean", "sigma")
        )
    return Row(work, from_r(answer, "seconds")[0], ours, target, gap, 1e-8 if vvv else 1e-6)


def scoring_row(frames):
    speakers, recordings = np.split(frames[:220_000, :6], 2)
    models = [fs.mclust(x, 8, "VVV", prior=True, engine="native").mixture for x in np.split(speakers, 50)]
    recordings = np.split(recordings, 100)
    ours, scores = timed(lambda: mean_log_densities(models, recordings), 5)
    parameters = [robjects.r["as_parameters"](*map(r_vector, (m.pro, m.mean, m.sigma))) for m in models]
    as_list = robjects.r["list"]
    answer = robjects.r["timed_scores"](as_list(*parameters), as_list(*map(r_matrix, recordings)))
    gap = difference(scores, from_r(answer, "scores"))
    return Row(
        "Scoring 5,000 trials of 1,100 frames, against `dens`", from_r(answer, "seconds")[0], ours, 25, gap
    )


def iteration_row(x):
    """Each side runs 1 and then 7 iterations from the same mixture, so that setting up cancels out."""
    start = fs.mclust(x[::40], 32, "VVV", prior=True, engine="native").mixture
    z = start.responsibilities(x)
    initial = {
        "weights_init": start.pro,
        "means_init": start.mean,
        "precisions_init": np.linalg.inv(start.sigma),
    }

    def ours(iterations):
        return fs.me(x, "VVV", z, control=fs.Control(tol=0, itmax=iterations), engine="native").mixture

    def theirs(iterations):
        model = GaussianMixture(32, tol=0, reg_covar=0, max_iter=iterations, init_params="random", **initial)
        began = time.perf_counter()
        model.fit(x)
        return time.perf_counter() - began, model

    (short, _), (long, mixture) = timed(lambda: ours(1), 3), timed(lambda: ours(7), 3)
    (their_short, _), (their_long, model) = timed(lambda: theirs(1), 1), theirs(7)
    pairs = ((mixture.pro, model.weights_), (mixture.mean, model.means_), (mixture.sigma, model.covariances_))
    work = "An EM iteration on 400,000 x 8, G = 32, against scikit-learn"
    return Row(
        work, (their_long - their_short) / 6, (long - short) / 6, 3, max(difference(*pair) for pair in pairs)
    )


def measured_frames(manifest):
    recordings = []
    for entry in read_manifest(manifest):
        recordings.append(fs.measure(entry.source.path, preset="f4")[COLUMNS].dropna().to_numpy())
        if sum(map(len, recordings)) >= ROWS:
            return np.vstack(recordings)[:ROWS]
    sys.exit(f"The recordings in {manifest} give fewer than {ROWS:,} frames.")


def rows(frames):
    speaker = frames[:2200, :6]
    yield fit_row("A speaker model: 2,200 x 6, VVV, G = 8", speaker, 30, 3, vvv=True)
    yield fit_row("The same on 1,800 rows, with no subset", speaker[:1800], 10, 1, vvv=True)
    yield fit_row("A UBM: 40,000 x 6, VVV, G = 8", frames[::10, :6], 15, 1, vvv=True)
    yield fit_row("The default search, 14 models by 9 sizes, 2,200 x 6", speaker, 5, 1, vvv=False)
    for name in ("iris", "faithful"):
        x = mclust_example(name).select_dtypes("number").to_numpy(float)
        yield fit_row(f"The default search on {name}", x, 2, 5, vvv=False)
    yield scoring_row(frames)
    yield iteration_row(frames)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest")
    frames = measured_frames(parser.parse_args().manifest)
    warnings.simplefilter("ignore")
    print("| Work | Theirs (s) | Native (s) | Times as fast | Target | Relative difference | Met |")
    print("|---|---|---|---|---|---|---|")
    met = [print(row, flush=True) or row.met for row in rows(frames)]
    sys.exit(not all(met))
