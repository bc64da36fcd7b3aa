"""`formantstat measure`."""

from dataclasses import asdict
from pathlib import Path

from formantstat.cli.selection import Flag, Part, WhereOption, parse_where

_DESCRIBED_ONE_BY_ONE = 10


def measure(
    inputs: list[Path],
    /,
    *,
    out: Path,
    where: WhereOption = None,
    part: Part | None = None,
    formant_set: str | None = None,
    preset: str = "default",
    cache: bool = True,
    skip_bad: Flag = False,
    overwrite: Flag = False,
) -> None:
    """Measure formants, and write a row for each vowel-like frame.

    Parameters
    ----------
    inputs
        Audio files, tables of formants, manifests or folders.
    out
        The table to write: .csv, .tsv or .parquet.
    formant_set
        Which of a table's sets of formants to read: snack, praat, raw or smoothed.
    preset
        The measuring settings, such as default or becker2008.
    cache
        Reuse and keep measurements; see "formantstat cache".
    skip_bad
        Leave out recordings that cannot be measured, and list them.
    overwrite
        Replace a different table of that name.
    """
    from formantstat.acoustics import settings
    from formantstat.acoustics.gathering import gather, measure_into

    chosen = settings.preset(preset)
    gathered = gather(inputs, where=parse_where(where), formant_set=formant_set, **asdict(part or Part()))
    measured = measure_into(out, gathered, chosen, cache=cache, skip_bad=skip_bad, overwrite=overwrite)
    if len(measured) <= _DESCRIBED_ONE_BY_ONE:
        for entry, measurement in measured:
            print(entry.name, *measurement.summary().splitlines(), sep="\n  ")
    kept = sum(len(measurement.frames) for _, measurement in measured)
    dropped = sum(sum(measurement.dropped.values()) for _, measurement in measured)
    print(f"Wrote {kept:,} frames of {len(measured):,} recording(s) to {out}; {dropped:,} were dropped.")
