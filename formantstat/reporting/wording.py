"""Numbers and features as a report prints them."""

import math
import re
from collections.abc import Mapping
from decimal import ROUND_DOWN, Context
from typing import Any

from formantstat.evidence.verbal import DEFAULT_SCALE, VerbalScale

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")


def ratio(log10_lr: float, scale: VerbalScale = DEFAULT_SCALE) -> str:
    """An LR rounded towards 1, so that it is never overstated. Below 1 it is a fraction.

    It has two figures, or more where two would fall into a weaker band of the verbal scale.
    """
    size = abs(log10_lr) + 1e-12  # an LR of exactly 100 must not become 99
    if size >= 12:
        text = f"10^{math.floor(size)}"
    else:
        for figures in range(2, 7):
            rounded = Context(prec=figures, rounding=ROUND_DOWN).create_decimal(10**size)
            if scale.strength(math.log10(rounded)) == scale.strength(size):
                break
        text = f"{rounded.normalize():,f}"
    return f"1/{text}" if log10_lr < 0 and text != "1" else text


def percent(share: float) -> str:
    """A share that never reads as none or all unless it is."""
    if 0 < share < 0.0005:
        return "under 0.1%"
    return "over 99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def in_a_line(values: Mapping[str, Any]) -> str:
    """Names with their values, such as settings or versions."""
    return ", ".join(f"{name} {value}" for name, value in values.items())


def feature_meaning(name: str) -> str:
    """What a feature is, in a phrase; nothing if it is not one of ours."""
    if name == "F0":
        return "pitch (fundamental frequency)"
    if match := re.fullmatch(r"([FB])([1-6])", name):
        kind = "frequency" if match[1] == "F" else "bandwidth"
        return f"{kind} of the {_ORDINALS[int(match[2]) - 1]} formant"
    if name.startswith("vowel "):
        return "that vowel's formants together"
    return "cepstral coefficient" if re.fullmatch(r"C\d+", name) else ""
