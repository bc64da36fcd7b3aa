"""A case: one questioned recording against a known speaker, and what may be said about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from formantstat.acoustics.gathering import Input
from formantstat.casework.case_file import CaseDetails
from formantstat.casework.exhibits import Exhibit, list_recordings, name_inputs
from formantstat.casework.scope import Check
from formantstat.casework.setup import OPTIMISTIC, ROLES
from formantstat.casework.trials import score_recordings

if TYPE_CHECKING:
    from formantstat.casework.system import System


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """`log10_lr` is the figure to report. It is None, with `reasons`, if any of the `checks` fails."""

    system: "System"
    case: CaseDetails
    known: Exhibit
    questioned: Exhibit
    checks: tuple[Check, ...]
    score: float | None
    """The method's score, which is not a likelihood ratio. None if there is no LR."""
    contributions: dict[str, float]
    """Each feature's part of the score."""

    @property
    def failed(self) -> list[Check]:
        return [check for check in self.checks if check.passed is False]

    @property
    def reportable(self) -> bool:
        return self.score is not None

    @property
    def reasons(self) -> list[str]:
        """Why there is no LR."""
        return [check.reason for check in self.failed]

    @property
    def remedies(self) -> list[str]:
        return list(dict.fromkeys(check.remedy for check in self.failed))

    @property
    def refusal(self) -> str:
        """The reasons and their remedies, as text."""
        lines = [*self.reasons, *(f"Remedy: {remedy}" for remedy in self.remedies)]
        return "\n  ".join(
            ["No likelihood ratio can be reported: the case lies outside what was validated.", *lines]
        )

    @property
    def log10_lr_unbounded(self) -> float | None:
        """The calibrated LR before it is held within the bounds. It is not the figure to report."""
        return None if self.score is None else float(self.system.calibration.unbounded([self.score])[0])

    @property
    def log10_lr(self) -> float | None:
        return None if self.score is None else float(self.system.calibration.log10_lr([self.score])[0])

    @property
    def statement(self) -> str | None:
        """The verbal equivalent."""
        return None if self.log10_lr is None else self.case.scale.describe(self.log10_lr)

    @property
    def optimistic(self) -> bool:
        return self.system.validation.optimistic

    @property
    def notes(self) -> list[str]:
        """What a reader of the LR must know."""
        notes = [OPTIMISTIC] if self.optimistic else []
        for exhibit in (self.known, self.questioned):
            whole = sum(part.vowel_seconds for part in exhibit.recording.parts)
            if len(exhibit.frames) < sum(len(part.frames) for part in exhibit.recording.parts):
                notes.append(
                    f"Only {exhibit.recording.seconds:.1f} of the {exhibit.role} recording's "
                    f"{whole:.1f} s of vowels were used, from the start of each file, as the system was "
                    "not validated on more."
                )
        return notes + [
            f"The {check.side} recording's {check.aspect} could not be checked ({check.found})."
            for check in self.checks
            if check.passed is None
        ]

    def summary(self) -> str:
        """The result, as text."""
        if self.log10_lr is None:
            return self.refusal
        held = self.log10_lr != self.log10_lr_unbounded
        lines = [
            f"log10 LR: {self.log10_lr:.2f}" + ", held at the bound that the validation supports" * held,
            str(self.statement),
            f"The system's cross-validated Cllr is {self.system.calibration.cllr:.3f}.",
        ]
        return "\n".join([*lines, *self.notes])

    __repr__ = summary

    def record(self) -> dict[str, Any]:
        """What `result.json` holds, apart from where the files lie."""
        from formantstat.casework.case_record import record

        return record(self)

    def plot(self) -> Any:
        """The long-term distributions of both recordings and of the population."""
        from formantstat.reporting.formant_plots import long_term_plot

        population = self.system.population_frames
        frames = {"Known": self.known.frames, "Questioned": self.questioned.frames}
        shared = [name for name in population if all(name in one for one in frames.values())]
        return long_term_plot(frames, shared, population=population)

    def report(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write the report as one HTML file or, for the suffix .qmd, as Quarto source with its figures."""
        from formantstat.casework.case_record import protect_files
        from formantstat.reporting.case_report import write_case_report

        protect_files(self, [Path(path)], overwrite)
        write_case_report(self, Path(path))

    def save(self, folder: str | Path, *, quarto: bool = False, overwrite: bool = False) -> None:
        """Write result.json and report.html, and report.qmd on request. `rerun` checks the result."""
        from formantstat.casework.case_record import save

        save(self, Path(folder), quarto, overwrite)


def compare(
    system: "System",
    known: Input | Sequence[Input],
    questioned: Input | Sequence[Input],
    case: CaseDetails,
    parts: Sequence[Mapping[str, Any]],
    cache: bool,
) -> Comparison:
    """Measure both sides, check them against the system, and score them if they pass."""
    method, exhibits, checks = system.method, [], [system.usefulness]
    for role, inputs, part in zip(ROLES, (known, questioned), parts, strict=True):
        given = name_inputs(role, inputs, part)
        lists = [list_recordings(role, one) for one in given]
        system.seen.refuse_speakers(
            (one.speaker for each in lists for one in each.entries), f"The {role} input"
        )
        exhibit = Exhibit.measure(role, given, lists, system.case_setup, method.features, cache=cache)
        exhibits.append(exhibit)
        checks += [exhibit.alike, *system.scopes[role].checks(role, exhibit.recording)]
        if (count := len(exhibit.frames)) < method.min_frames:
            least, remedy = f"at least {method.min_frames}", "Use a longer stretch of speech."
            checks.append(Check(role, "number of frames", str(count), least, False, remedy))
    first, second = exhibits
    system.seen.refuse_recordings([first.recording, second.recording])
    if any(check.passed is False for check in checks):
        return Comparison(system, case, first, second, tuple(checks), None, {})
    score = float(score_recordings(method, [first.recording], [second.recording])[0, 0])
    return Comparison(
        system, case, first, second, tuple(checks), score, method.explain(first.frames, second.frames)
    )
