"""The one way into R: call a function of `mclust.R`, through rpy2 or the caller's own R."""

import ctypes
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from formantstat.errors import EngineError
from formantstat.mixture.engines.probe import probe_r
from formantstat.parallel import workers

R_SOURCE = Path(__file__).with_name("mclust.R")

RCall = Callable[[str, dict[str, Any]], Mapping[str, Any]]

_session: RCall | None = None
session_versions: dict[str, str] = {}
"""The versions of R and mclust in the caller's own R, if that is in use."""
_one_at_a_time = threading.RLock()
_started_in: int | None = None


def use_r_session(call: RCall | None, **versions: str) -> None:
    """Send the mclust engine's work to `call`, the value of `R_SOURCE` in a running R. `None` undoes this."""
    global _session
    _session = call
    session_versions.clear()
    session_versions.update(versions)


def jobs_for(engine: str) -> AbstractContextManager[None]:
    """Surrounds parallel jobs that fit mixtures: no other thread or process can reach the caller's own R."""
    return workers(jobs=1) if _session is not None and engine != "native" else nullcontext()


def why_unavailable() -> str | None:
    """The cause and remedy if mclust cannot be called from this process."""
    if _session is not None or _started_in == os.getpid():
        return None
    if _started_in is not None:
        return "This process was forked after R had started. Start worker processes with the method 'spawn'."
    status = probe_r()
    return None if status.ok else f"{status.cause}. {status.remedy}."


def call_r(name: str, **arguments: Any) -> dict[str, np.ndarray]:
    """Numbers travel as flat vectors of doubles and text as lists; an argument that is `None` is left out."""
    plain = {key: _as_vector(value) for key, value in arguments.items() if value is not None}
    if _session is not None and threading.current_thread() is not threading.main_thread():
        raise EngineError("Only the main thread can call this R session's mclust. Use engine='native'.")
    with _one_at_a_time:
        answer = (_session or _call_through_rpy2)(name, plain)
    if "error" in answer:
        message = " ".join(np.ravel(answer["error"]))
        raise EngineError(f"mclust stopped with an error: {message}. Try engine='native'.")
    return {key: np.array(value, dtype=float).ravel() for key, value in answer.items()}


def to_rpy2(serialised: bytes) -> Any:
    """The object that these bytes of R's `serialize` hold."""
    if not (status := probe_r()).ok:
        raise EngineError(f"There is no live R here: {status.cause}. Write an .rds file instead.")
    with _one_at_a_time:
        _start_r()
        from rpy2 import rinterface
        from rpy2.robjects import default_converter

        value = rinterface.baseenv["unserialize"](rinterface.ByteSexpVector(serialised))
        return default_converter.rpy2py(value)


def from_rpy2(value: Any) -> bytes:
    """R's `serialize` of one of rpy2's objects."""
    from rpy2 import rinterface

    if not isinstance(value, rinterface.Sexp):
        raise EngineError("rpy2 has converted this object and lost its class. Use rpy2's default_converter.")
    with _one_at_a_time:
        return rinterface.Sexp.__getstate__(value)


def _as_vector(value: Any) -> Any:
    values = np.ravel(value)
    if values.dtype.kind == "U":
        return values.tolist()
    return float(values[0]) if values.size == 1 else values.astype(float)


def _call_through_rpy2(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    call = _start_r()
    from rpy2 import rinterface
    from rpy2.rinterface_lib.embedded import RRuntimeError

    def to_r(value: Any) -> Any:
        if isinstance(value, list):
            return rinterface.StrSexpVector(value)
        return rinterface.FloatSexpVector.from_memoryview(memoryview(np.atleast_1d(value)))

    # The low-level interface converts nothing, so it needs no converter and works from any thread.
    try:
        vectors = rinterface.baseenv["list"](**{key: to_r(value) for key, value in arguments.items()})
        answer = call(name, vectors)
    except RRuntimeError as error:
        return {"error": str(error)}
    return {
        key: list(value) if key == "error" else np.array(value.memoryview())
        for key, value in zip(answer.names, answer, strict=True)
    }


@cache
def _start_r() -> Any:
    global _started_in
    os.environ["R_HOME"] = str(probe_r().r_home)
    from rpy2 import rinterface

    with _interrupts_kept(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "R is not initialized by the main thread")
        rinterface.initr(interactive=False)
    _started_in = os.getpid()
    base = rinterface.baseenv
    code = base["parse"](text=R_SOURCE.read_text(encoding="utf-8"))
    return base["eval"](code, base["new.env"](parent=base))


@contextmanager
def _interrupts_kept() -> Iterator[None]:
    """R takes over Ctrl-C as it starts, and off the main thread only Python's C interface takes it back."""
    handler = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int)(("PyOS_getsig", ctypes.pythonapi))(
        signal.SIGINT
    )
    yield
    restore = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(
        ("PyOS_setsig", ctypes.pythonapi)
    )
    restore(signal.SIGINT, handler)
