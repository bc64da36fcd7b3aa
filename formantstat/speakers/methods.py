"""The speaker methods by name. Each is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING

from formantstat.errors import InputError

if TYPE_CHECKING:
    from formantstat.speakers.protocol import SpeakerMethod

METHODS = {
    "supervector": "supervector:Supervector",
    "becker2008": "becker2008:Becker2008",
    "map": "adaptation:Adapted",
    "mfcc": "mfcc:Mfcc",
    "two_level": "tokens:TwoLevel",
    "mvkd": "tokens:Mvkd",
    "clips": "clips:Clips",
    "almaadeed2016": "almaadeed2016:Almaadeed2016",
}
TOKEN_METHODS = ("two_level", "mvkd")
DEFAULT_METHOD = "supervector"
IDENTIFICATION_METHOD = "clips"


def method_class(name: str) -> "type[SpeakerMethod]":
    """The class of the method with that name."""
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    module, _, attribute = METHODS[name].partition(":")
    return getattr(import_module(f"formantstat.speakers.{module.rpartition('.')[2]}"), attribute)
