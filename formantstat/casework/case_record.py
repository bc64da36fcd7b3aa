"""Write a case's `result.json`, with all that is needed to compute it again."""

import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from formantstat.acoustics.tabled import with_labels
from formantstat.casework.comparison import Comparison
from formantstat.casework.exhibits import Exhibit
from formantstat.casework.provenance import software_versions
from formantstat.casework.result_file import RESULT_NAME, RESULT_VERSION
from formantstat.io.files import file_sha256
from formantstat.io.output import refuse_overwrite, write_json, write_table
from formantstat.io.source import Source


def record(result: Comparison) -> dict[str, Any]:
    system = result.system
    metrics = system.validation.evaluation.metrics
    return {
        "kind": "result",
        "version": RESULT_VERSION,
        "log10_lr": result.log10_lr,
        "log10_lr_unbounded": result.log10_lr_unbounded,
        "score": result.score,
        "reportable": result.reportable,
        "statement": result.statement,
        "reasons": result.reasons,
        "remedies": result.remedies,
        "optimistic": result.optimistic,
        "notes": result.notes,
        "contributions": result.contributions,
        "checks": [asdict(check) for check in result.checks],
        "case": result.case.state(),
        "known": _exhibit_record(result.known),
        "questioned": _exhibit_record(result.questioned),
        "system": system.design.state()
        | {name: metrics[name] for name in ("cllr", "cllr_min", "eer", "bounds")},
        "engine": system.design.engine,
        "seed": system.design.seed,
        "versions": software_versions(),
    }


def outputs(folder: Path, quarto: bool) -> list[Path]:
    """The files that a saved result always has."""
    return [folder / name for name in (RESULT_NAME, "report.html", *["report.qmd"] * quarto)]


def protect_files(result: Comparison, paths: Sequence[Path], overwrite: bool) -> None:
    """Stop if any of `paths` is one of the case's inputs, or an earlier result that must stay."""
    inputs = [*result.known.hashes, *result.questioned.hashes, *(result.system.file or ())[:1]]
    refuse_overwrite(paths, inputs, overwrite)


def save(result: Comparison, folder: Path, quarto: bool, overwrite: bool) -> None:
    """A system or frames that exist only in memory are saved too, so that the result can be rerun."""
    record_path, *reports = outputs(folder, quarto)
    protect_files(result, [record_path, *reports], overwrite)
    system, hashes, given = result.system, result.known.hashes | result.questioned.hashes, {}
    if not (system.file and system.file[0].is_file() and file_sha256(system.file[0]) == system.file[1]):
        refuse_overwrite([folder / "system.fstat"], hashes, overwrite)
        system.save(folder / "system.fstat")
    assert system.file
    hashes[system.file[0]] = system.file[1]
    for exhibit in (result.known, result.questioned):
        sources = [_on_disk(exhibit, at, folder, overwrite) for at in range(len(exhibit.given))]
        hashes |= {
            one.path: file_sha256(one.path)
            for one in sources
            if one.path not in hashes and one.path.is_file()
        }
        given[exhibit.role] = [source.state() for source in sources]
    for path in reports:
        result.report(path, overwrite=True)
    files = {str(path): sha256 for path, sha256 in hashes.items()}
    inputs = {"folder": os.path.abspath(folder), "system": str(system.file[0]), **given, "sha256": files}  # noqa: PTH100
    write_json(record(result) | {"inputs": inputs}, record_path)


def _exhibit_record(exhibit: Exhibit) -> dict[str, Any]:
    recording = exhibit.recording
    files = [
        {"name": name, "frames": len(part.frames)} | part.record()
        for name, part in zip(recording.part_names, recording.parts, strict=True)
    ]
    return {"frames_used": len(recording.frames), "vowel_seconds_used": recording.seconds, "files": files}


def _on_disk(exhibit: Exhibit, at: int, folder: Path, overwrite: bool) -> Source:
    given = exhibit.given[at]
    if not isinstance(given, pd.DataFrame):
        return given.absolute()
    path = (folder / f"{exhibit.role}-{at + 1}.parquet").absolute()
    table = pd.DataFrame(with_labels(given).to_dict("series"))
    if "path" in table and "F1" not in table:
        table["path"] = [os.path.abspath(cell) for cell in table["path"]]  # noqa: PTH100
    write_table(table, path, overwrite=overwrite)
    return Source(path)
