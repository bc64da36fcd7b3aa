"""Refitting to many drawn samples, with a result that does not depend on the number of workers."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeVar

from formantstat.errors import FitError, InputError
from formantstat.mixture.engines import jobs_for
from formantstat.mixture.options import whole_number
from formantstat.parallel import map_jobs

Sample = TypeVar("Sample")
Result = TypeVar("Result")

MOST_REPLICATES = 100_000
# Samples are drawn in turn from one stream, as in R, and refitted in batches of about this many values.
_BATCH_VALUES = 10_000_000


def replicate_count(nboot: int) -> int:
    if whole_number(nboot, "nboot", least=2) > MOST_REPLICATES:
        raise InputError(f"nboot can be at most {MOST_REPLICATES}.")
    return int(nboot)


def refit_samples(
    refit: Callable[[Sample], Result | None], samples: Iterator[Sample], wanted: int, values: int, engine: str
) -> tuple[list[Result], int]:
    """The first `wanted` refits that succeed, or all if the samples run out, and how many failed."""
    results: list[Result] = []
    failures = 0
    while batch := list(islice(samples, min(wanted - len(results), 1 + _BATCH_VALUES // values))):
        with jobs_for(engine):
            outcomes = map_jobs(refit, batch, label="Resampling")
        results += [outcome for outcome in outcomes if outcome is not None]
        failures += sum(outcome is None for outcome in outcomes)
        if failures > max(100, 10 * len(results)):
            raise FitError(
                f"{failures} of {failures + len(results)} refits failed, so the rest are no fair sample. "
                "Try prior=True, fewer components or a simpler model."
            )
    return results, failures
