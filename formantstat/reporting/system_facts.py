"""What both reports say about a system and its validation, as rows for their tables."""

from typing import Any

from formantstat.casework.setup import Design
from formantstat.casework.validation import Validation
from formantstat.reporting.wording import in_a_line, percent
from formantstat.speakers.methods import TOKEN_METHODS

_METRICS = (
    ("cllr", "Cllr", "The cost of the LRs' errors. 0 is perfect; always answering 1 costs 1."),
    ("cllr_min", "Cllr_min", "The part of that cost which no calibration could remove."),
    (
        "eer",
        "EER",
        "Equal error rate: both kinds of trial would err this often at a threshold that made them equal.",
    ),
)
_USEFUL_SPEAKERS = 30


def system_facts(validation: Validation) -> dict[str, Any]:
    """The values that the shared parts of the templates read."""
    metrics = validation.evaluation.metrics
    return {
        "validation": validation,
        "design": validation.design,
        "tokens": validation.design.method in TOKEN_METHODS,
        "metrics": metrics,
        "metric_rows": [_metric_row(metrics, *row) for row in _METRICS],
        "weaknesses": _weaknesses(metrics),
        "sides": _sides(validation),
        "settings": _settings(validation.design),
    }


def _metric_row(metrics: dict[str, Any], key: str, label: str, meaning: str) -> tuple[str, ...]:
    text = percent if key == "eer" else "{:.3f}".format
    return label, text(metrics[key]), " to ".join(map(text, metrics["intervals"][key])), meaning


def _weaknesses(metrics: dict[str, Any]) -> list[str]:
    found = []
    if metrics["cllr"] >= 1:
        found.append("Cllr is not below 1: the system's LRs were no better than always answering 1.")
    elif metrics["intervals"]["cllr"][1] >= 1:
        found.append(
            "The interval of Cllr reaches 1, so the validation does not show that the system is useful."
        )
    if (speakers := metrics["counts"]["speakers"]) < _USEFUL_SPEAKERS:
        found.append(
            f"The validation rests on only {speakers} speakers. Its figures are uncertain, and with so few "
            "the intervals are themselves too narrow."
        )
    return found


def _sides(validation: Validation) -> list[tuple[str, ...]]:
    columns = [
        (
            side.condition or "not named",
            f"{validation.recordings[role]['count']:,}",
            "{median:.1f} (from {least:.1f} to {most:.1f})".format(**validation.recordings[role]),
            "not cut" if side.seconds is None else f"the first {side.seconds:.1f} s",
            side.reference_channel.describe() if side.reference_channel else "no added channel",
        )
        for role, side in validation.design.setup.sides.items()
    ]
    names = ("Condition", "Recordings", "Median seconds of vowels", "Cut to", "Passed through")
    rows = list(zip(names, *columns, strict=True))
    return rows[:2] if validation.design.method in TOKEN_METHODS else rows


def _settings(design: Design) -> dict[str, Any]:
    setup = design.setup
    return {
        "Method": design.method,
        "Features": ", ".join(design.features),
        "Calibrator": design.calibrator,
        "Engine": design.engine,
        "Seed": design.seed,
        "Reference recordings": design.reference,
        "Frames measured by": setup.origin,
        "Measuring settings": setup.settings and in_a_line(setup.settings.state()),
        "Trained with": in_a_line(design.versions),
    }
