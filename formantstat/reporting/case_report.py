"""The report of a case: a technical annex to an expert's own report."""

from pathlib import Path
from typing import Any

import numpy as np

from formantstat.acoustics.measurement import Measurement
from formantstat.casework.comparison import Comparison
from formantstat.casework.exhibits import Exhibit
from formantstat.casework.provenance import software_versions
from formantstat.reporting.document import write_document
from formantstat.reporting.evidence_plots import tippett_plot
from formantstat.reporting.formant_plots import long_term_plot
from formantstat.reporting.system_facts import system_facts
from formantstat.reporting.wording import feature_meaning, in_a_line
from formantstat.speakers.methods import TOKEN_METHODS

_OUTCOMES = {True: "within", False: "OUTSIDE", None: "not checked"}


def write_case_report(comparison: Comparison, path: str | Path) -> Path:
    """Write self-contained HTML or, for the suffix .qmd, Quarto source with a folder of figures."""
    system, log10_lr = comparison.system, comparison.log10_lr
    exhibits = comparison.known, comparison.questioned
    frames = {exhibit.role.capitalize(): exhibit.frames for exhibit in exhibits}
    tables = [system.population_frames, *frames.values()]
    drawn = [
        name for name in ("F1", "F2", "F3", "F4") if all(name in one and one[name].count() for one in tables)
    ]
    figures = {"long_term": long_term_plot(frames, drawn, population=tables[0])} if drawn else {}
    result: dict[str, Any] = {}
    if log10_lr is not None:
        lrs, same = (system.validation.trials[name].to_numpy() for name in ("log10_lr", "same_speaker"))
        figures["tippett"] = tippett_plot(lrs, same, case=log10_lr, bounds=system.calibration.bounds)
        result = _result(comparison, log10_lr, same)
    return write_document(
        "case.md",
        path,
        title="Forensic voice comparison: technical annex",
        figures=figures,
        comparison=comparison,
        drawn=drawn,
        checks=[
            (f"{one.side.capitalize()}: {one.aspect}", one.found, one.validated, _OUTCOMES[one.passed])
            for one in comparison.checks
        ],
        exhibits=[(exhibit, _files(comparison, exhibit)) for exhibit in exhibits],
        system_file=system.file,
        versions=in_a_line(software_versions()),
        **result,
        **system_facts(system.validation),
    )


def _result(comparison: Comparison, log10_lr: float, same: np.ndarray) -> dict[str, Any]:
    """The case's score beside the validation's."""
    trials = comparison.system.validation.trials
    # Each trial has bounds of its own, so one that lies on its bound would seem weaker than a case on ours.
    towards = np.sign(log10_lr)
    as_strong = towards * trials["log10_lr_unbounded"].to_numpy() >= abs(log10_lr)
    least, most = comparison.system.calibration.score_ranges[:, 0]
    parts = comparison.contributions
    size = sum(map(abs, parts.values())) or 1.0
    usual = comparison.system.validation.contributions
    return {
        "as_strong": {"same": int(as_strong[same].sum()), "different": int(as_strong[~same].sum())},
        "score_seen": least <= comparison.score <= most,
        "shares": {name: abs(part) / size for name, part in parts.items()},
        "features": [
            (
                name,
                feature_meaning(name),
                f"{part:.3f}",
                f"{abs(part) / size:.0%}",
                *(f"{usual[kind].get(name, 0):.3f}" for kind in ("same_speaker", "different_speaker")),
            )
            for name, part in parts.items()
        ],
    }


def _files(comparison: Comparison, exhibit: Exhibit) -> list[dict[str, Any]]:
    design = comparison.system.design
    channel = design.setup.sides[exhibit.role].case_channel
    through = channel.describe() if channel and exhibit.alike.passed else None
    return [
        _file(name, part, exhibit, design.method in TOKEN_METHODS) | {"Passed through": through}
        for name, part in zip(exhibit.recording.part_names, exhibit.recording.parts, strict=True)
    ]


def _file(name: str, part: Measurement, exhibit: Exhibit, tokens: bool) -> dict[str, Any]:
    quality, source = part.quality, part.source.absolute()
    on_disk = part.kind == "audio" or source.path in exhibit.hashes
    rows = {
        "File" if on_disk else "Data frame": name,
        "SHA-256" if on_disk else "SHA-256 of its values": part.sha256,
        "Part used": part.source.selection() or "all of it",
        "TextGrid's SHA-256": exhibit.hashes.get(source.textgrid) if source.textgrid else None,
    }
    if quality:
        channel = f"channel {source.channel}" if source.channel else "mono or identical channels"
        rows["Audio"] = f"{quality.codec} at {quality.rate:,} Hz; {channel}; {part.seconds:.1f} s selected"
        rows["Quality"] = (
            f"band {quality.low_hz:,.0f} to {quality.high_hz:,.0f} Hz; speech {quality.snr_db:.0f} dB above "
            f"the noise; {quality.clipped:.2%} of samples clipped"
        )
    if part.kind != "audio" or not exhibit.alike.passed:
        rows["Measured"] = f"{'in a table of formants, ' * (part.kind != 'audio')}by {part.origin}"
    dropped = "; ".join(f"{count:,} {reason}" for reason, count in part.dropped.items())
    unit, seconds = ("Tokens", "") if tokens else ("Frames", f" ({part.vowel_seconds:.1f} s of vowels)")
    return rows | {
        f"{unit} kept": f"{len(part.frames):,}{seconds}",
        f"{unit} dropped": dropped or "none",
        "Notes": " ".join(part.notes) or None,
    }
