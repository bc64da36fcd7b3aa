"""How well a system does: its trials and metrics, with an account of the recordings behind them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from formantstat.casework.corpus import Omission
from formantstat.casework.result_file import RESULT_NAME
from formantstat.casework.roles import TrialSpeaker
from formantstat.casework.setup import OPTIMISTIC, ROLES, Design
from formantstat.errors import OutputError
from formantstat.evidence.calibration import Calibration
from formantstat.evidence.evaluation import Evaluation
from formantstat.io.output import refuse_overwrite, write_csv, write_json
from formantstat.speakers.protocol import SpeakerMethod

FILES = ("trials.csv", "metrics.json", "report.html")
_EXPLAINED_PAIRS = 30


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """Training's cross-validation or, if `held_out`, the finished system's test on new speakers."""

    design: Design
    evaluation: Evaluation
    held_out: bool
    source: str
    """Where the recordings were listed."""
    recordings: dict[str, dict[str, float]]
    """For "known" and "questioned": their `count`, and `least`, `median` and `most` seconds of vowels."""
    contributions: dict[str, dict[str, float]]
    """For some "same_speaker" and "different_speaker" trials: each feature's mean part of the score."""
    omitted: tuple[Omission, ...]
    outside: tuple[tuple[str, str], ...] = ()
    """The names of new recordings that would be refused as a case, and why. Their trials still count."""
    inputs: Sequence[Path] = ()
    """The files that it was just made from, which its outputs must not overwrite."""

    @classmethod
    def of(
        cls,
        design: Design,
        evaluation: Evaluation,
        method: SpeakerMethod,
        speakers: Sequence[TrialSpeaker],
        source: str,
        omitted: Sequence[Omission],
        *,
        held_out: bool,
    ) -> Self:
        if design.setup.split_recordings:
            evaluation = replace(evaluation, trials=evaluation.trials.assign(optimistic=True))
        known = [speaker.known.seconds for speaker in speakers]
        questioned = [one.seconds for speaker in speakers for one in speaker.questioned]
        recordings = {
            role: {"count": len(own), "least": min(own), "median": float(np.median(own)), "most": max(own)}
            for role, own in zip(ROLES, (known, questioned), strict=True)
        }
        contributions = _contributions(method, speakers[:_EXPLAINED_PAIRS])
        return cls(design, evaluation, held_out, source, recordings, contributions, tuple(omitted))

    @property
    def trials(self) -> pd.DataFrame:
        """A row for each trial. `log10_lr` is the figure to report."""
        return self.evaluation.trials

    @property
    def optimistic(self) -> bool:
        return self.design.setup.split_recordings

    @property
    def metrics(self) -> dict[str, Any]:
        """What `metrics.json` holds: `cllr`, `cllr_min` and `eer` first."""
        return self.evaluation.metrics | {
            "optimistic": self.optimistic,
            "notes": self.notes,
            "held_out": self.held_out,
            "source": self.source,
            "recordings": self.recordings,
            "contributions": self.contributions,
            "omitted": [asdict(one) for one in self.omitted],
            "outside": [{"name": name, "reason": reason} for name, reason in self.outside],
            "system": self.design.state(),
        }

    @property
    def notes(self) -> list[str]:
        """What a reader of the figures must know."""
        notes = [OPTIMISTIC] if self.optimistic else []
        if skipped := sum(one.skipped for one in self.omitted):
            notes.append(f"{skipped:,} bad recording(s) were skipped.")
        if spare := len(self.omitted) - skipped:
            notes.append(f"{spare:,} listed recording(s) have no place in these trials, and were not used.")
        if outside := len({name for name, _ in self.outside}):
            notes.append(
                f"{outside:,} recording(s) would be refused as a case. Their trials still count here."
            )
        return notes

    def summary(self) -> str:
        """The main figures, as text."""
        kind = "Validation on new speakers" if self.held_out else "Cross-validation"
        return "\n".join([f"{kind}: {self.source}", self.evaluation.summary(), *self.notes])

    __repr__ = summary

    def plot(self, kind: str = "tippett") -> Any:
        """A figure: "tippett", "det", "ece", "pav", "bayes_error" or "zoo"."""
        figure = self.evaluation.plot(kind)
        if self.optimistic:
            figure.suptitle("Optimistic: halves of one recording", fontsize="small")
        return figure

    def report(self, path: str | Path) -> None:
        """Write the report as one HTML file or, for the suffix .qmd, as Quarto source with its figures."""
        from formantstat.reporting.validation_report import write_validation_report

        self._protect_files([Path(path)])
        write_validation_report(self, Path(path))

    def save(self, folder: str | Path, *, quarto: bool = False) -> None:
        """Write trials.csv, metrics.json and report.html, and report.qmd on request."""
        trials, metrics, report = (Path(folder, name) for name in FILES)
        self._protect_files([trials, metrics, report])
        write_csv(self.trials, trials)
        write_json(self.metrics, metrics)
        self.report(report)
        if quarto:
            self.report(report.with_suffix(".qmd"))

    def _protect_files(self, paths: Sequence[Path]) -> None:
        refuse_overwrite(paths, self.inputs, overwrite=True)
        for path in paths:
            if path.stem == "report" and path.exists() and path.with_name(RESULT_NAME).exists():
                raise OutputError(
                    f"{path} is the report of a case. Choose another folder for the validation."
                )

    def state(self) -> dict[str, Any]:
        """All but the design, which the system saves."""
        calibration = self.evaluation.calibration
        return {
            "trials": {name: _pack_column(column) for name, column in self.trials.items()},
            "metrics": self.evaluation.metrics,
            "calibration": calibration and calibration.state(),
            "source": self.source,
            "recordings": self.recordings,
            "contributions": self.contributions,
            "omitted": [asdict(one) for one in self.omitted],
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any], design: Design) -> Self:
        trials = pd.DataFrame({name: _unpack_column(column) for name, column in state["trials"].items()})
        evaluation = Evaluation(trials, state["metrics"], Calibration.from_state(state["calibration"]))
        omitted = tuple(Omission(**one) for one in state["omitted"])
        return cls(
            design, evaluation, False, state["source"], state["recordings"], state["contributions"], omitted
        )


def _contributions(method: SpeakerMethod, speakers: Sequence[TrialSpeaker]) -> dict[str, dict[str, float]]:
    def mean_parts(shift: int) -> dict[str, float]:
        parts = [
            method.explain(speaker.known.frames, speakers[at - shift].questioned[0].frames)
            for at, speaker in enumerate(speakers)
        ]
        return {str(name): float(total) / len(parts) for name, total in pd.DataFrame(parts).sum().items()}

    return {"same_speaker": mean_parts(0), "different_speaker": mean_parts(1)}


def _pack_column(column: pd.Series) -> Any:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return {"categories": list(column.cat.categories), "codes": column.cat.codes.to_numpy()}
    return column.to_numpy()


def _unpack_column(column: Any) -> Any:
    return (
        pd.Categorical.from_codes(column["codes"], column["categories"])
        if isinstance(column, dict)
        else column
    )
