"""`formantstat calibrate` and `formantstat metrics`, on any system's table of trials."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from formantstat.cli.selection import Flag
from formantstat.errors import InputError


def calibrate(
    tables: list[Path],
    /,
    *,
    out: Path,
    column: Annotated[list[str] | None, Parameter(negative=())] = None,
    calibrator: str | None = None,
    using: Path | None = None,
    seed: int = 1,
    overwrite: Flag = False,
) -> None:
    """Turn any system's scores into validated likelihood ratios, fusing several if given.

    Parameters
    ----------
    tables
        A row for each trial, with known_speaker, questioned_speaker and score. Several tables are matched by
        their columns known and questioned.
    out
        The folder for trials.csv, metrics.json, calibration.fstat and the plots.
    column
        The column of scores, if it is not called score. Repeat it to fuse columns, or once for each table.
    calibrator
        logistic (the default), bigaussian or kde.
    using
        Apply this saved calibration.fstat to new scores, instead of fitting one.
    seed
        Seeds the resampling behind the intervals.
    overwrite
        Replace earlier results in the folder.
    """
    from formantstat.evidence.evaluation import Evaluation
    from formantstat.evidence.score_files import apply_to_files, calibrate_files

    if using is None:
        result = calibrate_files(
            tables,
            out,
            columns=column or (),
            calibrator=calibrator or "logistic",
            seed=seed,
            overwrite=overwrite,
        )
    elif calibrator is None:
        result = apply_to_files(
            tables, out, saved=using, columns=column or (), seed=seed, overwrite=overwrite
        )
    else:
        raise InputError(
            "A saved calibration has its own calibrator. Give --using or --calibrator, not both."
        )
    print(result.summary() if isinstance(result, Evaluation) else f"Calibrated {len(result):,} trial(s).")
    print(f"The results are in {out}.")


def metrics(
    table: Path,
    /,
    *,
    out: Path,
    column: str = "log10_lr",
    scale: Literal["log10", "ln", "lr"] | None = None,
    seed: int = 1,
    overwrite: Flag = False,
) -> None:
    """Measure any system's likelihood ratios as they stand.

    Parameters
    ----------
    table
        A row for each trial, with log10_lr and same_speaker. With known_speaker and questioned_speaker, the
        metrics get intervals.
    out
        The folder for trials.csv, metrics.json and the plots.
    column
        The column of likelihood ratios.
    scale
        Whether that column holds base-10 logarithms, natural logarithms or plain LRs. Needed unless its name
        starts with log10.
    seed
        Seeds the resampling behind the intervals.
    overwrite
        Replace earlier results in the folder.
    """
    from formantstat.evidence.score_files import measure_file

    print(measure_file(table, out, column=column, scale=scale, seed=seed, overwrite=overwrite).summary())
    print(f"The results are in {out}.")
