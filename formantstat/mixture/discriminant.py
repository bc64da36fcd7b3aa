"""Discriminant analysis: a mixture for each class (MclustDA), or a Gaussian with shared structure (EDDA)."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from formantstat.errors import FitError, FormantstatError, InputError
from formantstat.mixture import text
from formantstat.mixture.classification import CrossValidation, brier_losses, confusion, stratified_folds
from formantstat.mixture.clustering import fit_best
from formantstat.mixture.data import as_labels, as_new_rows, as_training_frame
from formantstat.mixture.engines import jobs_for, load_engine, resolve_engine
from formantstat.mixture.gaussian import Mixture
from formantstat.mixture.models import parameter_count
from formantstat.mixture.options import Control, Prior, as_control, as_prior, one_of
from formantstat.mixture.partitions import indicators
from formantstat.mixture.planning import MOST_COMPONENTS, Names, Sizes, checked_models, plan_search
from formantstat.mixture.r_random import RRandom
from formantstat.mixture.results import Prediction, parameter_text
from formantstat.parallel import map_jobs

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class _Settings:
    """What a refit to other rows needs."""

    model_type: str
    G: Sizes | Mapping[Any, Sizes]
    model_names: Names | Mapping[Any, Names]
    prior: Prior | None
    control: Control
    start: str
    engine: str
    seed: int


@dataclass(frozen=True, eq=False, repr=False)
class DiscriminantFit(text.Summarised):
    """`mixtures` and `model_names` have an entry for each class, in the order of `labels`."""

    data: pd.DataFrame
    classes: pd.Categorical
    mixtures: tuple[Mixture, ...]
    model_names: tuple[str, ...]
    settings: _Settings

    @property
    def engine(self) -> str:
        return self.settings.engine

    @property
    def model_type(self) -> str:
        return self.settings.model_type

    @property
    def labels(self) -> np.ndarray:
        return self.classes.categories.to_numpy()

    @property
    def prop(self) -> np.ndarray:
        """Each class's share of the training rows."""
        return np.bincount(self.classes.codes) / len(self.classes)

    @property
    def loglik(self) -> float:
        return float(self.predict().log_density.sum())

    @property
    def df(self) -> int:
        d, classes = self.data.shape[1], len(self.mixtures)
        if self.model_type == "EDDA":
            return parameter_count(self.model_names[0], d, classes)
        equal = self.settings.control.equal_pro
        pairs = zip(self.model_names, self.mixtures, strict=True)
        return (
            classes - 1 + sum(parameter_count(name, d, mixture.G, equal_pro=equal) for name, mixture in pairs)
        )

    @property
    def bic(self) -> float:
        return 2 * self.loglik - self.df * math.log(len(self.data))

    def predict(self, new: Any = None, *, prop: Any = None) -> Prediction:
        """Posterior class probabilities. `prop` replaces the training shares, in the order of `labels`."""
        x = as_new_rows(self.data if new is None else new, list(self.data.columns))
        shares = self.prop if prop is None else np.asarray(prop, dtype=float)
        if shares.shape != self.labels.shape or not (np.isfinite(shares) & (shares > 0)).all():
            raise InputError(f"prop must be {len(self.labels)} positive numbers, one for each class.")
        joint = np.column_stack([mixture.log_density(x) for mixture in self.mixtures]) + np.log(
            shares / shares.sum()
        )
        log_density = np.logaddexp.reduce(joint, axis=1)
        return Prediction(np.exp(joint - log_density[:, None]), self.labels, log_density)

    def cross_validate(self, folds: Any = 10, *, seed: int = 1) -> CrossValidation:
        """Classify each fold by a refit to the others, keeping the models and sizes as `cvMclustDA` does.

        `folds` is how many to draw, balanced by class, or a label for each row, such as its speaker.
        """
        fold = stratified_folds(self.classes, folds, RRandom(seed))
        held_out = [fold == number for number in range(fold.max() + 1)]
        with jobs_for(self.engine):
            predictions = map_jobs(self._predict_held_out, held_out, label="Cross-validating")
        z = np.empty((len(fold), len(self.labels)))
        for rows, prediction in zip(held_out, predictions, strict=True):
            z[rows] = prediction
        return CrossValidation(self.classes, z, fold + 1, self.engine)

    def to_frame(self) -> pd.DataFrame:
        """A row for each class: its rows, share, model and number of components."""
        return pd.DataFrame(
            {
                "class": self.labels,
                "n": np.bincount(self.classes.codes),
                "prop": self.prop,
                "model_name": self.model_names,
                "G": [mixture.G for mixture in self.mixtures],
            }
        )

    def summary(self, *, parameters: bool = False) -> text.Summary:
        classes = self.to_frame().set_index("class").rename_axis(None)
        classes = classes.assign(prop=(100 * self.prop).round(2)).set_axis(["n", "%", "Model", "G"], axis=1)
        z, truth = self.predict().z, self.classes.codes
        details = [
            "\n".join([f"Class = {label}", *parameter_text(mixture, list(self.data.columns))])
            for label, mixture in zip(self.labels, self.mixtures, strict=True)
            if parameters
        ]
        return text.summarise(
            "Gaussian finite mixture model for classification",
            f"{self.model_type} model summary:",
            text.row({"log-likelihood": self.loglik, "n": len(self.data), "df": self.df, "BIC": self.bic}),
            text.table(classes, "Classes"),
            *details,
            text.table(confusion(self.classes, z), "Training confusion matrix"),
            f"Classification error = {(z.argmax(axis=1) != truth).mean():.4f}\n"
            f"Brier score          = {brier_losses(truth, z).mean():.4f}",
            f"Engine: {self.engine}",
        )

    def plot(self, *, columns: Sequence[str] | None = None) -> "Figure":
        """The training rows by class, with the components' ellipses and the misclassified rows ringed."""
        from formantstat.reporting.mixture_plots import plot_discriminant

        return plot_discriminant(self, columns)

    def _predict_held_out(self, rows: np.ndarray) -> np.ndarray:
        training = self.classes[~rows]
        if absent := [str(label) for label in self.labels if label not in training]:
            raise InputError(
                f"One fold holds every row of {', '.join(absent)}, so that class cannot be learned."
            )
        chosen = self.to_frame().set_index("class")
        names = self.model_names[0] if self.model_type == "EDDA" else chosen["model_name"].to_dict()
        settings = replace(self.settings, G=chosen["G"].to_dict(), model_names=names)
        return _fit(self.data[~rows], training, settings).predict(self.data[rows], prop=self.prop).z


def mclust_da(
    data: Any,
    classes: Any,
    G: Sizes | Mapping[Any, Sizes] = None,
    model_names: Names | Mapping[Any, Names] = None,
    *,
    model_type: str = "MclustDA",
    prior: Prior | bool | None = None,
    control: Control | None = None,
    start: str = "SVD",
    engine: str = "auto",
    seed: int = 1,
) -> DiscriminantFit:
    """Learn to tell the classes apart, choosing models by BIC, as R's `MclustDA` does.

    With "MclustDA", `G` (1 to 5 by default) and `model_names` apply to every class, or map each class to its
    own. With "EDDA" each class is one Gaussian, and the model says what they share. See also `mclust`.
    """
    frame = as_training_frame(data)
    labels = as_labels(classes, len(frame), "classes")
    if not 2 <= len(labels.categories) <= MOST_COMPONENTS:
        raise InputError(f"There must be 2 to {MOST_COMPONENTS} classes, not {len(labels.categories)}.")
    one_of(model_type, ("MclustDA", "EDDA"), "model_type")
    if model_type == "EDDA" and (
        (G is not None and not np.all(np.asarray(G) == 1)) or isinstance(model_names, Mapping)
    ):
        raise InputError("EDDA has one Gaussian a class and one model for all. Leave G out, or use MclustDA.")
    settings = _Settings(
        model_type, G, model_names, as_prior(prior), as_control(control), start, resolve_engine(engine), seed
    )
    return _fit(frame, labels, settings)


def _fit(frame: pd.DataFrame, classes: pd.Categorical, settings: _Settings) -> DiscriminantFit:
    if settings.model_type == "EDDA":
        return _fit_shared(frame, classes, settings)
    random, fits = RRandom(settings.seed), []
    for code, label in enumerate(classes.categories):
        try:
            rows = as_training_frame(frame[classes.codes == code])
            sizes = _for_class(settings.G, label)
            search = plan_search(
                rows,
                range(1, min(5, len(rows)) + 1) if sizes is None else sizes,
                _for_class(settings.model_names, label),
                random=random,
                prior=settings.prior,
                control=settings.control,
                start=settings.start,
            )
            fits.append(fit_best(rows, search, settings.engine))
        except FormantstatError as error:
            raise type(error)(f"In the class {label}: {error}") from None
    mixtures, names = tuple(fit.mixture for fit in fits), tuple(fit.model_name for fit in fits)
    return DiscriminantFit(frame, classes, mixtures, names, settings)


def _for_class(choice: Any, label: Any) -> Any:
    if isinstance(choice, Mapping) and label not in choice:
        raise InputError("G and model_names must have an entry for every class, if they have one for any.")
    return choice[label] if isinstance(choice, Mapping) else choice


def _fit_shared(frame: pd.DataFrame, classes: pd.Categorical, settings: _Settings) -> DiscriminantFit:
    x, z = frame.to_numpy(), indicators(classes.codes, len(classes.categories))
    fits = []
    for model in checked_models(settings.model_names, x, settings.prior, settings.control):
        joint = load_engine(settings.engine).mstep(x, model, z, settings.prior, settings.control)
        if isinstance(joint, Mixture):
            parts = tuple(Mixture(np.ones(1), joint.mean[[k]], joint.sigma[[k]]) for k in range(joint.G))
            fits.append(DiscriminantFit(frame, classes, parts, (model,) * joint.G, settings))
    if not fits:
        raise FitError(
            "A class's covariance is singular under every model tried. Try prior=True or a simpler model."
        )
    return max(fits, key=lambda fit: fit.bic)
