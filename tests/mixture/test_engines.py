"""Finding R, doing without it, and the live engines against each other."""

import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

import formantstat as fs
from formantstat.mixture.engines import probe

START = """
import sys
import numpy as np
import formantstat as fs
x = np.random.default_rng(1).normal(size=(60, 2))
"""
WITHOUT_MCLUST = """
print(fs.mclust(x, 2, "VVV").engine, "rpy2.rinterface" in sys.modules)
try:
    fs.mclust(x, 2, "VVV", engine="mclust")
except fs.errors.EngineError as error:
    print(error)
"""


def run(code, **variables):
    child = subprocess.run(
        [sys.executable, "-c", START + code], env=os.environ | variables, capture_output=True, text=True
    )
    assert child.returncode == 0, child.stderr
    return child


def assert_falls_back(child, cause):
    assert child.stdout.startswith("native False\nThe mclust engine cannot run")
    assert "Using the native engine" in child.stderr
    assert cause in child.stdout
    assert cause in child.stderr


def test_without_rpy2():
    assert_falls_back(run("sys.modules['rpy2'] = None" + WITHOUT_MCLUST), "rpy2 is not installed")


def test_inside_reticulate_rpy2_is_left_alone():
    assert_falls_back(run("sys.modules['rpycall'] = sys" + WITHOUT_MCLUST), "running inside R")


@pytest.mark.r
def test_a_wrong_r_home(tmp_path):
    assert_falls_back(run(WITHOUT_MCLUST, R_HOME=str(tmp_path)), f"R_HOME is {tmp_path}")


@pytest.mark.r
def test_an_r_home_that_only_looks_right(tmp_path):
    (tmp_path / "library" / "base").mkdir(parents=True)
    assert_falls_back(run(WITHOUT_MCLUST, R_HOME=str(tmp_path)), "rpy2 could not start R")


@pytest.mark.r
@pytest.mark.skipif(sys.platform == "win32", reason="rpy2 finds R in the registry")
def test_without_r(tmp_path):
    code = f"sys.executable = {str(tmp_path / 'python')!r}" + WITHOUT_MCLUST
    assert_falls_back(run(code, R_HOME="", PATH=str(tmp_path)), "R is neither beside this Python nor on PATH")


@pytest.mark.r
def test_a_later_process_does_not_probe_again():
    assert probe.probe_r().ok
    code = "import subprocess\nsubprocess.Popen = None\n"
    code += "from formantstat.mixture.engines.probe import probe_r\nprint(probe_r().ok)"
    assert run(code).stdout == "True\n"


@pytest.mark.r
def test_r_starts_and_runs_in_threads():
    code = """
from concurrent.futures import ThreadPoolExecutor
def gap(G):
    return np.ptp([fs.mclust(x, G, "EEE", engine=name).loglik for name in ("mclust", "native")])
with ThreadPoolExecutor(3) as pool:
    print(max(pool.map(gap, [1, 2, 3, 4] * 2)), gap(2))
"""
    assert max(map(float, run(code).stdout.split())) < 1e-8


@pytest.mark.r
@pytest.mark.parametrize("seed", range(12))
def test_engines_agree_on_random_data(seed):
    random = np.random.default_rng(seed)
    d = 1 + seed % 4
    x = random.normal(size=(150, d)) @ random.normal(size=(d, d)) + 4 * random.integers(3, size=(150, 1))
    options = {"prior": seed % 3 == 1, "subset": 100 if seed % 3 == 2 else None, "seed": seed}
    native, mclust = (fs.mclust(x, range(1, 4), engine=engine, **options) for engine in ("native", "mclust"))
    assert (native.model_name, native.G) == (mclust.model_name, mclust.G)
    assert_allclose(native.bic_table.values, mclust.bic_table.values, rtol=1e-6)
    assert_allclose(native.predict().log_density, mclust.predict().log_density, atol=1e-6)


@pytest.mark.r
@pytest.mark.parametrize(
    "options",
    [
        {"prior": fs.Prior(shrinkage=0.5, mean=[5, 3, 4, 1], scale=np.diag([0.3, 0.2, 0.4, 0.1]))},
        {"control": fs.Control(equal_pro=True)},
        {"control": fs.Control(equal_pro=True), "subset": 60},
        {"control": fs.Control(tol=1e-9), "start": "VARS"},
    ],
)
def test_engines_agree_under_other_options(options, iris):
    native, mclust = (fs.mclust(iris, 3, "VVV", **options, engine=name) for name in ("native", "mclust"))
    assert_allclose(native.loglik, mclust.loglik, rtol=1e-8)
    assert_allclose(native.pro, mclust.pro, rtol=1e-8)
    assert_allclose(native.sigma, mclust.sigma, rtol=1e-8)
