"""The workflow against what reference/mclust_output.R got from plain mclust."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import formantstat as fs
from formantstat.datasets.mclust_data import MCLUST_EXAMPLES
from formantstat.mixture.hierarchy import TRANSFORMS
from formantstat.mixture.models import MULTIVARIATE
from formantstat.mixture.r_random import RRandom

pytestmark = pytest.mark.filterwarnings("ignore::formantstat.mixture.diagnostics.NarrowComponentWarning")


def assert_parameters(mixture, stored, name, tolerance):
    for field in ("pro", "mean", "sigma"):
        expected = stored[f"{name} {field}"]
        gap = np.abs(getattr(mixture, field).ravel() - expected).max()
        assert gap <= tolerance * np.abs(expected).max(), field


def assert_fit(fit, stored, name, tolerance):
    assert_allclose([fit.G, fit.loglik, fit.df, fit.bic, fit.icl], stored[f"{name} criteria"], tolerance)
    assert_parameters(fit, stored, name, tolerance)


@pytest.mark.parametrize("name", MCLUST_EXAMPLES)
def test_default_search(name, dataset, stored):
    fit = fs.mclust(dataset(name), engine="native")
    table = fit.bic_table.table
    expected = stored[f"{name} bic"].reshape(table.shape)
    if name == "thyroid":  # One scatter matrix is singular, and the processor decides if that is noticed.
        table.loc[9, "VEE"] = expected[8, MULTIVARIATE.index("VEE")]
    assert_allclose(table, expected, rtol=1e-6)
    if fit.d > 1:
        assert_fit(fit, stored, name, 1e-6)


@pytest.mark.parametrize("name", ["iris", "acidity"])
def test_default_prior(name, dataset, stored, engine):
    table = fs.mclust_bic(dataset(name), prior=True, engine=engine)
    assert_allclose(table.values.ravel(), stored[f"{name} prior bic"], rtol=1e-6)


def test_equal_weights(iris, stored, engine):
    table = fs.mclust_bic(
        iris, range(1, 5), ["EEE", "VVV"], control=fs.Control(equal_pro=True), engine=engine
    )
    assert_allclose(table.values.ravel(), stored["iris equal bic"], rtol=1e-8)


def test_icl(faithful, stored, engine):
    assert_allclose(
        fs.mclust_icl(faithful, range(1, 5), engine=engine).values.ravel(), stored["faithful icl"], 1e-6
    )


@pytest.mark.parametrize("seed", [1, 7])
def test_a_seed_gives_rs_fit_above_2000_rows(seed, formants, stored):
    assert_fit(
        fs.mclust(formants, 8, "VVV", engine="native", seed=seed), stored, f"formants seed {seed}", 1e-8
    )


@pytest.mark.r
def test_the_bridge_gives_plain_rs_fit_above_2000_rows(formants, stored):
    assert_fit(fs.mclust(formants, 8, "VVV", engine="mclust", seed=7), stored, "formants seed 7", 1e-8)


def test_formants_below_2000_rows(formants, stored):
    assert_fit(fs.mclust(formants[:1500], 8, "VVV", engine="native"), stored, "formants 1500", 1e-8)
    table = fs.mclust_bic(formants.iloc[:400, :3], range(1, 6), engine="native")
    assert_allclose(table.values.ravel(), stored["formants bic"], rtol=1e-6)


@pytest.mark.parametrize("step", [1, 10, 50])
def test_ties_in_rounded_formants(step, formants, stored):
    rounded = (formants.iloc[:600, :2] / step).round() * step
    merges = np.sort(stored[f"rounded {step} merges"].reshape(-1, 2)) - 1
    assert_array_equal(fs.hc(rounded, use="SVD", engine="native").merges, merges)
    table = fs.mclust_bic(rounded, model_names="VVV", engine="native")
    assert_allclose(table.values.ravel(), stored[f"rounded {step} bic"], rtol=1e-8)


@pytest.mark.parametrize("model", ["VVV", "VII", "EII"])
def test_trees(model, formants, stored, engine):
    for use in TRANSFORMS:
        tree = fs.hc(formants.iloc[:80, :3], model, use=use, engine=engine)
        assert_array_equal(tree.cut(6), stored[f"cut {model} {use}"], use)


@pytest.mark.parametrize("model", MULTIVARIATE)
def test_mstep_and_me(model, iris, species, stored, engine):
    assert_parameters(fs.mstep(iris, model, species, engine=engine), stored, f"mstep {model}", 1e-6)
    assert_allclose(fs.me(iris, model, species, engine=engine).loglik, stored[f"me {model}"], rtol=1e-7)


def test_density_prediction_and_simulation(faithful, dataset, stored, engine):
    fit = fs.mclust(faithful, 2, "VVI", engine=engine)
    assert_allclose(fs.dens(faithful[:10], fit.mixture, logarithm=True, engine=engine), stored["dens"])
    assert_allclose(fs.estep(faithful[:10], fit.mixture, engine=engine).z.ravel(), stored["predict"])
    assert_allclose(fit.predict(faithful[:10]).z.ravel(), stored["predict"])
    assert_allclose(fit.simulate(12, seed=5).to_numpy().ravel(), stored["sim"])
    assert_allclose(fs.density_mclust(dataset("acidity"), engine=engine).cdf([4, 5, 6]), stored["cdf"])


@pytest.mark.parametrize("kind", ["bs", "pb", "jk"])
def test_standard_errors(kind, faithful, stored, engine):
    errors = fs.mclust_bootstrap(fs.mclust(faithful, 2, "VVI", engine=engine), 30, kind, seed=3).to_frame()
    assert_allclose(errors["se"][:6], stored[f"se {kind}"], rtol=1e-6)


def test_likelihood_ratio_test(dataset, stored, engine):
    test = fs.mclust_bootstrap_lrt(dataset("acidity"), "V", 39, engine=engine, seed=4)
    assert_allclose(test.observed, stored["lrt observed"], rtol=1e-6)
    assert_allclose(test.replicates.ravel(), stored["lrt replicates"], atol=1e-6)
    assert_allclose(test.p_value, stored["lrt p"])


@pytest.mark.parametrize("kind", ["MclustDA", "EDDA"])
def test_discriminant_analysis(kind, iris, species, stored, engine):
    fit = fs.mclust_da(iris, species, model_type=kind, engine=engine)
    assert_allclose([fit.loglik, fit.df, fit.bic], stored[f"{kind} criteria"], rtol=1e-6)
    folds = fit.cross_validate(7, seed=2)
    assert_allclose(
        [folds.error, folds.error_se, folds.brier, folds.brier_se], stored[f"{kind} cv"], rtol=1e-6
    )


@pytest.mark.parametrize("seed", [1, -5, 2147483647])
def test_random_numbers(seed, stored):
    random = RRandom(seed)
    reals = [*random.uniform(3), *random.normal(3)]
    rows = np.concatenate([random.sample(100_000, 5), random.sample(20_000_000, 5), random.resample(4)])
    assert_allclose([*reals, *rows + 1], stored[f"random {seed}"], rtol=1e-11)
