"""Run independent jobs on all cores, or on a Dask cluster."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

from formantstat.errors import InputError, WorkerError

Job = TypeVar("Job")
Result = TypeVar("Result")

# Starting worker processes costs about this many seconds, so shorter work stays in this process.
_PROCESS_START_SECONDS = 1.0
_CONNECT_SECONDS = 15


@dataclass(frozen=True)
class _Pool:
    jobs: int = -1
    client: Any = None


_pool: ContextVar[_Pool] = ContextVar("pool", default=_Pool())  # noqa: B039 (it is frozen)


@contextmanager
def workers(*, jobs: int | None = None, cluster: Any = None) -> Iterator[None]:
    """Choose where the work inside the `with` block runs. The results are the same anywhere.

    `jobs` limits the cores in use. `cluster` is a Dask scheduler's address, or a Dask client or cluster;
    its workers need formantstat and must see the recordings at the same paths.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is {jobs}; give 1 or more, or leave it out to use every core.")
    with ExitStack() as stack:
        client = None if cluster is None else _connect(cluster, stack)
        stack.callback(_pool.reset, _pool.set(_Pool(jobs or -1, client)))
        yield


def map_jobs(
    work: Callable[[Job], Result], jobs: Sequence[Job], *, label: str | None = None, threads: bool = False
) -> list[Result]:
    """Apply `work` to each job, in order. `label` names a progress bar; `threads` suits GIL-free work."""
    pool = _pool.get()
    if len(jobs) < 2 or (pool.jobs == 1 and pool.client is None):
        results: Iterable[Result] = map(work, jobs)
    elif pool.client is not None:
        results = _on_cluster(work, jobs, pool.client)
    elif threads:
        results = _on_threads(work, jobs, pool.jobs)
    else:
        results = _on_processes(work, jobs, pool.jobs)
    if label and len(jobs) > 2 and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        results = track(results, label, total=len(jobs), console=Console(stderr=True), transient=True)
    return list(results)


def _alone(work: Callable[[Job], Result], job: Job) -> Result:
    """Run one job of a parallel batch, which must not start a batch of its own."""
    with workers(jobs=1):
        return work(job)


def _on_threads(work: Callable[[Job], Result], jobs: Sequence[Job], cores: int) -> Iterator[Result]:
    # joblib polls for results every 10 ms, which is longer than many fits take.
    from concurrent.futures import ThreadPoolExecutor

    from joblib import effective_n_jobs

    with ThreadPoolExecutor(effective_n_jobs(cores)) as executor:
        yield from executor.map(lambda job: _alone(work, job), jobs)


def _on_processes(work: Callable[[Job], Result], jobs: Sequence[Job], cores: int) -> Iterator[Result]:
    done = 0
    while done < len(jobs):
        started = time.perf_counter()
        result = work(jobs[done])
        seconds, done = time.perf_counter() - started, done + 1
        yield result
        # A quick first job was mostly imports, and says little about the others.
        informative = done > 1 or seconds > 3 * _PROCESS_START_SECONDS
        left = len(jobs) - done
        if informative and left > 1 and seconds * left > 3 * _PROCESS_START_SECONDS:
            break
    else:
        return

    from joblib import Parallel, delayed
    from joblib.externals.loky.process_executor import BrokenProcessPool

    try:
        yield from Parallel(cores, return_as="generator")(delayed(_alone)(work, job) for job in jobs[done:])
    except BrokenProcessPool as error:
        raise WorkerError(
            "A worker process was killed, perhaps for lack of memory. Run the command again, "
            "with a smaller --jobs if it happens again; finished measurements are in the cache."
        ) from error


def _on_cluster(work: Callable[[Job], Result], jobs: Sequence[Job], client: Any) -> list[Result]:
    from distributed import KilledWorker
    from joblib import Parallel, delayed, parallel_config

    try:
        with parallel_config(backend="dask", client=client):
            return Parallel(n_jobs=-1)(delayed(_alone)(work, job) for job in jobs)
    except (KilledWorker, TimeoutError) as error:
        raise WorkerError(f"The cluster could not finish the work ({error}). Check its workers.") from error


def _connect(cluster: Any, stack: ExitStack) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('A cluster needs Dask. In the project folder, run: pip install ".[dask]"') from error
    if isinstance(cluster, Client):
        return cluster
    try:
        return stack.enter_context(Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False))
    except (OSError, ValueError) as error:
        raise WorkerError(f"No Dask scheduler answers at {cluster}. Check the address and port.") from error
