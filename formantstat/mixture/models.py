"""mclust's covariance models: their names, meanings and numbers of parameters."""

from collections.abc import Iterable

from formantstat.errors import InputError

DESCRIPTIONS = {
    "E": "univariate, equal variance",
    "V": "univariate, unequal variance",
    "EII": "spherical, equal volume",
    "VII": "spherical, varying volume",
    "EEI": "diagonal, equal volume and shape",
    "VEI": "diagonal, equal shape",
    "EVI": "diagonal, equal volume, varying shape",
    "VVI": "diagonal, varying volume and shape",
    "EEE": "ellipsoidal, equal volume, shape and orientation",
    "VEE": "ellipsoidal, equal shape and orientation",
    "EVE": "ellipsoidal, equal volume and orientation",
    "VVE": "ellipsoidal, equal orientation",
    "EEV": "ellipsoidal, equal volume and shape",
    "VEV": "ellipsoidal, equal shape",
    "EVV": "ellipsoidal, equal volume",
    "VVV": "ellipsoidal, varying volume, shape and orientation",
    "X": "univariate normal",
    "XII": "spherical multivariate normal",
    "XXI": "diagonal multivariate normal",
    "XXX": "ellipsoidal multivariate normal",
}
UNIVARIATE = ("E", "V")
MULTIVARIATE = tuple(name for name in DESCRIPTIONS if len(name) == 3 and "X" not in name)
WITHOUT_PRIOR = ("VEE", "EVE", "VVE", "EVV")
# With equalPro, mclust's VVI weights do not sum to 1, and the other four miss the maximum by far.
WITHOUT_EQUAL_PRO = ("VVI", *WITHOUT_PRIOR)
_FREEST = {"X": "V", "XII": "VII", "XXI": "VVI", "XXX": "VVV"}


def is_diagonal(model: str) -> bool:
    return len(model) == 1 or model.endswith("I")


def fitted_name(model: str, G: int) -> str:
    """One component has nothing to be equal to, so mclust names its fit with X."""
    return "".join("I" if letter == "I" else "X" for letter in model) if G == 1 else model


def general_name(model: str) -> str:
    """The model that a one-component name stands for; any other name as it is."""
    return _FREEST.get(model, model)


def parameter_count(model: str, d: int, G: int, *, equal_pro: bool = False) -> int:
    """Free parameters: means, weights, and the covariances' volumes, shapes and orientations."""
    copies = {"I": 0, "E": 1, "X": 1, "V": G}
    sizes = (1, d - 1, d * (d - 1) // 2)
    covariance = sum(copies[letter] * size for letter, size in zip(model, sizes, strict=False))
    return G * d + (0 if equal_pro else G - 1) + covariance


def choose_models(
    names: str | Iterable[str] | None, n: int, d: int, *, prior: bool, equal_pro: bool
) -> tuple[str, ...]:
    """The models asked for, checked, or mclust's defaults for data of this shape."""
    allowed = UNIVARIATE if d == 1 else MULTIVARIATE
    barred = dict.fromkeys(WITHOUT_PRIOR if prior else (), "a prior")
    barred |= dict.fromkeys(WITHOUT_EQUAL_PRO if equal_pro else (), "equal_pro")
    if names is None:
        return tuple(name for name in allowed if (n > d or is_diagonal(name)) and name not in barred)
    asked = [names] if isinstance(names, str) or not isinstance(names, Iterable) else names
    chosen = tuple(dict.fromkeys(general_name(str(name)) for name in asked))
    if not chosen or not set(chosen) <= set(allowed):
        unknown = ", ".join(name for name in chosen if name not in allowed) or "an empty list"
        raise InputError(
            f"The models for data with {d} column{'s' * (d > 1)} are {', '.join(allowed)}; "
            f"{unknown} is not among them."
        )
    if refused := [f"{name} with {barred[name]}" for name in chosen if name in barred]:
        raise InputError(f"mclust cannot fit {', '.join(refused)}. Drop that option or choose other models.")
    return chosen
