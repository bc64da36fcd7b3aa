"""Regularised logistic regression, which calibrates one score or fuses several.

Each kind of trial carries half the weight. Every trial is also added under both labels with a small weight
(after Morrison & Poh 2018), which is the same as moving its label a little towards one half. That keeps the
fit finite when the scores separate perfectly, whatever their scale, and fades as speakers are added.
"""

import warnings

import numpy as np

from formantstat.errors import FitError

KAPPA = 0.25
"""The strength of the regularisation, in speakers' worth of uninformative trials."""

_NEWTON_STEPS = 15


def _doubt(speakers: np.ndarray | int) -> np.ndarray | float:
    """How far each label moves from 0 or 1."""
    return KAPPA / (2 * (speakers + KAPPA))


def standardise(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The design matrix (trials, 1 + systems), and the centre and spread taken out of each system."""
    constant = scores.min(axis=0) == scores.max(axis=0)
    centre = np.where(constant, scores[0], scores.mean(axis=0))
    # Squares of very small or very large scores would leave the range of floats.
    spread = np.where(constant, 1, np.abs(scores - centre).mean(axis=0))
    design = np.ones((len(scores), 1 + scores.shape[1]), order="F")
    design[:, 1:] = (scores - centre) / spread
    return design, centre, spread


def _independent_columns(design: np.ndarray) -> np.ndarray:
    """Which columns add something to those before them. A constant score or a rescaled copy does not."""
    products = design.T @ design
    used = np.zeros(len(products), dtype=bool)
    for column, row in enumerate(products):
        explained = row[used] @ np.linalg.solve(products[np.ix_(used, used)], row[used])
        used[column] = row[column] - explained > 1e-7 * row[column]
    return used


def fit_logistic(scores: np.ndarray, same: np.ndarray, speakers: int) -> np.ndarray:
    """The offset and then each system's weight, giving natural-log LRs from `scores` (trials, systems).

    A higher score never lowers the LR: a system whose weight would be negative is left out, with weight 0.
    """
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    design, centre, spread = standardise(scores)
    doubt = _doubt(speakers)
    targets = np.where(same, 1 - doubt, doubt)
    weights = np.where(same, 0.5 / same.mean(), 0.5 / (~same).mean())
    used = _independent_columns(design)
    while used[1:].any():
        model = GLM(targets, design[:, used], Binomial(), var_weights=weights, hasconst=True)
        with warnings.catch_warnings():
            # It warns of separation whenever the fit is exact, though these labels cannot separate.
            warnings.simplefilter("ignore")
            # Its default, reweighted least squares, holds on to a copy of the data for each iteration.
            fit = model.fit(
                np.zeros(used.sum()), method="newton", tol=1e-6, max_start_irls=0, optim_hessian="eim"
            )
        if not fit.mle_retvals["converged"]:
            raise FitError("The calibration did not converge. Look for extreme scores and correct them.")
        fitted = np.zeros(len(used))
        fitted[used] = fit.params
        if fitted[1:].min() >= 0:
            slopes = fitted[1:] / spread
            return np.append(fitted[0] - slopes @ centre, slopes)
        used[1 + fitted[1:].argmin()] = False
    return np.zeros(len(used))


class FoldFitter:
    """Repeats `fit_logistic` on many subsets at once, by Newton's method from the fit to all the trials.

    The same-speaker trials come first. Coefficients refer to `design`, the standardised scores.
    """

    def __init__(self, scores: np.ndarray, same_count: int, whole_fit: np.ndarray) -> None:
        self.design, centre, spread = standardise(scores)
        self._usable = _independent_columns(self.design)
        self._same = np.arange(len(scores)) < same_count
        self._classes = slice(same_count), slice(same_count, None)
        self._start = np.append(whole_fit[0] + whole_fit[1:] @ centre, whole_fit[1:] * spread)

    def fit(self, keep: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        """Coefficients (folds, 1 + systems) from the trials that each fold keeps, `keep` (folds, trials)."""
        used = np.tile(self._usable, (len(keep), 1))
        fitted = np.zeros(used.shape)
        pending = np.arange(len(keep))
        while len(pending):
            fitted[pending], converged = self._newton(keep[pending], speakers[pending], used[pending])
            for fold in pending[~converged]:
                rows = keep[fold]
                fitted[fold] = fit_logistic(self.design[rows, 1:], self._same[rows], speakers[fold])
            pending = pending[fitted[pending, 1:].min(axis=1) < 0]
            used[pending, 1 + fitted[pending, 1:].argmin(axis=1)] = False
        fitted[~used[:, 1:].any(axis=1)] = 0
        return fitted

    def _newton(
        self, keep: np.ndarray, speakers: np.ndarray, used: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each fold's coefficients for the columns that it uses, and whether they can be trusted."""
        size = used.shape[1]
        kept = keep.astype(float)
        shares = [0.5 / kept[:, rows].sum(axis=1, keepdims=True) for rows in self._classes]
        doubt = np.asarray(_doubt(speakers))[:, None]
        wanted = sum(
            share * target * (kept[:, rows] @ self.design[rows])
            for rows, share, target in zip(self._classes, shares, (1 - doubt, doubt), strict=True)
        )
        fitted = self._start * used
        for _ in range(_NEWTON_STEPS):
            gradient, hessian = -wanted, np.zeros((len(keep), size, size))
            for rows, share in zip(self._classes, shares, strict=True):
                first, second = _moments(fitted, self.design[rows], kept[:, rows])
                gradient += share * first
                hessian += share[:, :, None] * second
            hessian = np.where(used[:, :, None] & used[:, None, :], hessian, np.eye(size))
            # A coefficient that the kept trials leave open would keep its start, which saw every speaker.
            determined = np.linalg.eigvalsh(hessian)[:, 0] > 1e-9
            hessian[~determined] = np.eye(size)
            step = np.linalg.solve(hessian, (gradient * used)[:, :, None])[:, :, 0]
            fitted -= step
            # The error left is about the square of the last step.
            settled = np.abs(step).max(axis=1) < 1e-6
            if (settled | ~determined).all():
                break
        return fitted, settled & determined


def _moments(fitted: np.ndarray, design: np.ndarray, kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each fold, the sums of p x and of p (1 - p) x x' over its trials."""
    folds, size = fitted.shape
    first, second = np.zeros((folds, size)), np.zeros((folds, size * size))
    block = max(1024, (1 << 16) // folds)  # small enough to stay in the processor's cache
    for start in range(0, len(design), block):
        columns = design[start : start + block].T
        chance = -fitted @ columns
        np.exp(np.minimum(chance, 300, out=chance), out=chance)
        chance += 1
        np.reciprocal(chance, out=chance)
        weighted = chance * kept[:, start : start + block]
        first += weighted @ columns.T
        weighted *= np.subtract(1, chance, out=chance)
        second += weighted @ (columns[:, None] * columns[None]).reshape(size * size, -1).T
    return first, second.reshape(folds, size, size)
