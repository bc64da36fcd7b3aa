"""`formantstat enrol`, and the commands that add speakers to a database and remove them."""

from pathlib import Path

from formantstat.cli.selection import Flag, WhereOption, parse_where
from formantstat.speakers.methods import IDENTIFICATION_METHOD


def enrol(
    manifest: Path,
    /,
    *,
    out: Path,
    where: WhereOption = None,
    method: str = IDENTIFICATION_METHOD,
    background: Path | None = None,
    features: str | None = None,
    components: int | None = None,
    vowels: Path | None = None,
    preset: str | None = None,
    formant_set: str | None = None,
    engine: str = "native",
    seed: int = 1,
    cache: bool = True,
    skip_bad: Flag = False,
    overwrite: Flag = False,
) -> None:
    """Enrol speakers in a database for "identify". Change it later with "add-speakers" and "remove-speakers".

    Parameters
    ----------
    manifest
        A table with path and speaker, a folder of speakers' folders, or a table of frames.
    out
        The database file to write.
    method
        The speaker method, such as clips, map or almaadeed2016.
    background
        Other people's recordings, to learn from and to measure false alarms on. They are not candidates.
    features
        The columns to use, as in F1,F2,F3.
    components
        The number of mixture components.
    vowels
        For almaadeed2016, a table of another language's vowels: vowel, formant, mean, sd.
    preset
        The measuring settings, if not the method's own.
    formant_set
        Which of the tables' sets of formants to read.
    engine
        native, mclust or auto. They give the same fit.
    seed
        Decides every random choice.
    cache
        Reuse and keep measurements; see "formantstat cache".
    skip_bad
        Leave out recordings that cannot be measured, and list them.
    overwrite
        Replace a different database of that name.
    """
    options = {name: value for name, value in locals().items() if name not in ("out", "overwrite")}
    from formantstat.casework.enrolment import enrol
    from formantstat.io.output import refuse_overwrite

    refuse_overwrite([out], [manifest], overwrite=True)
    options["where"] = parse_where(where)
    database = enrol(**options)
    database.save(out, overwrite=overwrite)
    print(database.summary(), f"Wrote {out}.", sep="\n")


def add_speakers(
    database: Path,
    manifest: Path,
    /,
    *,
    where: WhereOption = None,
    formant_set: str | None = None,
    cache: bool = True,
    skip_bad: Flag = False,
) -> None:
    """Enrol further speakers in a database, without training again.

    Parameters
    ----------
    database
        The file that "enrol" wrote, which is changed in place.
    manifest
        The new speakers, listed as for "enrol".
    formant_set
        Which of the tables' sets of formants to read.
    cache
        Reuse and keep measurements; see "formantstat cache".
    skip_bad
        Leave out recordings that cannot be measured, and list them.
    """
    from formantstat.casework.database import load_database

    enrolled = load_database(database)
    enrolled.add(manifest, where=parse_where(where), formant_set=formant_set, cache=cache, skip_bad=skip_bad)
    enrolled.save(database)
    print(enrolled.summary())


def remove_speakers(database: Path, speakers: list[str], /) -> None:
    """Remove speakers from a database, without training again.

    Parameters
    ----------
    database
        The file that "enrol" wrote, which is changed in place.
    speakers
        Their ids.
    """
    from formantstat.casework.database import load_database

    enrolled = load_database(database)
    enrolled.remove(speakers)
    enrolled.save(database)
    print(enrolled.summary())
