"""How formants are measured. Both sides of a comparison must use the same settings."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

from formantstat.errors import InputError

_LIMITS = {
    "rate": (6000, 16000),
    "order": (4, 20),
    "formants": (2, 6),
    "window_length": (0.005, 0.1),
    "time_step": (0.002, 0.05),
    "pre_emphasis_from": (1, 2000),
    "level_range_db": (3, 100),
    "cepstra": (0, 23),
}


@dataclass(frozen=True)
class Settings:
    """The front end's parameters, in Praat's names and units where Praat has them."""

    rate: int = 8000
    """Samples a second. Half of it is the formant ceiling."""
    order: int = 12
    """The number of linear-prediction coefficients: two for each candidate resonance."""
    formants: int = 3
    """How many formants are reported. The tracker also looks for one more."""
    window_length: float = 0.025
    """Seconds. As in Praat, the Gaussian window is physically twice as long."""
    time_step: float = 0.01
    pre_emphasis_from: float = 454.0
    """Hz. The filter's factor is exp(-2 pi pre_emphasis_from / rate), so 454 Hz gives 0.7 at 8 kHz."""
    tracking: bool = True
    """Choose among the candidates by continuity and plausibility, or else take the lowest."""
    selection: bool = True
    """Keep only vowel-like frames, and give their F0."""
    level_range_db: float = 25.0
    """How far below the loud vowels a kept frame may be."""
    cepstra: int = 0
    """How many mel-frequency cepstral coefficients to add, as columns C1, C2 and so on."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if not isinstance(value, int | float) or (field.type is not float and value % 1 != 0):
                kind = {bool: "true or false", int: "a whole number"}.get(field.type, "a number")  # type: ignore[arg-type]
                raise InputError(f"The setting {field.name} is {value!r}; give {kind}.")
            low, high = _LIMITS.get(field.name, (0, 1))
            if not low <= value <= high:
                raise InputError(f"The setting {field.name} is {value}; give a value from {low} to {high}.")
            # R and JSON blur 8000 and 8000.0, and equal settings must have equal states.
            object.__setattr__(self, field.name, field.type(value))  # type: ignore[operator]
        if self.order < 2 * self.formants:
            raise InputError(f"{self.formants} formants need an order of at least {2 * self.formants}.")
        if not math.isclose(self.time_step * self.rate, self.hop):
            raise InputError(
                f"A time step of {self.time_step} s is not a whole number of samples at {self.rate} Hz; "
                f"use {self.hop / self.rate:.10g}, or another rate."
            )

    @property
    def hop(self) -> int:
        """Samples from one frame to the next."""
        return round(self.time_step * self.rate)

    @property
    def span(self) -> int:
        """Samples under one analysis window."""
        return round(2 * self.window_length * self.rate)

    @property
    def lead(self) -> int:
        """Samples that a frame needs each side of its centre, with a margin against Praat's rounding."""
        return self.span // 2 + self.hop // 4 + 1

    def state(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        known = [field.name for field in fields(cls)]
        if unknown := sorted(set(state) - set(known)):
            raise InputError(f"There is no setting {unknown[0]!r}. The settings are: {', '.join(known)}.")
        return cls(**state)


PRESETS = {
    "default": Settings(),
    # Praat's window is as wide in effect as a Hamming window of `window_length`.
    "becker2008": Settings(window_length=0.049),
    "f4": Settings(formants=4),
    "mfcc": Settings(cepstra=16),
    "clips": Settings(formants=4, pre_emphasis_from=50.0, cepstra=22),
    "wideband": Settings(rate=11000, order=14, formants=5, pre_emphasis_from=50.0),
    "praat": Settings(order=8, formants=4, pre_emphasis_from=50.0, tracking=False, selection=False),
}


def preset(name: str) -> Settings:
    """The settings of that name."""
    if name not in PRESETS:
        raise InputError(f"There is no preset {name!r}. Choose from: {', '.join(PRESETS)}.")
    return PRESETS[name]
