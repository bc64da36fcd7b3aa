"""`formantstat inspect`."""

from dataclasses import asdict
from pathlib import Path

from formantstat.cli.selection import Flag, Part, WhereOption, parse_where


def inspect(
    inputs: list[Path],
    /,
    *,
    out: Path | None = None,
    where: WhereOption = None,
    part: Part | None = None,
    formant_set: str | None = None,
    preset: str = "default",
    plot_from: float | None = None,
    cache: bool = True,
    overwrite: Flag = False,
) -> None:
    """Summarise each recording's quality; with --out, draw its tracks and export them to Praat.

    Parameters
    ----------
    inputs
        Audio files, tables of formants, manifests or folders.
    out
        A folder for each recording's spectrogram, Formant file and TextGrid.
    formant_set
        Which of a table's sets of formants to read: snack, praat, raw or smoothed.
    preset
        The measuring settings, such as default or becker2008.
    plot_from
        Where the spectrogram's 16 s begin. By default, at the first vowel.
    cache
        Reuse and keep measurements; see "formantstat cache".
    overwrite
        Replace earlier exports, and any corrections in them.
    """
    from formantstat.acoustics import settings
    from formantstat.acoustics.gathering import gather
    from formantstat.acoustics.inspection import export_all

    chosen = settings.preset(preset)
    gathered = gather(inputs, where=parse_where(where), formant_set=formant_set, **asdict(part or Part()))
    measured = gathered.measure(chosen, cache=cache, skip_bad=False)
    for entry, measurement in measured:
        print(entry.name, *measurement.summary().splitlines(), sep="\n  ")
    if out is not None:
        written = export_all(gathered, out, chosen, plot_from=plot_from, overwrite=overwrite)
        print("Wrote", *written, sep="\n  ")
