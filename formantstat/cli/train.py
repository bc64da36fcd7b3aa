"""`formantstat train`."""

from pathlib import Path

from formantstat.cli.selection import Flag, WhereOption, parse_where


def train(
    manifest: Path,
    /,
    *,
    out: Path,
    where: WhereOption = None,
    method: str | None = None,
    known_condition: str | None = None,
    questioned_condition: str | None = None,
    population: str | None = None,
    match_case: Path | None = None,
    known_seconds: float | None = None,
    questioned_seconds: float | None = None,
    channel_matching: bool = True,
    split_recordings: Flag = False,
    features: str | None = None,
    components: int | None = None,
    ubm: Path | None = None,
    f0: bool = True,
    calibrator: str = "logistic",
    preset: str | None = None,
    formant_set: str | None = None,
    engine: str = "auto",
    seed: int = 1,
    cache: bool = True,
    skip_bad: Flag = False,
    overwrite: Flag = False,
) -> None:
    """Train a system on a relevant population, calibrate it, and validate it leaving speakers out.

    Parameters
    ----------
    manifest
        A table with path, speaker and session; a folder of speaker/session/files; or a table of frames.
    out
        The system file to write.
    method
        The speaker method, such as becker2008, map, mfcc, two_level or mvkd.
    known_condition
        The manifest's condition that is like the known recording's.
    questioned_condition
        The one that is like the questioned recording's.
    population
        Who the reference speakers are, in words, for the reports.
    match_case
        A result.json: bring the reference recordings to that case's durations and channels.
    known_seconds
        Cut known recordings to this many seconds of vowels.
    questioned_seconds
        The same for questioned recordings.
    channel_matching
        Bring the better condition into the poorer one's channel before measuring.
    split_recordings
        Compare halves of one recording, for speakers without two sessions. The figures are optimistic.
    features
        The columns to use, as in F1,F2,F3.
    components
        The number of mixture components.
    ubm
        An .rds file of an Mclust or densityMclust fit, to use as the background model.
    f0
        Let the method use F0.
    calibrator
        logistic, bigaussian or kde.
    preset
        The measuring settings, if not the method's own.
    formant_set
        Which of the tables' sets of formants to read.
    engine
        auto, mclust or native. They give the same fit.
    seed
        Decides every random choice.
    cache
        Reuse and keep measurements; see "formantstat cache".
    skip_bad
        Leave out recordings that cannot be measured, and list them in the reports.
    overwrite
        Replace a different system of that name, on which a case's result may rest.
    """
    options = {name: value for name, value in locals().items() if name not in ("out", "overwrite")}
    from formantstat.casework.training import train
    from formantstat.io.output import refuse_overwrite

    refuse_overwrite([out], filter(None, [manifest, ubm]), overwrite=True)
    options["where"] = parse_where(where)
    system = train(**options)
    system.save(out, overwrite=overwrite)
    print(system.summary(), f"Wrote {out}.", sep="\n")
