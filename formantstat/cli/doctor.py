"""`formantstat doctor`."""

import sys


def doctor() -> None:
    """Show which Python, Praat, R, mclust and rpy2 are in use, and how to mend what is missing."""
    from formantstat.acoustics.cache import cache_folder
    from formantstat.casework.provenance import software_versions
    from formantstat.mixture.engines.probe import probe_r

    versions, found = software_versions(), probe_r(refresh=True)
    rows = {
        "formantstat": versions.pop("formantstat"),
        "Python": f"{versions.pop('python')} at {sys.executable}",
        "Praat": f"{versions.pop('praat')} in praat-parselmouth {versions.pop('praat-parselmouth')}",
        "R": found.r_version and f"{found.r_version} at {found.r_home}",
        "mclust": found.mclust_version,
        "rpy2": found.rpy2_version,
        "Libraries": ", ".join(f"{name} {number}" for name, number in versions.items()),
        "Cache": cache_folder() or "off",
        "Engine": f"auto means {'mclust' if found.ok else 'native'}",
    }
    for name, text in rows.items():
        print(f"{name:<12} {text or 'not in use'}")
    if not found.ok:
        print(f"\nThe mclust engine cannot run: {found.cause}.\nTo mend it: {found.remedy}")
        print("Everything works without R, as the native engine gives the same fits.")
