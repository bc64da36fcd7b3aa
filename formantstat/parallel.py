"""Run independent jobs on all cores."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def map_jobs(
    work: Callable[[Job], Result], jobs: Sequence[Job], *, label: str | None = None, threads: bool = False
) -> list[Result]:
    """Apply `work` to each job, in order. `label` names a progress bar; `threads` suits GIL-free work."""
    from joblib import Parallel, delayed

    if len(jobs) < 2:
        return [work(job) for job in jobs]
    return Parallel(n_jobs=-1, prefer="threads" if threads else None)(delayed(work)(job) for job in jobs)
