"""mclust's own functions are tried on every model by the R package's tests."""

import subprocess

import numpy as np
import pandas as pd
import pytest

import formantstat as fs
from formantstat.errors import InputError
from formantstat.mixture.density import DensityFit
from formantstat.mixture.engines.probe import probe_r


def run_r(code, folder):
    program = f"{probe_r().r_home}/bin/Rscript"
    subprocess.run([program, "-e", f"suppressMessages(library(mclust)); {code}"], cwd=folder, check=True)


@pytest.mark.parametrize("columns", [["Sepal.Length"], ["Petal.Width", "Sepal.Length", "Sepal.Width"]])
def test_a_file_gives_back_the_whole_fit_without_r(iris, columns, tmp_path):
    options = {"prior": fs.Prior(shrinkage=0.5), "control": fs.Control(tol=1e-6), "subset": 100}
    fit = fs.density_mclust(iris[columns].add_suffix(" é"), [1, 3], engine="native", **options)
    fs.to_r(fit, tmp_path / "fit.rds")
    back = fs.from_r(tmp_path / "fit.rds")
    assert isinstance(back, DensityFit)
    assert str(back.summary(parameters=True)) == fit.summary(parameters=True).replace("native", "mclust")
    assert (back.control, back.prior.shrinkage) == (fit.control, 0.5)
    np.testing.assert_array_equal(back.subset, fit.subset)
    np.testing.assert_array_equal(back.density, fit.density)
    pd.testing.assert_frame_equal(back.to_frame(), fit.to_frame())
    pd.testing.assert_frame_equal(back.bic_table.to_frame(), fit.bic_table.to_frame())


@pytest.mark.parametrize(("keep", "message"), [(0, "is empty"), (1, "damaged"), (500, "damaged")])
def test_a_truncated_file_is_named(faithful, tmp_path, keep, message):
    path = tmp_path / "fit.rds"
    fs.to_r(fs.mclust(faithful, 2, "VVV", engine="native"), path)
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(InputError, match=f"fit.rds.*{message}"):
        fs.from_r(path)


@pytest.mark.r
def test_files_as_r_users_save_them(faithful, tmp_path):
    run_r(
        """fit <- Mclust(faithful, 2:3, verbose = FALSE)
        saveRDS(fit, "gzip.rds"); saveRDS(fit, "xz.rds", compress = "xz")
        saveRDS(fit, "plain.rds", compress = FALSE); saveRDS(fit, "old.rds", version = 2)
        saveRDS(do.call(Mclust, list(faithful, 2:3, verbose = FALSE)), "called.rds")
        write.csv(format(dens(faithful, fit$modelName, fit$parameters), digits = 17), "density.csv")
        saveRDS(NULL, "null.rds"); saveRDS(faithful, "table.rds"); save(fit, file = "fit.RData")
        saveRDS(Mclust(faithful, 2, initialization = list(noise = 1:9), verbose = FALSE), "noise.rds")""",
        tmp_path,
    )
    expected = np.log(pd.read_csv(tmp_path / "density.csv")["x"])
    for name in ("gzip", "xz", "plain", "old", "called"):
        found = fs.from_r(tmp_path / f"{name}.rds").predict(faithful).log_density
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-10)
    refusals = {
        "null.rds": "NULL",
        "table.rds": "not an Mclust",
        "fit.RData": "saveRDS",
        "noise.rds": "noise",
    }
    for name, message in refusals.items():
        with pytest.raises(InputError, match=f"{name} .*{message}"):
            fs.from_r(tmp_path / name)


@pytest.mark.r
def test_live_objects_cross_through_rpy2(iris):
    fit = fs.mclust(iris, 3, "VEV", engine="native")
    model = fs.to_r(fit)
    from rpy2 import robjects

    density = robjects.r("function(m) mclust::dens(m$data, m$modelName, m$parameters, logarithm = TRUE)")
    np.testing.assert_allclose(list(density(model)), fit.predict().log_density, rtol=0, atol=1e-10)
    np.testing.assert_array_equal(fs.from_r(model).sigma, fit.sigma)
