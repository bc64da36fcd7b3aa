"""`formantstat validate`."""

from pathlib import Path

from formantstat.cli.selection import Flag, WhereOption, parse_where


def validate(
    system: Path,
    manifest: Path | None = None,
    /,
    *,
    out: Path,
    where: WhereOption = None,
    formant_set: str | None = None,
    quarto: Flag = False,
    cache: bool = True,
    skip_bad: Flag = False,
) -> None:
    """Write a system's trials.csv, metrics.json and report.html.

    Parameters
    ----------
    system
        A file from "formantstat train".
    manifest
        New speakers to run the finished system on. Without it, training's cross-validation is reported.
    out
        The folder to write to.
    formant_set
        Which of the tables' sets of formants to read.
    quarto
        Also write the report as Quarto source, for PDF or Word.
    cache
        Reuse and keep measurements; see "formantstat cache".
    skip_bad
        Leave out recordings that cannot be measured, and list them in the report.
    """
    from formantstat.casework.system import load

    validation = load(system).validate(
        manifest, where=parse_where(where), formant_set=formant_set, cache=cache, skip_bad=skip_bad
    )
    validation.save(out, quarto=quarto)
    print(validation.summary(), f"Wrote trials.csv, metrics.json and report.html to {out}.", sep="\n")
