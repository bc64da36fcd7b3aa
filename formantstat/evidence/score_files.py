"""From tables of scores on disk to a folder of trials, metrics and plots."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from formantstat.errors import InputError
from formantstat.evidence.calibration import Calibration
from formantstat.evidence.curves import check_calibrator
from formantstat.evidence.evaluation import PLOTS, Evaluation
from formantstat.evidence.fusion import join_scores
from formantstat.evidence.metrics import LN10
from formantstat.evidence.validation import cross_validate, evaluate
from formantstat.io.output import refuse_overwrite, write_csv, write_json, write_whole
from formantstat.io.scores import read_scores

TRIALS, METRICS, CALIBRATION = "trials.csv", "metrics.json", "calibration.fstat"
_MEASURES = (METRICS, *(f"{kind}.png" for kind in PLOTS))


def calibrate_files(
    tables: Sequence[Path], out: Path, *, columns: Sequence[str], calibrator: str, seed: int, overwrite: bool
) -> Evaluation:
    """Cross-validate the scores, fusing several, and save the results and the calibration."""
    check_calibrator(calibrator)
    refuse_overwrite([out / name for name in (TRIALS, CALIBRATION, *_MEASURES)], tables, overwrite)
    trials, names = _read_systems(tables, columns)
    with _naming(tables):
        evaluation = cross_validate(trials, calibrator=calibrator, columns=names, seed=seed)
    _write(out, evaluation.trials, evaluation)
    return evaluation


def apply_to_files(
    tables: Sequence[Path], out: Path, *, saved: Path, columns: Sequence[str], seed: int, overwrite: bool
) -> pd.DataFrame | Evaluation:
    """Give new scores their LRs from a saved calibration, and measure them if the answers are known."""
    refuse_overwrite([out / name for name in (TRIALS, *_MEASURES)], [*tables, saved], overwrite)
    calibration = Calibration.load(saved)
    trials, names = _read_systems(tables, columns or (calibration.columns if len(tables) == 1 else ()))
    if set(names) != set(calibration.columns):
        raise InputError(
            f"{saved} was fitted to the scores {list(calibration.columns)}, and these are {list(names)}. "
            "Give the tables and columns as they were given then."
        )
    trials = calibration.apply(trials)
    if "same_speaker" not in trials or trials["same_speaker"].nunique() < 2:
        _write(out, trials, None)
        return trials
    evaluation = evaluate(trials, seed=seed)
    evaluation.metrics["bounds"] = list(calibration.bounds)
    _write(out, evaluation.trials, evaluation)
    return evaluation


def measure_file(
    table: Path, out: Path, *, column: str, scale: str | None, seed: int, overwrite: bool
) -> Evaluation:
    """Measure the LRs in `column`, which are on the `scale` "log10", "ln" or "lr"."""
    refuse_overwrite([out / name for name in (TRIALS, *_MEASURES)], [table], overwrite)
    named_log10 = column.lower().startswith("log10")
    if named_log10 and scale not in (None, "log10"):
        raise InputError(f"By its name, {column} is not on the scale {scale}. Check --column and --scale.")
    if not named_log10 and scale is None:
        raise InputError(f"Say what {column} holds, with --scale log10, --scale ln or --scale lr.")
    trials = read_scores(table, numeric=[] if column == "log10_lr" else [column])
    if column not in trials:
        raise InputError(
            f"{table} has no column log10_lr. Name the column of LRs with --column and --scale; "
            'if it holds scores, use "formantstat calibrate".'
        )
    values = trials[column].to_numpy()
    if column != "log10_lr":
        # Any unbounded LRs in the table go with its own log10_lr, which this column replaces.
        trials = trials.drop(columns="log10_lr_unbounded", errors="ignore")
    if scale == "lr":
        if (values < 0).any():
            raise InputError(f"{table}: {column} has negative values, so they are not LRs. Check --scale.")
        with np.errstate(divide="ignore"):
            values = np.log10(values)
    elif scale == "ln":
        values = values / LN10
    with _naming([table]):
        evaluation = evaluate(trials.assign(log10_lr=values), seed=seed)
    _write(out, evaluation.trials, evaluation)
    return evaluation


def _read_systems(tables: Sequence[Path], columns: Sequence[str]) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The trials and their score columns: any number from one table, or one from each of several."""
    if len(tables) == 1:
        names = tuple(columns or ["score"])
        return read_scores(tables[0], numeric=names), names
    columns = columns or ["score"] * len(tables)
    if len(columns) != len(tables):
        raise InputError(
            f"Give --column once for each of the {len(tables)} tables, in their order, or not at all."
        )
    systems = {}
    for number, (table, column) in enumerate(zip(tables, columns, strict=True), 1):
        name = column if columns.count(column) == 1 else f"{column}_{number}"
        trials = read_scores(table, numeric=[column])
        systems[name] = trials.drop(columns=column).assign(score=trials[column])
    with _naming(tables):
        return join_scores(systems), tuple(systems)


@contextmanager
def _naming(tables: Sequence[Path]) -> Iterator[None]:
    """Say which files an error about the trials concerns."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{', '.join(map(str, tables))}: {error}") from None


def _write(out: Path, trials: pd.DataFrame, evaluation: Evaluation | None) -> None:
    # An earlier run's figures must not stand beside these trials.
    for name in _MEASURES:
        (out / name).unlink(missing_ok=True)
    write_csv(trials, out / TRIALS)
    if evaluation is None:
        return
    if evaluation.calibration is not None:
        evaluation.calibration.save(out / CALIBRATION)
    write_json(evaluation.metrics, out / METRICS)
    for kind in PLOTS:
        if kind != "zoo" or evaluation.metrics["counts"]["speakers"]:
            with write_whole(out / f"{kind}.png") as draft:
                evaluation.plot(kind).savefig(draft, dpi=150)
