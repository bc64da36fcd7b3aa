"""Run independent jobs on all cores, or on a Dask cluster."""

import signal
import sys
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from formantstat import __version__
from formantstat.errors import FormantstatError, InputError, WorkerError

Job = TypeVar("Job")
Result = TypeVar("Result")

# Starting worker processes costs a second or two, so work shorter than this stays in this process.
_WORTH_PROCESSES_SECONDS = 3.0
_CONNECT_SECONDS = 15
_WORKERLESS_SECONDS = 120
# Enough to even out the load, and few enough that small jobs are not lost in Dask's overhead.
_BATCHES_A_THREAD = 32


@dataclass(frozen=True)
class _Pool:
    jobs: int = -1
    client: Any = None


_pool: ContextVar[_Pool] = ContextVar("pool", default=_Pool())  # noqa: B039 (it is frozen)


@contextmanager
def workers(*, jobs: int | None = None, cluster: Any = None) -> Iterator[None]:
    """Choose where the work inside the `with` block runs. The results are the same anywhere.

    `jobs` limits the cores in use on this machine. `cluster` is a Dask scheduler's address, or a Dask
    client or cluster. It needs this release, and its workers must see the recordings at the same paths.
    """
    if jobs is not None and (jobs < 1 or jobs % 1):
        raise InputError(f"jobs is {jobs}; give a whole number from 1, or leave it out to use every core.")
    with ExitStack() as stack:
        client = None if cluster is None else _connect(cluster, stack)
        stack.callback(_pool.reset, _pool.set(_Pool(int(jobs or -1), client)))
        yield


def local_cores() -> int:
    """How many of this machine's cores may be used."""
    from joblib import effective_n_jobs

    return int(effective_n_jobs(_pool.get().jobs))


def map_jobs(
    work: Callable[[Job], Result], jobs: Sequence[Job], *, label: str | None = None, threads: bool = False
) -> list[Result]:
    """Apply `work` to each job, in order. `label` names a progress bar; `threads` suits GIL-free work."""
    with running(work, jobs, label=label, threads=threads) as results:
        return list(results)


@contextmanager
def running(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    *,
    label: str | None = None,
    threads: bool = False,
    long: bool = False,
) -> Iterator[Iterable[Result]]:
    """The results of `map_jobs` as they come. Leaving the block stops the jobs that remain.

    `long` says that the work is worth starting processes for, which is otherwise found by timing a few jobs.
    """
    pool = _pool.get()
    if len(jobs) < 2 or (pool.jobs == 1 and pool.client is None):
        results = (work(job) for job in jobs)
    elif pool.client is not None:
        results = _on_cluster(work, jobs, pool.client)
    elif threads:
        results = on_threads(work, jobs)
    else:
        results = (_on_processes if long else _here_until_long)(work, jobs)
    with closing(results):
        if not (label and len(jobs) > 2 and sys.stderr.isatty()):
            yield results
            return
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
            yield bar.track(results, total=len(jobs), description=label)


def _alone(work: Callable[[Job], Result], job: Job) -> Result:
    """Run one job of a parallel batch, which must not start a batch of its own."""
    with workers(jobs=1):
        return work(job)


def on_threads(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Generator[Result, None, None]:
    """The results of GIL-free work, in order, from this machine's cores even if there is a cluster."""
    # joblib polls for results every 10 ms, which is longer than many fits take.
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(local_cores()) as executor:
        yield from executor.map(partial(_alone, work), jobs)


def _here_until_long(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Generator[Result, None, None]:
    for done, job in enumerate(jobs, 1):
        started = time.perf_counter()
        result = work(job)
        seconds, left = time.perf_counter() - started, len(jobs) - done
        yield result
        # A quick first job was mostly imports, and says little about the others.
        informative = done > 1 or seconds > _WORTH_PROCESSES_SECONDS
        if informative and left > 1 and seconds * left > _WORTH_PROCESSES_SECONDS:
            yield from _on_processes(work, jobs[done:])
            return


def _on_processes(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Generator[Result, None, None]:
    from joblib import Parallel, delayed
    from joblib.externals.loky.process_executor import BrokenProcessPool

    # With no max_nbytes, joblib keeps case material out of temporary files.
    parallel = Parallel(
        local_cores(), backend="loky", return_as="generator", max_nbytes=None, initializer=_ignore_ctrl_c
    )
    results = parallel(delayed(_alone)(work, job) for job in jobs)
    try:
        for result in results:  # noqa: UP028 ("yield from" would close it before the warning is silenced)
            yield result
    except BrokenProcessPool as error:
        raise WorkerError(
            "A worker process was killed, perhaps for lack of memory. Run the command again, "
            "with a smaller --jobs if it happens again; finished measurements are in the cache."
        ) from error
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns of the jobs that this cancels.
            results.close()


def _ignore_ctrl_c() -> None:
    """The terminal signals every worker too. The main process stops them, and is the one to say so."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _on_cluster(
    work: Callable[[Job], Result], jobs: Sequence[Job], client: Any
) -> Generator[Result, None, None]:
    # joblib's Dask backend scatters data to workers, where it is lost with them. Plain tasks are run again.
    import cloudpickle

    with _cluster_errors():
        size = 1 + len(jobs) // (_BATCHES_A_THREAD * max(sum(client.nthreads().values()), 1))
        # As bytes, jobs mean nothing to Dask, which would search them for tasks and print them in its logs.
        batches = [cloudpickle.dumps(list(jobs[start : start + size])) for start in range(0, len(jobs), size)]
        with warnings.catch_warnings(action="ignore"):  # It advises scattering.
            packed = client.submit(bytes, cloudpickle.dumps(work), pure=False)
            futures = client.map(_run_batch, batches, work=packed, version=__version__, pure=False)
    try:
        for future in futures:
            with _cluster_errors():
                outcome = _await(future, client)
            future.release()
            if isinstance(outcome, FormantstatError):
                raise outcome
            yield from outcome
    finally:
        for future in (*futures, packed):
            future.release()


def _run_batch(jobs: bytes, work: bytes, version: str) -> list[Any] | FormantstatError:
    import cloudpickle

    if version != __version__:
        return WorkerError(
            f"A worker has formantstat {__version__} and this machine has {version}, so their results could "
            "differ. Install the same release on both."
        )
    try:
        return list(map(partial(_alone, cloudpickle.loads(work)), cloudpickle.loads(jobs)))
    except FormantstatError as error:
        # Raised, its message would put the names of case files in the cluster's logs.
        return error


def _await(future: Any, client: Any) -> Any:
    """Dask waits for ever on a cluster that has no workers."""
    staffed = time.monotonic()
    while True:
        try:
            return future.result(timeout=1)
        except TimeoutError:
            if future.status == "error":
                raise
        if client.nthreads():
            staffed = time.monotonic()
        elif time.monotonic() - staffed > _WORKERLESS_SECONDS:
            raise WorkerError(
                f"The cluster has had no workers for {_WORKERLESS_SECONDS} s. Start some, and try again."
            )


@contextmanager
def _cluster_errors() -> Iterator[None]:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    try:
        yield
    except KilledWorker as error:
        raise WorkerError(
            "One job killed each worker that tried it, perhaps for lack of memory. Give them more."
        ) from error
    except (CancelledError, OSError, ImportError) as error:
        cause = str(error).partition("\n")[0]
        raise WorkerError(
            f"The cluster could not finish the work ({cause}). Check that its scheduler is running and that "
            "it and its workers have formantstat; finished measurements are in the cache."
        ) from error


def _connect(cluster: Any, stack: ExitStack) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('A cluster needs Dask. In the project folder, run: pip install ".[dask]"') from error
    if isinstance(cluster, Client):
        return cluster
    try:
        return stack.enter_context(Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False))
    except (OSError, ValueError, TypeError) as error:
        raise WorkerError(f"No Dask scheduler answers at {cluster}. Check the address and port.") from error
