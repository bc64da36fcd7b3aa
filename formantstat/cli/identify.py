"""`formantstat identify`."""

from dataclasses import asdict
from pathlib import Path

from formantstat.cli.selection import Flag, Part, WhereOption, parse_where

_SHOWN_ONE_BY_ONE = 20


def identify(
    database: Path,
    inputs: list[Path],
    /,
    *,
    out: Path,
    top: int = 10,
    false_alarm: float = 0.05,
    where: WhereOption = None,
    part: Part | None = None,
    formant_set: str | None = None,
    cache: bool = True,
    overwrite: Flag = False,
) -> int:
    """Rank the enrolled speakers for each clip. This is an investigative lead; for evidence, use "compare".

    Parameters
    ----------
    database
        The file that "enrol" wrote.
    inputs
        Audio files, tables of formants, manifests or folders.
    out
        The table to write: .csv, .tsv or .parquet.
    top
        How many speakers to list for each clip.
    false_alarm
        The share of strangers' clips that may be taken for someone enrolled.
    formant_set
        Which of the tables' sets of formants to read.
    cache
        Reuse and keep measurements; see "formantstat cache".
    overwrite
        Replace a different table of that name.
    """
    from formantstat.casework import identification
    from formantstat.casework.database import load_database
    from formantstat.io.output import check_table_name, refuse_overwrite, write_table

    check_table_name(out)
    enrolled = load_database(database)
    chosen = asdict(part or Part()) | {"formant_set": formant_set}
    clips = identification.list_clips(inputs, parse_where(where), chosen)
    refuse_overwrite([out], [database, *clips.gathered.files], overwrite=True)
    ranking = identification.rank_clips(enrolled, clips, top, false_alarm, cache=cache)
    write_table(ranking, out, overwrite=overwrite)

    firsts = ranking.drop_duplicates("recording")
    if len(firsts) <= _SHOWN_ONE_BY_ONE:
        for clip in firsts.itertuples():
            closest = f"; closest is {clip.speaker}, score {clip.score:.3g}" if clip.speaker else ""
            print(f"{clip.recording}: {clip.decision}{closest}. {clip.note}".rstrip())
    elif noted := int((firsts["note"] != "").sum()):
        print(f"{noted:,} clip(s) have something to read in the column note.")
    counts = ", ".join(f"{count:,} {name}" for name, count in firsts["decision"].value_counts().items())
    print(f"Wrote {len(firsts):,} clip(s) to {out}, allowing {100 * false_alarm:g}% false alarms: {counts}.")
    print(identification.false_alarm_statement(enrolled), identification.CAUTION, sep="\n")
    return int((firsts["decision"] == identification.REFUSED).all())
