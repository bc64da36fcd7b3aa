"""`formantstat replicate almaadeed2016`."""

from pathlib import Path
from typing import Literal

from formantstat.cli.selection import Flag, WhereOption, parse_where


def almaadeed2016(
    manifest: Path,
    /,
    *,
    out: Path,
    where: WhereOption = None,
    engine: Literal["auto", "mclust", "native"] = "native",
    seed: int = 1,
    studies: bool = True,
    cache: bool = True,
    skip_bad: Flag = False,
) -> None:
    """Rerun Almaadeed, Aggoun and Amira (2016) on each speaker's first session.

    Parameters
    ----------
    manifest
        A manifest, a folder of speakers' folders, or a table of frames.
    out
        The folder for results.csv, the further tables and report.html.
    engine
        What fits the mixtures. Both give the same fits, and native is much quicker.
    seed
        Draws the development speakers, and seeds the fits and the intervals.
    studies
        Add the numbers of speakers, formants and components, and the readings of the paper.
    cache
        Reuse and keep measurements; see "formantstat cache".
    skip_bad
        Leave out recordings that cannot be measured, and list them.
    """
    options = {name: value for name, value in locals().items() if name != "out"}
    from formantstat.casework.identification import CAUTION
    from formantstat.replication.almaadeed2016 import replicate_almaadeed2016

    options["where"] = parse_where(where)
    experiment = replicate_almaadeed2016(**options)
    experiment.save(out)
    print(experiment.summary())
    print(f"\nThese are not the paper's corpora, which are licensed. The results are in {out}.\n{CAUTION}")
