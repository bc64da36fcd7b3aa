"""Options, results and refusals."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import formantstat as fs
from formantstat.errors import FitError, InputError
from formantstat.mixture.diagnostics import NarrowComponentWarning
from formantstat.mixture.models import MULTIVARIATE


@pytest.mark.parametrize("model", MULTIVARIATE)
def test_each_model_shares_what_its_name_says(model, iris, species):
    sigma = fs.me(iris, model, species, engine="native").mixture.sigma
    volume = np.linalg.det(sigma) ** (1 / 4)
    shape = np.sort(np.linalg.eigvalsh(sigma)) / volume[:, None]
    assert np.allclose(volume, volume[0]) == (model[0] == "E")
    assert np.allclose(shape, shape[0]) == (model[1] != "V")
    assert np.allclose(sigma[0] @ sigma[1], sigma[1] @ sigma[0]) == (model[2] != "V")


def test_starts_that_say_the_same_give_the_same_fit(iris, engine):
    tree = fs.hc(iris, use="SVD", engine=engine)
    fits = [fs.mclust(iris, 3, "VVV", start=start, engine=engine) for start in ("SVD", tree, tree.cut(3))]
    assert_allclose([fit.loglik for fit in fits], fits[0].loglik, rtol=1e-12)


def test_the_recorded_subset_repeats_a_fit(formants):
    first, other = (fs.mclust(formants, 4, "VVV", engine="native", seed=seed) for seed in (3, 4))
    again = fs.mclust(formants, 4, "VVV", subset=first.subset, engine="native")
    assert again.loglik == first.loglik != other.loglik


def test_threads_and_memory_layout_change_nothing(formants):
    x = formants.to_numpy()
    options = {"G": [2, 3], "model_names": ["VVV", "VEV"], "engine": "native"}
    with fs.workers(jobs=1):
        alone = fs.mclust_bic(np.ascontiguousarray(x), **options)
    assert_array_equal(fs.mclust_bic(np.asfortranarray(x), **options).values, alone.values)


def test_a_failed_cell_says_why(faithful, engine):
    table = fs.mclust_bic(faithful[:8], [1, 6], "VVV", engine=engine)
    assert table.failures.to_numpy().tolist() == [["VVV", 6, "a covariance became singular"]]
    assert "NA where a covariance became singular: VVV,6" in table.summary()
    with pytest.raises(FitError, match="singular.*prior=True"):
        fs.mclust(faithful[:8], 6, "VVV", engine=engine)


def test_an_iteration_limit_is_reported(iris, engine):
    fit = fs.mclust(iris, 3, "VVV", control=fs.Control(itmax=2), engine=engine)
    assert "Not converged" in fit.summary()


def test_a_narrow_component_is_flagged():
    random = np.random.default_rng(1)
    x = np.vstack([random.normal(size=(200, 2)), 8 + 1e-4 * random.normal(size=(20, 2))])
    with pytest.warns(NarrowComponentWarning, match="components: 2"):
        fs.mclust(x, 2, "VVV", engine="native")


def test_summary_and_tables(faithful, engine):
    fit = fs.mclust(faithful.set_axis(faithful.index + 100), 3, "EEE", engine=engine)
    summary = " ".join(fit.summary(parameters=True).split())
    assert "Mclust EEE (ellipsoidal, equal volume, shape and orientation) model with 3 components" in summary
    assert "-1126.326 272 11 -2314.316 -2357.824" in summary
    assert summary.endswith(f"Engine: {engine}")
    assert fit.to_frame().loc[100, "classification"] == fit.classification[0]
    assert len(fit.parameters()) == 3 * (1 + 2 + 3)
    assert fit.components()["rows"].tolist() == [40, 97, 135]


def test_one_component_has_mclusts_name(iris, engine):
    fit = fs.mclust(iris, 1, "VVV", engine=engine)
    assert fit.model_name == "XXX"
    assert_allclose(fit.sigma[0], iris.cov(ddof=0))


def test_new_columns_are_matched_by_name(iris):
    fit = fs.mclust(iris, 2, "VVV", engine="native")
    assert_array_equal(fit.predict(iris.iloc[:, ::-1].assign(note="x")).z, fit.predict().z)
    with pytest.raises(InputError, match="Sepal.Length"):
        fit.predict(iris.iloc[:, 1:])


def test_labels_stay_text_in_a_notebook(iris, species):
    fit = fs.mclust_da(iris, "<b>" + species, model_type="EDDA", engine="native")
    assert "&lt;b&gt;setosa" in fit._repr_html_()


def test_quantile_inverts_cdf(dataset):
    density = fs.density_mclust(dataset("acidity"), engine="native")
    assert_allclose(density.cdf(density.quantile([0.001, 0.5, 0.9])), [0.001, 0.5, 0.9])


def test_given_folds_are_left_out_whole(iris, species):
    folds = np.arange(150) % 3
    result = fs.mclust_da(iris, species, 1, "VVV", engine="native").cross_validate(folds)
    refit = fs.mclust_da(iris[folds > 0], species[folds > 0], 1, "VVV", engine="native")
    assert_allclose(result.z[folds == 0], refit.predict(iris[folds == 0], prop=[1, 1, 1]).z)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.mask(data > 7.8), "1 of 150 rows hold missing"),
        (lambda data: data.assign(constant=1.0), "one value only: constant"),
        (lambda data: data.assign(name="a"), "not numeric: name"),
        (lambda data: data[:0], "at least one row"),
        (lambda data: pd.concat([data, data], axis=1), "same name"),
    ],
)
def test_what_mclust_would_drop_is_refused(change, message, iris):
    with pytest.raises(InputError, match=message):
        fs.mclust(change(iris), engine="native")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"G": 0}, "whole number"),
        ({"G": 2.5}, "whole number"),
        ({"G": 151}, "150 rows"),
        ({"model_names": "V"}, "V is not among them"),
        ({"model_names": "VEE", "prior": True}, "VEE with a prior"),
        ({"model_names": "VVI", "control": fs.Control(equal_pro=True)}, "VVI with equal_pro"),
        ({"prior": fs.Prior(mean=[0])}, "4 finite numbers"),
        ({"start": "random"}, "start must be one of"),
        ({"start": [1, 2]}, "one label for each"),
        ({"subset": [0, 0, 1]}, "distinct row positions"),
        ({"engine": "R"}, "no engine"),
    ],
)
def test_bad_options_are_refused(options, message, iris):
    with pytest.raises(InputError, match=message):
        fs.mclust(iris, **{"engine": "native"} | options)


def test_the_lower_steps_keep_weights_equal_if_asked(iris, species, engine):
    arguments, options = (iris[:130], "VVV", species[:130]), {"control": fs.Control(equal_pro=True)}
    assert_allclose(fs.mstep(*arguments, **options, engine=engine).pro, 1 / 3)
    assert_allclose(fs.me(*arguments, **options, engine=engine).mixture.pro, 1 / 3)
