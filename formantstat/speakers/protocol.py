"""What every speaker method provides. A method turns two recordings' frames into a score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

import numpy as np
import pandas as pd

from formantstat.errors import InputError

if TYPE_CHECKING:
    from formantstat.mixture.gaussian import Mixture
    from formantstat.speakers.vowel_filter import VowelTable

MAX_COMPONENTS = 1024


@dataclass(frozen=True)
class Sample:
    """One background recording, or one copy of it passed through another channel."""

    speaker: str
    session: str
    frames: pd.DataFrame


@dataclass(frozen=True)
class Options:
    """The user's choices for training a method. `None` leaves the choice to the method."""

    features: tuple[str, ...] | None = None
    components: int | None = None
    f0: bool = True
    engine: str = "auto"
    seed: int = 1
    ubm: "Mixture | None" = None
    """A ready-made background model of `features`, on the method's scale."""
    vowels: "VowelTable | None" = None
    """Another language's vowels, for a method that filters frames by a table."""

    @classmethod
    def checked(
        cls, features: str | Sequence[str] | None, components: int | None, f0: bool, engine: str, seed: int
    ) -> Self:
        """From a user's arguments, before any long work. `features` may be one text with commas."""
        names = features.replace(",", " ").split() if isinstance(features, str) else features
        if not (isinstance(seed, Real) and seed % 1 == 0 and 0 <= int(seed) < 2**31):
            raise InputError(f"seed is {seed!r}. Give a whole number from 0 to {2**31 - 1}.")
        if components is not None and components not in range(1, MAX_COMPONENTS + 1):
            raise InputError(f"components is {components!r}. Give a whole number from 1 to {MAX_COMPONENTS}.")
        return cls(
            tuple(names) if names else None, components and int(components), bool(f0), engine, int(seed)
        )


class SpeakerMethod(Protocol):
    """A method that has been trained on background speakers."""

    name: ClassVar[str]
    description: ClassVar[str]
    """One or two plain sentences for reports."""
    preset: ClassVar[str]
    """The measuring preset that it uses by default."""
    copies: ClassVar[int]
    """How many copies of each background recording, in varied channels, it learns from."""
    min_frames: ClassVar[int]
    """The fewest rows in a recording that it can score."""
    usual_features: ClassVar[tuple[str, ...]]
    """The columns that it reads, where the recordings have them, unless the user names others."""

    @property
    def features(self) -> tuple[str, ...]:
        """The columns of the frames that it reads."""

    @classmethod
    def train(cls, background: Sequence[Sample], options: Options) -> Self:
        """Learn the population from background speakers."""

    def enrol(self, recordings: Sequence[pd.DataFrame]) -> np.ndarray:
        """One template for each recording, shape (recordings, template length)."""

    def score(self, templates: np.ndarray, recordings: Sequence[pd.DataFrame]) -> np.ndarray:
        """Every template against every recording, shape (templates, recordings). Higher means more alike."""

    def explain(self, known: pd.DataFrame, questioned: pd.DataFrame) -> dict[str, float]:
        """Each feature's part of the score. The parts sum to the score."""

    def state(self) -> dict[str, Any]:
        """All that it learned, as nested dicts of JSON values and arrays."""

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The inverse of `state`."""
