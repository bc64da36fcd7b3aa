"""Words for the strength of a likelihood ratio. Laboratories differ, so the scale can be replaced."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

from formantstat.errors import InputError


@dataclass(frozen=True)
class VerbalScale:
    """`labels[i]` covers LRs up to and including `limits[i]`; the last label covers all above.

    An LR below 1 takes the label of its reciprocal, in support of the other proposition.
    """

    limits: tuple[float, ...] = (10, 100, 1_000, 10_000, 1_000_000)
    labels: tuple[str, ...] = (
        "weak",
        "moderate",
        "moderately strong",
        "strong",
        "very strong",
        "extremely strong",
    )

    def __post_init__(self) -> None:
        if len(self.labels) != len(self.limits) + 1 or not all(isinstance(x, str) and x for x in self.labels):
            raise InputError("A verbal scale needs a text label for each limit, and one more for LRs above.")
        numeric = all(isinstance(limit, int | float) for limit in self.limits)
        if not numeric or not all(low < high for low, high in pairwise((1, *self.limits, math.inf))):
            raise InputError(f"A verbal scale's limits must be rising LRs above 1, not {list(self.limits)}.")

    def strength(self, log10_lr: float) -> str | None:
        """The label for this LR, whichever way it points; None for an LR of 1."""
        if math.isnan(log10_lr):
            raise InputError("A missing likelihood ratio has no verbal equivalent.")
        size = abs(log10_lr) - 1e-9  # rounding error must not lift an LR into the band above
        return self.labels[bisect_left([math.log10(x) for x in self.limits], size)] if size > 0 else None

    def describe(self, log10_lr: float) -> str:
        """A sentence on what the findings support, which never says how probable a proposition is."""
        strength = self.strength(log10_lr)
        if strength is None:
            return "The findings support neither proposition over the other."
        favoured, other = ("same", "different") if log10_lr > 0 else ("different", "same")
        return (
            f"The findings give {strength} support for the {favoured}-speaker proposition "
            f"rather than the {other}-speaker proposition."
        )

    def bands(self) -> list[tuple[str, str]]:
        """The scale for printing: each range of LRs, in words, with its label."""
        edges = [f"{limit:,.10g}" for limit in (1, *self.limits)]
        ranges = [f"above {low}, up to {high}" for low, high in pairwise(edges)] + [f"above {edges[-1]}"]
        return list(zip(ranges, self.labels, strict=True))

    def state(self) -> dict[str, Any]:
        """The scale as JSON values."""
        return {"limits": list(self.limits), "labels": list(self.labels)}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The inverse of `state`, which also reads a scale that a user wrote."""
        if not isinstance(state, Mapping) or not all(
            isinstance(state.get(key), list | tuple) for key in ("limits", "labels")
        ):
            raise InputError("A verbal scale needs two lists, limits and labels. Give both.")
        return cls(tuple(state["limits"]), tuple(state["labels"]))


DEFAULT_SCALE = VerbalScale()
