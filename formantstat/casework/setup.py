"""The choices that define a system: how each side of a comparison is measured, and how it was trained."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from formantstat.acoustics.channel import Channel
from formantstat.acoustics.settings import Settings

ROLES = ("known", "questioned")
OPTIMISTIC = (
    "These figures are optimistic: same-speaker trials compare two halves of one recording, "
    "so they miss how a voice changes from one occasion to another."
)


@dataclass(frozen=True)
class Side:
    """The known or the questioned side of every comparison."""

    condition: str | None = None
    seconds: float | None = None
    """Recordings are cut to this many seconds of vowels."""
    reference_channel: Channel | None = None
    """What reference recordings pass through before they are measured."""
    case_channel: Channel | None = None
    """The same for case recordings. It differs only where the system was matched to one case."""

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        channels = (state["reference_channel"], state["case_channel"])
        return cls(
            state["condition"], state["seconds"], *(one and Channel.from_state(one) for one in channels)
        )


@dataclass(frozen=True)
class Setup:
    """How recordings become frames and trials. `settings` is None for frames that another tool measured."""

    settings: Settings | None
    origin: str
    known: Side
    questioned: Side
    split_recordings: bool = False

    @property
    def sides(self) -> dict[str, Side]:
        return {"known": self.known, "questioned": self.questioned}

    @property
    def reference_channels(self) -> dict[str | None, Channel | None]:
        """By condition."""
        return {side.condition: side.reference_channel for side in self.sides.values()}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        return cls(
            state["settings"] and Settings.from_state(state["settings"]),
            state["origin"],
            Side.from_state(state["known"]),
            Side.from_state(state["questioned"]),
            state["split_recordings"],
        )


@dataclass(frozen=True)
class Design:
    """All that a report says about a system, apart from how well it does."""

    setup: Setup
    method: str
    description: str
    features: tuple[str, ...]
    given_ubm: bool
    """Whether the user supplied the UBM, whose speakers the system then cannot know."""
    calibrator: str
    population: str | None
    """The user's description of the relevant population."""
    reference: str
    """Where the reference recordings were listed, and which were chosen."""
    background_speakers: int
    background_recordings: int
    background_copies: int
    calibration_speakers: int
    engine: str
    seed: int
    versions: dict[str, str]

    def state(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        return cls(
            **{**state, "setup": Setup.from_state(state["setup"]), "features": tuple(state["features"])}
        )
