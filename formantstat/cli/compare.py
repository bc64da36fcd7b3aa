"""`formantstat compare` and `formantstat rerun`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from formantstat.cli.selection import Flag, Part

NO_LR, DIFFERS = 3, 4


def _part_of(role: str) -> Parameter:
    return Parameter(
        name="*", group=f"Part of the {role} recording", name_transform=lambda name: f"{role}-{name}"
    )


def compare(
    system: Path,
    /,
    *,
    known: Annotated[list[Path], Parameter(consume_multiple=True, negative=())],
    questioned: Path,
    out: Path,
    case: Path | None = None,
    channel: str | None = None,
    formant_set: str | None = None,
    known_part: Annotated[Part | None, _part_of("known")] = None,
    questioned_part: Annotated[Part | None, _part_of("questioned")] = None,
    quarto: Flag = False,
    cache: bool = True,
    overwrite: Flag = False,
) -> int:
    """Compare a questioned recording with a known speaker, and write result.json and report.html.

    The exit status is 3 if the case lies outside what was validated, and so gets no likelihood ratio.

    Parameters
    ----------
    system
        A file from "formantstat train".
    known
        One or more recordings of the known speaker: audio, tables of formants or a manifest.
    questioned
        The questioned recording.
    out
        The folder to write to.
    case
        A TOML file with the case's details and propositions.
    channel
        The audio channel of both recordings.
    formant_set
        Which of the tables' sets of formants to read.
    quarto
        Also write the report as Quarto source, for PDF or Word.
    cache
        Reuse and keep measurements; see "formantstat cache".
    overwrite
        Replace an earlier result in that folder.
    """
    from formantstat.casework.case_file import read_case
    from formantstat.casework.case_record import outputs
    from formantstat.casework.comparison import compare
    from formantstat.casework.system import load
    from formantstat.io.output import refuse_overwrite

    refuse_overwrite(outputs(out, quarto), [system, *known, questioned, *filter(None, [case])], overwrite)
    parts = [
        {"channel": channel, "formant_set": formant_set}
        | {name: value for name, value in asdict(part or Part()).items() if value is not None}
        for part in (known_part, questioned_part)
    ]
    result = compare(load(system), known, questioned, read_case(case), parts, cache)
    result.save(out, quarto=quarto, overwrite=overwrite)
    summary = result.summary().replace("RESULT.json", str(out / "result.json"))
    print(summary, file=sys.stdout if result.reportable else sys.stderr)
    print(f"Wrote result.json and report.html to {out}.")
    return 0 if result.reportable else NO_LR


def rerun(result: Path, /) -> int:
    """Compute a saved result again from its files. The exit status is 4 if it differs.

    Parameters
    ----------
    result
        A result.json from "formantstat compare".
    """
    from formantstat.casework.rerun import rerun

    again = rerun(result)
    print(again.summary())
    return 0 if again.agrees else DIFFERS
