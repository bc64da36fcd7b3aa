"""The report of a validation."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from formantstat.casework.validation import Validation
from formantstat.evidence.evaluation import PLOTS
from formantstat.reporting.document import write_document
from formantstat.reporting.system_facts import system_facts
from formantstat.reporting.wording import feature_meaning, percent

_MOST_LISTED = 300


def write_validation_report(validation: Validation, path: str | Path) -> Path:
    """Write self-contained HTML or, for the suffix .qmd, Quarto source with a folder of figures."""
    unused = defaultdict(list)
    for one in validation.omitted:
        if not one.skipped:
            unused[one.reason].append(one.name)
    return write_document(
        "validation.md",
        path,
        title="Validation of a voice comparison system",
        figures={kind: validation.plot(kind) for kind in PLOTS},
        misleading=_misleading(validation),
        features=_features(validation),
        skipped=[(one.name, one.reason) for one in validation.omitted if one.skipped],
        unused=unused,
        most=_MOST_LISTED,
        **system_facts(validation),
    )


def _misleading(validation: Validation) -> list[list[str]]:
    """How many trials of each kind point the wrong way, at all and by each power of ten."""
    lrs, same = (validation.trials[name].to_numpy() for name in ("log10_lr", "same_speaker"))
    wrong = -lrs[same], lrs[~same]
    powers = range(max(2, int(max(values.max() for values in wrong)) + 1))

    def cell(values: np.ndarray, power: int) -> str:
        count = np.count_nonzero(values > power)
        return f"{count:,} of {len(values):,} ({percent(count / len(values))})"

    return [
        [f"More than {10**power:,} times" if power else "At all", *(cell(values, power) for values in wrong)]
        for power in powers
    ]


def _features(validation: Validation) -> list[tuple[str, ...]]:
    """Each feature's mean part of the score in both kinds of trial, and its share of the gap between them."""
    same, different = (validation.contributions[kind] for kind in ("same_speaker", "different_speaker"))
    parts = {name: (same.get(name, 0.0), different.get(name, 0.0)) for name in same | different}
    gap = sum(own - other for own, other in parts.values())
    return [
        (
            name,
            feature_meaning(name),
            f"{own:.3f}",
            f"{other:.3f}",
            f"{(own - other) / gap:.0%}" if gap > 0 else "-",
        )
        for name, (own, other) in parts.items()
    ]
