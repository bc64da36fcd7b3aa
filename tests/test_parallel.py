import os
import resource
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster

import formantstat as fs
from formantstat import parallel
from formantstat.acoustics import measuring
from formantstat.acoustics.cache import cache_files
from formantstat.acoustics.synthesis import synthesise_speech
from formantstat.cli import main
from formantstat.errors import InputError, WorkerError
from formantstat.io.audio import write_wav
from formantstat.io.output import sweeping_drafts, write_whole
from formantstat.mixture import scoring
from formantstat.parallel import map_jobs, running

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FORMANTSTAT_CACHE", str(tmp_path / "cache"))
    return tmp_path


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    paths = [tmp_path_factory.mktemp("audio") / f"{speaker}.wav" for speaker in range(6)]
    for speaker, path in enumerate(paths):
        write_wav(path, synthesise_speech(speaker, seconds=4), 8000)
    return [str(path) for path in paths]


@pytest.fixture(scope="module")
def client():
    with LocalCluster(n_workers=2, **LOOPBACK) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def on_processes(work, jobs):
    with fs.workers(jobs=2), running(work, jobs, long=True) as results:
        return list(results)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_results_keep_their_order_and_jobs_start_no_workers_of_their_own():
    def work(job):
        return job, os.getpid(), parallel.local_cores()

    with fs.workers(jobs=2):
        on_threads = map_jobs(work, range(9), threads=True)
    for results, here in ((on_threads, True), (on_processes(work, range(9)), False)):
        assert [(job, pid == os.getpid(), cores) for job, pid, cores in results] == [
            (job, here, 1) for job in range(9)
        ]


def test_only_long_work_leaves_this_process(monkeypatch):
    with fs.workers(jobs=2):
        assert set(map_jobs(lambda _: os.getpid(), range(5))) == {os.getpid()}
        monkeypatch.setattr(parallel, "_WORTH_PROCESSES_SECONDS", 0)
        assert map_jobs(lambda job: (job, os.getpid()), range(5))[4] != (4, os.getpid())


def test_processes_measure_the_same_frames(recordings, monkeypatch):
    alone = fs.measure(recordings, cache=False)
    monkeypatch.setattr(measuring, "_is_long", lambda files: True)
    with fs.workers(jobs=2):
        pd.testing.assert_frame_equal(fs.measure(recordings), alone, check_exact=True)
    assert len(cache_files()) == len(recordings)


def test_a_worker_killed_while_writing_is_an_error_and_leaves_nothing(folder):
    def write(path):
        with write_whole(path) as draft:
            draft.write_text("half")
            os.kill(os.getpid(), signal.SIGKILL)

    paths = [folder / "a.wav", folder / "b.wav"]
    with pytest.raises(WorkerError, match="killed"), sweeping_drafts(paths):
        on_processes(write, paths)
    assert not list(folder.iterdir())
    assert on_processes(abs, [-1, -2]) == [1, 2]


def test_a_progress_bar_shows_on_a_terminal_only(capsys, monkeypatch):
    map_jobs(abs, range(3), label="Counting")
    assert not capsys.readouterr().err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    map_jobs(abs, range(3), label="Counting")
    shown = capsys.readouterr()
    assert "Counting" in shown.err and "3/3" in shown.err and not shown.out


def test_ctrl_c_stops_every_process_and_keeps_what_was_measured(folder, recordings):
    rows = [f"{recordings[0]},{number / 4000}" for number in range(4000)]
    Path("list.csv").write_text("\n".join(["path,start", *rows]))
    command = [sys.executable, "-m", "formantstat", "measure", "list.csv", "--out", "out.csv", "--jobs", "2"]
    # A shell's background job ignores Ctrl-C, and its children would inherit that.
    heeding = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), "start_new_session": True}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **heeding) as process:
        wait_for(lambda: len(cache_files()) > 2)
        children = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)
        # The pipe closes only when the workers have gone too.
        _, message = process.communicate(timeout=60)
    assert len(children) >= 2 and (process.returncode, message) == (130, "Interrupted.\n")
    assert sorted(path.name for path in folder.iterdir()) == ["cache", "list.csv"]
    assert cache_files() and not list(folder.glob("cache/.*"))


def test_a_full_disk_leaves_the_earlier_result(folder, recordings, capsys):
    Path("out.csv").write_text("earlier")
    fs.measure(recordings[0], cache=False)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4000, limits[1]))
    try:
        status = main(["measure", recordings[0], "--out", "out.csv", "--overwrite"])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    note, error = capsys.readouterr().err.splitlines()
    assert status == 1 and "cannot be cached" in note and "out.csv was not written" in error
    assert [path.read_text() for path in folder.rglob("*") if path.is_file()] == ["earlier"]


def test_a_file_that_a_worker_sees_differently_stops_the_run(recordings, monkeypatch):
    digests = iter(["here", "there"])
    monkeypatch.setattr(measuring, "file_sha256", lambda path: next(digests))
    with pytest.raises(WorkerError, match="missing or different"):
        fs.measure(recordings[0], skip_bad=True)


def test_a_cluster_measures_fits_and_scores_as_one_machine_does(client, recordings, monkeypatch):
    monkeypatch.setattr(scoring, "_WORTH_THREADS", 0)
    monkeypatch.setattr("formantstat.mixture.engines.native.engine._WORTH_THREADS", 0)

    def tasks_run():
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    def chain():
        counts = [tasks_run()]
        frames = fs.measure(recordings, cache=False)[["F1", "F2", "F3"]].to_numpy()
        counts.append(tasks_run())
        fit = fs.mclust(frames, G=[2, 3, 4], model_names="VVV", engine="native")
        counts.append(tasks_run())
        scores = scoring.mean_log_densities([fit.mixture], np.array_split(frames, 5))
        return [frames, fit.sigma, scores], np.diff([*counts, tasks_run()])

    expected, _ = chain()
    with fs.workers(cluster=client):
        results, tasks = chain()
    assert tasks.all()
    for result, alone in zip(results, expected, strict=True):
        np.testing.assert_array_equal(result, alone)


def test_the_flag_uses_the_cluster_and_names_bad_recordings(client, recordings, capsys):
    write_wav("silent.wav", np.zeros(8000), 8000)
    command = ["measure", *recordings, "silent.wav", "--skip-bad", "--no-cache", "--out"]
    assert main([*command, "there.csv", "--cluster", client.scheduler.address]) == 0
    assert "silent.wav is silent" in capsys.readouterr().err
    assert main([*command, "here.csv"]) == 0
    assert Path("there.csv").read_bytes() == Path("here.csv").read_bytes()


def test_our_errors_come_back_from_a_cluster_and_another_release_is_refused(client, monkeypatch):
    def refuse(job):
        raise InputError("as raised")

    with fs.workers(cluster=client):
        with pytest.raises(InputError, match="as raised"):
            map_jobs(refuse, [1, 2])
        monkeypatch.setattr(parallel, "__version__", "0.0.1")
        with pytest.raises(WorkerError, match="this machine has 0.0.1"):
            map_jobs(abs, [1, 2])


def test_a_cluster_redoes_the_work_of_a_killed_worker_and_keeps_nothing(client, folder):
    def square(job):
        if job == 7 and not (folder / "killed").exists():
            (folder / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return job**2

    with fs.workers(cluster=client):
        assert map_jobs(square, range(20)) == [job**2 for job in range(20)]
    assert (folder / "killed").exists()
    wait_for(lambda: not client.cluster.scheduler.tasks)


def test_a_cluster_with_no_workers_or_no_scheduler_is_an_error(monkeypatch):
    monkeypatch.setattr(parallel, "_CONNECT_SECONDS", 5)
    with LocalCluster(n_workers=0, **LOOPBACK) as cluster, fs.workers(cluster=cluster.scheduler_address):
        with monkeypatch.context() as patch, pytest.raises(WorkerError, match="no workers"):
            patch.setattr(parallel, "_WORKERLESS_SECONDS", 0)
            map_jobs(abs, [1, 2])
        threading.Timer(0.3, cluster.close).start()
        with pytest.raises(WorkerError, match="could not finish"):
            map_jobs(abs, [1, 2])


@pytest.mark.parametrize("jobs", [0, -1, 1.5])
def test_jobs_is_a_count(jobs):
    with pytest.raises(InputError, match="jobs is"), fs.workers(jobs=jobs):
        pass
