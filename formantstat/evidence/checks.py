"""Turn users' scores and labels into arrays, or say what is wrong with them."""

import numpy as np
from numpy.typing import ArrayLike

from formantstat.errors import InputError


def as_numbers(values: ArrayLike, name: str, *, infinite: bool = False) -> np.ndarray:
    """`values` as floats with no NaN. The result may share memory with the input, so never write to it."""
    try:
        numbers = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {name} must all be numbers ({error}). Correct those that are not.") from None
    bad = np.isnan(numbers) if infinite else ~np.isfinite(numbers)
    if bad.any():
        raise InputError(
            f"{bad.sum():,} of the {name} are {'missing' if infinite else 'missing or infinite'}, first in "
            f"trial {np.argwhere(np.atleast_1d(bad))[0, 0] + 1}. Dropping failed trials flatters a system, "
            "so find out why they failed and give each a value."
        )
    return numbers


def as_labels(same_speaker: ArrayLike, trials: int) -> np.ndarray:
    """One boolean a trial, with both kinds of trial present."""
    labels = np.asarray(same_speaker)
    if labels.shape != (trials,):
        raise InputError(
            f"There are {trials:,} trials but same_speaker has shape {labels.shape}. Give one label a trial."
        )
    if labels.dtype != bool:
        labels = as_numbers(labels, "same_speaker labels (True or False, 1 or 0)")
        if ((labels != 0) & (labels != 1)).any():
            raise InputError("same_speaker must hold True or False (1 or 0) and nothing else. Recode it.")
        labels = labels == 1
    if labels.all() or not labels.any():
        missing = "different-speaker" if labels.any() else "same-speaker"
        raise InputError(f"There are no {missing} trials. Add some: both kinds are needed.")
    return labels


def labelled(values: ArrayLike, same_speaker: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """One value and one label a trial. Infinite values pass: other systems give LRs of 0 and infinity."""
    numbers = as_numbers(values, "values", infinite=True)
    if numbers.ndim != 1:
        raise InputError(f"Give one value a trial, not an array of shape {numbers.shape}.")
    return numbers, as_labels(same_speaker, len(numbers))


def by_class(values: ArrayLike, same_speaker: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Copies of the same-speaker values and of the different-speaker values."""
    numbers, same = labelled(values, same_speaker)
    return numbers.compress(same), numbers.compress(~same)
