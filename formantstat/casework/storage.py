"""`load`: open a saved file of either kind."""

from pathlib import Path

from formantstat.casework import database, system
from formantstat.io.archive import saved_kind


def load(path: str | Path) -> system.System | database.Database:
    """Read a system that `train` made, or a database that `enrol` made. No code in the file is run."""
    return database.load_database(path) if saved_kind(path) == database.KIND else system.load(path)
