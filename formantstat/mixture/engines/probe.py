"""Try R, mclust and rpy2 in a child process, because a wrong R_HOME ends the process that tries it."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_SECONDS = 60
_MARK = "formantstat-probe"
_INSTALL_R = "Install R, mclust and rpy2: conda install -c conda-forge r-base r-mclust rpy2"
_REINSTALL_RPY2 = "Reinstall rpy2 for this R; with R 4.2 or older, pip install rpy2==3.5.17"
_CHILD = f"""
from importlib.metadata import version
from rpy2 import robjects
facts = robjects.r('''c(R.home(), as.character(getRversion()), tryCatch(
    c(getNamespaceVersion(loadNamespace("mclust")), find.package("mclust")),
    error = function(e) c("", "")))''')
print("\\n{_MARK}", version("rpy2"), *facts, sep="\\t", flush=True)
"""
# Earlier releases take the arguments of me() and its kin in another order.
_OLDEST_MCLUST = (6, 0)


@dataclass(frozen=True)
class RStatus:
    """The versions in use; or else the `cause` of the trouble and its `remedy`, with what could be found."""

    r_home: str | None = None
    r_version: str | None = None
    mclust_version: str | None = None
    rpy2_version: str | None = None
    cause: str | None = None
    remedy: str | None = None

    @property
    def ok(self) -> bool:
        return self.cause is None


def inside_r() -> bool:
    """Whether this Python was started by reticulate, where rpy2 would take over the caller's own R."""
    return "rpycall" in sys.modules or "rpycall" in sys.builtin_module_names


def probe_r(*, refresh: bool = False) -> RStatus:
    """Never raises, and never starts R in this process. A success is remembered until software changes."""
    if inside_r():
        return RStatus(
            cause="Python is running inside R, where rpy2 is not safe",
            remedy="Use the formantstat R package, which calls mclust in your own session",
        )
    if find_spec("rpy2") is None:
        return RStatus(cause="rpy2 is not installed", remedy=_INSTALL_R)
    home = os.environ.get("R_HOME") or None
    if home and not Path(home, "library", "base").is_dir():
        return RStatus(
            cause=f"R_HOME is {home}, which holds no R",
            remedy="Unset R_HOME, or set it to what `R RHOME` prints",
        )
    program = None if home else _find_program()
    if not home and not program and sys.platform != "win32":  # On Windows rpy2 also reads the registry.
        return RStatus(cause="R is neither beside this Python nor on PATH", remedy=_INSTALL_R)
    libraries = [os.environ.get(name) for name in ("R_LIBS", "R_LIBS_USER", "R_LIBS_SITE", "LD_LIBRARY_PATH")]
    setting = json.dumps([sys.executable, home, program, *libraries])
    if refresh:
        _probe.cache_clear()
        with suppress(OSError):
            _record_path(setting).unlink()
    return _probe(home, program, setting)


def _find_program() -> str | None:
    """The R in Python's own environment, activated or not, is the one that rpy2 there was built for."""
    beside = Path(sys.executable).parent
    return shutil.which("R", path=os.pathsep.join([str(beside), str(beside / "Scripts")])) or shutil.which(
        "R"
    )


@cache
def _probe(home: str | None, program: str | None, setting: str) -> RStatus:
    record = _record_path(setting)
    with suppress(OSError, ValueError, KeyError, TypeError):
        saved = json.loads(record.read_text(encoding="utf-8"))
        if saved["stamps"] == _stamps(list(saved["stamps"])):
            return RStatus(**saved["status"])
    try:
        status, watched = _ask_child(home or (program and _run([program, "RHOME"]).stdout.strip()))
    except (OSError, subprocess.TimeoutExpired) as error:
        return RStatus(cause=f"R could not be started ({error})", remedy=_INSTALL_R)
    if status.ok:
        with suppress(OSError):
            record.parent.mkdir(parents=True, exist_ok=True)
            record.write_text(
                json.dumps({"status": asdict(status), "stamps": _stamps(watched)}), encoding="utf-8"
            )
    return status


def _ask_child(home: str | None) -> tuple[RStatus, list[str]]:
    """The status, and the files whose replacement would change it."""
    child = _run([sys.executable, "-P", "-c", _CHILD], {"R_HOME": home} if home else {})
    answers = [line.split("\t")[1:] for line in child.stdout.splitlines() if line.startswith(_MARK)]
    if not answers:
        detail = (child.stderr.strip().splitlines() or [f"exit status {child.returncode}"])[-1]
        return RStatus(r_home=home, cause=f"rpy2 could not start R ({detail})", remedy=_REINSTALL_RPY2), []
    rpy2_version, r_home, r_version, mclust_version, mclust_folder = answers[0]
    cause = remedy = None
    if not mclust_version or tuple(map(int, mclust_version.split(".")[:2])) < _OLDEST_MCLUST:
        cause = (
            f"mclust {mclust_version} is too old" if mclust_version else "R cannot load the package mclust"
        )
        remedy = 'In R, run install.packages("mclust")'
    rpy2 = find_spec("rpy2.robjects")
    watched = [
        Path(r_home, "library", "base", "DESCRIPTION"),
        Path(mclust_folder, "DESCRIPTION"),
        rpy2 and rpy2.origin,
    ]
    return RStatus(r_home, r_version, mclust_version or None, rpy2_version, cause, remedy), list(
        map(str, watched)
    )


def _run(command: list[str], variables: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        env=os.environ | (variables or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=_SECONDS,
    )


def _stamps(paths: list[str]) -> dict[str, int]:
    return {path: Path(path).stat().st_ctime_ns for path in paths}


def _record_path(setting: str) -> Path:
    from platformdirs import user_cache_path

    folder = user_cache_path("formantstat", appauthor=False)
    return folder / f"r-{hashlib.sha256(setting.encode()).hexdigest()[:16]}.json"
