"""`formantstat cache`."""

from typing import Literal


def cache(action: Literal["show", "clear"] = "show", /) -> None:
    """Show where measurements are cached and how much is there, or clear the cache.

    The cache holds case material, and only you can read it. Set FORMANTSTAT_CACHE to a folder to move it,
    or to "off" to turn it off.

    Parameters
    ----------
    action
        "clear" deletes every cached measurement.
    """
    from formantstat.acoustics.cache import VARIABLE, cache_files, cache_folder, clear_cache

    folder = cache_folder()
    if folder is None:
        print(f"The cache is off. Unset {VARIABLE} to see or clear what was cached before.")
    elif action == "clear":
        print(f"Deleted {clear_cache():,} files from {folder}")
    else:
        sizes = [path.stat().st_size for path in cache_files()]
        print(f"{folder}\n{len(sizes):,} files, {sum(sizes) / 1e6:,.1f} MB")
