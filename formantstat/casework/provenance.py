"""The versions of the software that made a result."""

import platform
from importlib.metadata import version

from formantstat import __version__
from formantstat.acoustics.praat_version import PRAAT_VERSION

_LIBRARIES = ("praat-parselmouth", "av", "soxr", "numpy", "scipy", "pandas", "numba", "statsmodels")


def software_versions(engine: str = "native") -> dict[str, str]:
    """This package, Python and the libraries that can change a number, with R's if the `engine` is mclust."""
    versions = {"formantstat": __version__, "python": platform.python_version(), "praat": PRAAT_VERSION}
    versions |= {name: version(name) for name in _LIBRARIES}
    if engine == "mclust":
        from formantstat.mixture.engines.bridge import session_versions
        from formantstat.mixture.engines.probe import probe_r

        found = probe_r()
        of_r = {"R": found.r_version, "mclust": found.mclust_version, "rpy2": found.rpy2_version}
        versions |= {name: number for name, number in of_r.items() if number} | session_versions
    return versions
