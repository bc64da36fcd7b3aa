import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")
os.environ.setdefault("MPLBACKEND", "Agg")
# The tests already fill the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_addoption(parser):
    parser.addoption("--require-r", action="store_true", help="fail, and do not skip, where R does not work")


def pytest_runtest_setup(item):
    if item.get_closest_marker("r"):
        from formantstat.mixture.engines.probe import probe_r

        if not (found := probe_r()).ok:
            (pytest.fail if item.config.getoption("--require-r") else pytest.skip)(f"needs R: {found.cause}")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FORMANTSTAT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    """The folder of synthesised recordings. Tests must not write into it."""
    from formantstat.datasets import write_example

    folder = tmp_path_factory.mktemp("example")
    write_example(folder)
    return folder
