import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from llreval.cllr import cross_entropy
from llreval.quick_eval import scoreslabels_2_eer_cllr_mincllr

import formantstat as fs
from formantstat.errors import InputError
from formantstat.evidence.metrics import bayes_error


@st.composite
def lr_sets(draw):
    """Good, poor, backwards and separated sets of log10 LRs, with many ties or none."""
    random = np.random.default_rng(draw(st.integers(0, 10_000)))
    same = random.permutation(np.repeat([True, False], [draw(st.integers(1, 80)), draw(st.integers(1, 900))]))
    values = random.normal(draw(st.sampled_from([-0.5, 0.3, 1, 2, 5])) * (2 * same - 1))
    # The shift keeps ties off ELUB's grid, where lir's answer depends on rounding error.
    return values.round(draw(st.sampled_from([0, 1, 12]))) + 0.003, same


@given(lr_sets())
def test_metrics_equal_llreval(trials):
    values, same = trials
    expected = scoreslabels_2_eer_cllr_mincllr(values * np.log(10), same.astype(int))
    assert (fs.eer(*trials), fs.cllr(*trials), fs.cllr_min(*trials)) == pytest.approx(expected, abs=1e-7)
    assert fs.cllr_cal(*trials) == pytest.approx(expected[1] - expected[2], abs=1e-9)
    natural = values * np.log(10)
    assert fs.ece(*trials, -1) == pytest.approx(cross_entropy(natural[same], natural[~same], Ptar=1 / 11))


@pytest.mark.skipif(not (3, 12) <= sys.version_info < (3, 15), reason="lir needs Python 3.12 to 3.14")
@given(lr_sets())
def test_metrics_bounds_and_pav_equal_lir(trials):
    from lir.algorithms.bayeserror import elub as lir_elub
    from lir.algorithms.isotonic_regression import IsotonicCalibrator
    from lir.data.models import LLRData
    from lir.metrics import cllr as lir_cllr
    from lir.metrics import cllr_min as lir_cllr_min

    def as_lir(values, same):
        return LLRData(features=values.copy(), hypothesis=same.astype(int))

    assert fs.cllr(*trials) == pytest.approx(lir_cllr(as_lir(*trials)))
    assert fs.cllr_min(*trials) == pytest.approx(lir_cllr_min(as_lir(*trials)), abs=1e-9)
    assert fs.elub(*trials) == pytest.approx(lir_elub(as_lir(*trials)), abs=1e-9)
    assert fs.pav_log10_lrs(*trials) == pytest.approx(IsotonicCalibrator().fit_apply(as_lir(*trials)).llrs)


@pytest.mark.parametrize(("count", "bounds"), [(1, (1, 1)), (3, (0.339, 2.951))])
def test_a_few_perfect_trials_support_little(count, bounds):
    same = np.repeat([True, False], count)
    assert 10 ** np.array(fs.elub(np.where(same, np.inf, -np.inf), same)) == pytest.approx(bounds, abs=1e-3)


@given(lr_sets())
def test_inputs_are_not_altered_and_order_does_not_matter(trials):
    values, same = trials
    values.flags.writeable = same.flags.writeable = False
    for measure in (fs.cllr, fs.cllr_min, fs.eer, fs.ece, fs.elub, fs.misleading_rates, bayes_error):
        assert measure(values, same) == pytest.approx(measure(values[::-1], same[::-1]))


def test_closed_forms():
    same = [True, True, False, False, False]
    assert fs.cllr(np.zeros(5), same) == 1
    assert fs.eer(np.zeros(5), same) == 0.5
    assert fs.cllr([np.inf, np.inf, -np.inf, -1e300, -400], same) == 0
    assert fs.cllr([-1000, np.inf, -np.inf, -np.inf, -np.inf], same) == pytest.approx(1000 * np.log2(10) / 4)
    values = [2, -1, 0, 1.5, -2]
    assert fs.misleading_rates(values, same) == {"same_speaker": 0.5, "different_speaker": 1 / 3}
    assert bayes_error(values, same, [0, -1]) == pytest.approx([(1 / 2 + 1 / 3) / 2, (1 / 2 + 10 / 3) / 11])


def test_cllr_of_a_long_set_equals_the_formula():
    random = np.random.default_rng(0)
    values, same = random.normal(size=100_000), random.random(100_000) < 0.2
    costs = np.log2(1 + 10 ** np.where(same, -values, values))
    assert fs.cllr(values, same) == pytest.approx((costs[same].mean() + costs[~same].mean()) / 2)


@pytest.mark.parametrize(
    ("values", "same", "message"),
    [
        ([1, np.nan], [1, 0], "missing, first in trial 2"),
        ([1, "high"], [1, 0], "must all be numbers"),
        ([1, 2], [1, 1], "no different-speaker"),
        ([1, 2], [1, 2], "True or False"),
        ([1, 2], ["yes", "no"], "True or False"),
        ([1, 2, 3], [1, 0], "one label a trial"),
        ([], [], "There are no"),
    ],
)
def test_bad_input_is_refused(values, same, message):
    with pytest.raises(InputError, match=message):
        fs.cllr(values, same)
