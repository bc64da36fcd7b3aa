"""Densities and moments against scipy and closed forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal

import formantstat as fs
from formantstat.errors import InputError
from formantstat.mixture.scoring import mean_log_densities


def random_mixture(random, G, d, diagonal=False):
    factors = random.normal(size=(G, d, d))
    sigma = factors @ factors.transpose(0, 2, 1) + np.eye(d)
    return fs.Mixture(
        random.dirichlet(np.ones(G)), random.normal(size=(G, d)), sigma * (np.eye(d) if diagonal else 1)
    )


def log_joint(mixture, x):
    parts = zip(mixture.mean, mixture.sigma, strict=True)
    return np.column_stack([multivariate_normal(*part).logpdf(x) for part in parts]) + np.log(mixture.pro)


@given(st.integers(1, 100), st.integers(1, 5), st.integers(1, 9), st.booleans(), st.sampled_from([1, 1000]))
def test_density_and_statistics_equal_scipys(n, G, d, diagonal, reach):
    random = np.random.default_rng([n, G, d])
    mixture, x = random_mixture(random, G, d, diagonal), reach * random.normal(size=(n, d))
    joint = log_joint(mixture, x)
    z = softmax(joint, axis=1)
    assert_allclose(mixture.log_density(x), logsumexp(joint, axis=1), rtol=1e-11)
    assert_allclose(mixture.responsibilities(x), z, atol=1e-9)
    sums = z.sum(axis=0), z.T @ x, np.einsum("nk,ni,nj->kij", z, x, x)
    for found, expected in zip(mixture.statistics(x), sums, strict=True):
        assert_allclose(found, expected, atol=1e-9 * np.abs(expected).max())


def test_a_component_of_no_weight_adds_nothing():
    x = np.linspace(-3, 3, 7)
    mixture = fs.Mixture([0, 1], [[5], [0]], np.ones((2, 1, 1)))
    assert_allclose(mixture.log_density(x), multivariate_normal(0, 1).logpdf(x))


def test_scoring_many_equals_scoring_each():
    random = np.random.default_rng(1)
    mixtures = [random_mixture(random, G, 3) for G in (1, 4, 2)]
    datasets = [random.normal(size=(n, 3)) for n in (1, 32, 33, 200)]
    expected = [[logsumexp(log_joint(each, x), axis=1).mean() for x in datasets] for each in mixtures]
    assert_allclose(mean_log_densities(mixtures, datasets), expected, rtol=1e-12)


def test_state_gives_the_same_densities():
    random = np.random.default_rng(2)
    mixture, x = random_mixture(random, 3, 4), random.normal(size=(50, 4))
    assert_array_equal(fs.Mixture.from_state(mixture.state()).log_density(x), mixture.log_density(x))


def test_simulation_has_the_mixtures_moments():
    mixture = random_mixture(np.random.default_rng(3), 2, 3)
    for group, rows in fs.sim(mixture, 200_000).groupby("group"):
        x = rows.drop(columns="group")
        assert len(x) / 200_000 == pytest.approx(mixture.pro[group - 1], abs=0.005)
        assert_allclose(x.mean(), mixture.mean[group - 1], atol=0.1)
        assert_allclose(x.cov(), mixture.sigma[group - 1], atol=0.03 * mixture.sigma.max())


@pytest.mark.parametrize(
    ("pro", "mean", "sigma", "message"),
    [
        ([0.5], [[0]], [[[1]]], "sum to 1"),
        ([1], [[np.nan]], [[[1]]], "finite"),
        ([1], [[0, 0]], [[[1]]], "needs pro"),
        ([1], [[0]], [[[-1]]], "positive definite"),
    ],
)
def test_impossible_parameters_are_refused(pro, mean, sigma, message):
    with pytest.raises(InputError, match=message):
        fs.Mixture(pro, mean, sigma).log_density([0.0])
