"""`formantstat replicate becker2008`."""

from pathlib import Path
from typing import Literal

from formantstat.cli.selection import Flag, WhereOption, parse_where


def becker2008(
    manifest: Path,
    /,
    *,
    out: Path,
    where: WhereOption = None,
    engine: Literal["auto", "mclust", "native"] = "auto",
    seed: int = 1,
    studies: bool = True,
    cache: bool = True,
    skip_bad: Flag = False,
) -> None:
    """Rerun Becker, Jessen and Grigoras (2008) on each speaker's first session.

    Parameters
    ----------
    manifest
        A manifest, a folder of speakers' folders, or a table of frames.
    out
        The folder for results.csv, the further tables and report.html.
    engine
        What fits the mixtures. Both give the same fits, and native is much quicker.
    seed
        Draws the background speakers, and seeds the fits and the intervals.
    studies
        Add calibration and the effects of components, background size and duration to the paper's table.
    cache
        Reuse and keep measurements; see "formantstat cache".
    skip_bad
        Leave out recordings that cannot be measured, and list them.
    """
    from formantstat.replication.becker2008 import replicate_becker2008

    experiment = replicate_becker2008(
        manifest,
        where=parse_where(where),
        engine=engine,
        seed=seed,
        studies=studies,
        cache=cache,
        skip_bad=skip_bad,
    )
    experiment.save(out)
    print(experiment.summary())
    print(
        f"\nThe figures are optimistic: each speaker's trials share one recording. The results are in {out}."
    )
