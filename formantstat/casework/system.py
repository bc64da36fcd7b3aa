"""A trained system: its measuring settings, method, calibration, limits and validation, in one file."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, cast

import pandas as pd

from formantstat.acoustics.gathering import Input
from formantstat.casework.case_file import CaseSource, read_case
from formantstat.casework.comparison import Comparison, compare
from formantstat.casework.corpus import Corpus
from formantstat.casework.leakage import Seen
from formantstat.casework.result_file import damage_named
from formantstat.casework.scope import Check, Scope
from formantstat.casework.setup import OPTIMISTIC, Design, Setup
from formantstat.casework.validation import Validation
from formantstat.errors import FormantstatWarning, InputError
from formantstat.evidence.calibration import Calibration
from formantstat.io.archive import read_archive, write_archive
from formantstat.io.files import file_sha256
from formantstat.io.output import refuse_overwrite
from formantstat.io.tables import Where
from formantstat.speakers.methods import method_class
from formantstat.speakers.protocol import SpeakerMethod

_KIND, _VERSION = "system", 1


@dataclass(eq=False, repr=False)
class System:
    """What `train` returns and `load` reads. `validation` is the cross-validation that training made."""

    design: Design
    method: SpeakerMethod
    scopes: dict[str, Scope]
    """The limits for "known" and for "questioned" recordings."""
    seen: Seen
    validation: Validation
    population_frames: pd.DataFrame
    """A sample of the reference frames, for plots."""
    inputs: Sequence[Path] = ()
    """The files that it was just trained on, which saving must not overwrite."""
    file: tuple[Path, str] | None = field(default=None, init=False)
    """Where it was last saved or loaded, and that file's SHA-256."""

    @property
    def calibration(self) -> Calibration:
        return cast(Calibration, self.validation.evaluation.calibration)

    @property
    def case_setup(self) -> Setup:
        """How new recordings are prepared: as in training, and never longer than was validated."""
        sides = {
            role: replace(side, seconds=min(side.seconds or math.inf, self.scopes[role].most_seconds))
            for role, side in self.design.setup.sides.items()
        }
        return replace(self.design.setup, known=sides["known"], questioned=sides["questioned"])

    @property
    def usefulness(self) -> Check:
        """Whether its LRs are better than always answering 1."""
        cllr = self.calibration.cllr
        remedy = "Train on more speakers, longer recordings or a better channel, or try another method."
        return Check("system", "cross-validated Cllr", f"{cllr:.3f}", "below 1", cllr < 1, remedy)

    def compare(
        self,
        known: Input | Sequence[Input],
        questioned: Input,
        *,
        case: CaseSource = None,
        known_part: Mapping[str, Any] | None = None,
        questioned_part: Mapping[str, Any] | None = None,
        cache: bool = True,
    ) -> Comparison:
        """The likelihood ratio for one questioned recording against one or more of a known speaker.

        Each is audio, a table of formants, a DataFrame of frames or a manifest. A part holds any of
        `channel`, `start`, `end`, `textgrid`, `tier`, `labels` and `formant_set`. `case` is a TOML file or a
        mapping of details and propositions. Outside what was validated, `log10_lr` is None and `reasons`
        says why.
        """
        result = compare(
            self, known, questioned, read_case(case), (known_part or {}, questioned_part or {}), cache
        )
        if not result.reportable:
            warnings.warn(result.refusal, FormantstatWarning, stacklevel=2)
        elif result.optimistic:
            warnings.warn(OPTIMISTIC, FormantstatWarning, stacklevel=2)
        return result

    def validate(
        self,
        manifest: Input | None = None,
        *,
        where: Where | None = None,
        formant_set: str | None = None,
        cache: bool = True,
        skip_bad: bool = False,
    ) -> Validation:
        """The cross-validation that training made or, given a manifest, a test on its new speakers."""
        if manifest is None:
            if where:
                raise InputError("where chooses rows of a manifest of new speakers. Name that manifest too.")
            return self.validation
        from formantstat.casework.held_out import validate_on

        return validate_on(self, Corpus.open(manifest, where, formant_set), cache=cache, skip_bad=skip_bad)

    def summary(self) -> str:
        """What it is and how well it did, as text."""
        design = self.design
        lines = [
            f"System: method {design.method} on {', '.join(design.features)}",
            f"Engine: {design.engine}, seed {design.seed}",
            f"Speakers: {design.background_speakers} background, {design.calibration_speakers} calibration",
        ]
        if design.population:
            lines.insert(1, f"Population: {design.population}")
        for role, side in design.setup.sides.items():
            facts = [side.condition, f"a median of {self.scopes[role].in_words(self.scopes[role].median)}"]
            if side.reference_channel:
                facts.append(f"passed through {side.reference_channel.describe()}")
            lines.append(f"{role.capitalize()}: {', '.join(filter(None, facts))}")
        return "\n".join([*lines, self.validation.summary()])

    __repr__ = summary

    def save(self, path: str | Path, *, overwrite: bool = True) -> None:
        """Write it to one file, whole or not at all."""
        refuse_overwrite([path], self.inputs, overwrite=True)
        state = {
            "design": self.design.state(),
            "method": self.method.state(),
            "scopes": {role: asdict(scope) for role, scope in self.scopes.items()},
            "seen": self.seen.state(),
            "validation": self.validation.state(),
            "population_frames": {name: column.to_numpy() for name, column in self.population_frames.items()},
        }
        write_archive(path, _KIND, _VERSION, state, overwrite=overwrite)
        self.file = Path(path).absolute(), file_sha256(Path(path))


def load(path: str | Path) -> System:
    """Read a system that `save` or `formantstat train` wrote. No code in the file is run."""
    _, state = read_archive(path, _KIND, _VERSION)
    with damage_named(path, "saved system"):
        design = Design.from_state(state["design"])
        system = System(
            design,
            method_class(design.method).from_state(state["method"]),
            {role: Scope.from_state(scope) for role, scope in state["scopes"].items()},
            Seen.from_state(state["seen"]),
            Validation.from_state(state["validation"], design),
            pd.DataFrame(state["population_frames"]),
        )
    system.file = Path(path).absolute(), file_sha256(Path(path))
    return system
