"""TextGrid tiers as plain data, and the stretches of time that a tier and labels choose."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from formantstat.errors import InputError
from formantstat.io.cells import as_id, listing
from formantstat.io.source import Source


@dataclass(frozen=True)
class Tier:
    """A tier's (start, end, label) intervals. A point tier has None."""

    name: str
    intervals: tuple[tuple[float, float, str], ...] | None


def choose_tier(tiers: Sequence[Tier], source: Source) -> Tier:
    """The interval tier that `source.tier` names or numbers, or the only one."""
    usable = [tier for tier in tiers if tier.intervals is not None]
    choices = f"Its interval tiers are: {listing(tier.name for tier in usable) or 'none'}."
    if source.tier is None:
        if len(usable) != 1:
            raise InputError(f"Choose a tier of {source.textgrid}, with the tier option or column. {choices}")
        return usable[0]
    named = [tier for tier in tiers if as_id(tier.name) == as_id(source.tier)]
    named = named or [tier for number, tier in enumerate(tiers, 1) if str(number) == source.tier]
    if not named:
        raise InputError(f"{source.textgrid} has no tier {source.tier!r}. {choices}")
    if len(named) > 1:
        raise InputError(
            f"{source.textgrid} has {len(named)} tiers named {source.tier!r}. Give a tier's number."
        )
    if named[0].intervals is None:
        raise InputError(f"Tier {source.tier!r} of {source.textgrid} marks points, not intervals. {choices}")
    return named[0]


def chosen_spans(source: Source, tier: Tier | None, delay: float = 0.0) -> np.ndarray:
    """The times that `source` chooses, shape (n, 2), sorted and apart. The last may end at infinity.

    `delay` is how much later the tier's times are than the sound's.
    """
    start, end = source.start or 0.0, source.end or np.inf
    if tier is None:
        return np.array([[start, end]])
    labelled = [(first, last, as_id(label)) for first, last, label in tier.intervals or () if as_id(label)]
    wanted = None if source.labels is None else {as_id(label) for label in source.labels}
    spans = [(first, last) for first, last, label in labelled if wanted is None or label in wanted]
    if not spans:
        present = listing(dict.fromkeys(label for _, _, label in labelled), 40) or "none"
        sought = f"the label {listing(source.labels)}" if source.labels else "a label"
        raise InputError(
            f"No interval in tier {tier.name!r} of {source.textgrid} has {sought}. Its labels are: {present}."
        )
    merged = merge_spans(np.clip(np.array(spans) - delay, start, end))
    if not len(merged):
        raise InputError(
            f"No chosen interval of {source.textgrid} lies between start and end. Check the times."
        )
    return merged


def merge_spans(spans: np.ndarray) -> np.ndarray:
    """The same times as sorted spans that do not touch."""
    spans = spans[spans[:, 1] > spans[:, 0]]
    if not len(spans):
        return spans
    spans = spans[np.argsort(spans[:, 0])]
    ends = np.maximum.accumulate(spans[:, 1])
    gaps = spans[1:, 0] > ends[:-1] + 1e-9
    return np.column_stack([spans[np.r_[True, gaps], 0], ends[np.r_[gaps, True]]])


def within(times: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Which times lie in a span. A span includes its start and not its end."""
    return np.searchsorted(spans.ravel(), times, "right") % 2 == 1
