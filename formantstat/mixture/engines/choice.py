"""Choosing an engine by name."""

import warnings
from functools import cache
from importlib import import_module
from typing import cast

from formantstat.errors import EngineError, FormantstatWarning, InputError
from formantstat.mixture.engines.bridge import why_unavailable
from formantstat.mixture.engines.protocol import Engine

_MODULES = {"mclust": "mclust_engine", "native": "native.engine"}


def resolve_engine(name: str) -> str:
    """The engine that will run: "auto" is "mclust" where that works, or else "native", with one warning."""
    if name not in ("auto", *_MODULES):
        raise InputError(f"There is no engine {name!r}. Choose auto, mclust or native.")
    if name == "native":
        return name
    reason = why_unavailable()
    if reason is None:
        return "mclust"
    if name == "mclust":
        raise EngineError(
            f"The mclust engine cannot run: {reason} Or choose the native engine, which needs no R."
        )
    _note_fallback(reason)
    return "native"


def load_engine(name: str) -> Engine:
    return cast(Engine, import_module(f"formantstat.mixture.engines.{_MODULES[resolve_engine(name)]}"))


@cache
def _note_fallback(reason: str) -> None:
    message = f"Using the native engine, which gives mclust's fits without R, as mclust cannot run: {reason}"
    warnings.warn(message, FormantstatWarning, stacklevel=3)
