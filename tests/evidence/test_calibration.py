import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

import formantstat as fs
from formantstat.errors import FitError, FormantstatWarning, InputError, LeakageError
from formantstat.evidence.curves import CALIBRATORS
from formantstat.evidence.logistic import KAPPA, fit_logistic

each_calibrator = pytest.mark.parametrize("calibrator", CALIBRATORS)


def normal_scores(count, separation, seed=0):
    same = np.repeat([True, False], count)
    return np.random.default_rng(seed).normal(separation * same), same


@each_calibrator
def test_the_true_lr_is_recovered(calibrator):
    grid = np.linspace(-0.5, 2.5, 13)
    calibration = fs.calibrate(*normal_scores([8_000, 20_000], 2), calibrator=calibrator)
    assert calibration.log10_lr(grid) == pytest.approx(2 * (grid - 1) / np.log(10), abs=0.08)


def test_pav_recovers_the_true_lr():
    scores, same = normal_scores([8_000, 20_000], 2)
    errors = (fs.pav_log10_lrs(scores, same) - 2 * (scores - 1) / np.log(10))[np.abs(scores - 1) < 1.5]
    assert np.abs(errors).mean() < 0.05


@pytest.mark.parametrize("calibrator", ["bigaussian", "kde"])
def test_curved_calibrators_recover_it_from_warped_scores(calibrator):
    scores, same = normal_scores([8_000, 20_000], 2)
    grid = np.linspace(0, 2, 9)

    def worst_error(name):
        lrs = fs.calibrate(np.exp(scores / 2), same, calibrator=name).log10_lr(np.exp(grid / 2))
        return np.abs(lrs - 2 * (grid - 1) / np.log(10)).max()

    assert worst_error(calibrator) < 0.09 < worst_error("logistic")


def test_fusion_recovers_the_true_weights():
    first, same = normal_scores([8_000, 20_000], 2)
    second, _ = normal_scores([8_000, 20_000], 1, seed=1)
    calibration = fs.calibrate(np.column_stack([first, 100 * second + 7]), same)
    assert calibration.weights * np.log(10) == pytest.approx([2, 0.01], rel=0.05)
    assert calibration.log10_lr([1, 57]) == pytest.approx(0, abs=0.03)


def test_regularisation_equals_adding_every_trial_under_both_labels():
    scores, same = normal_scores([30, 400], 5)
    balance = np.where(same, 1 / 30, 1 / 400)

    def loss(line):
        log_lrs = line[0] + line[1] * scores
        if_same, if_different = np.logaddexp(0, -log_lrs), np.logaddexp(0, log_lrs)
        return balance @ (np.where(same, if_same, if_different) + KAPPA / (2 * 20) * (if_same + if_different))

    expected = minimize(loss, [0, 0], method="Nelder-Mead", tol=1e-10).x
    assert fit_logistic(scores[:, None], same, 20) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("separation", [4, 6])
def test_nearly_separable_scores_are_well_calibrated_on_new_trials(separation):
    losses, overstated = [], []
    for seed in range(10):
        calibration = fs.calibrate(*normal_scores([50, 2_000], separation, seed))
        scores, same = normal_scores([2_000, 2_000], separation, 100 + seed)
        lrs = calibration.log10_lr(scores)
        losses.append(fs.cllr_cal(lrs, same))
        overstated.append(fs.cllr(0.8 * lrs, same) < fs.cllr(lrs, same))
    assert max(losses) < 0.08
    assert not any(overstated)


@each_calibrator
@settings(max_examples=12)
@given(st.integers(0, 999), st.sampled_from([1.5, 4, 40]), st.sampled_from([0, 9]))
def test_calibrations_are_finite_monotone_and_bounded(calibrator, seed, separation, decimals):
    scores, same = normal_scores([40, 200], separation, seed)
    scores = scores.round(decimals)
    scores.flags.writeable = False
    calibration = fs.calibrate(scores, same, calibrator=calibrator)
    grid = np.concatenate([[-1e12], np.linspace(-10, 50, 500), [1e12]])
    assert (np.diff(calibration.unbounded(grid)) >= 0).all()
    assert tuple(calibration.log10_lr(grid)[[0, -1]]) == pytest.approx(calibration.bounds, abs=0.5)
    assert -np.log10(41) <= calibration.bounds[0] < 0 < calibration.bounds[1] <= np.log10(201)


@each_calibrator
def test_saving_keeps_the_calibration(calibrator, simulate, tmp_path):
    calibration = fs.calibrate(simulate(), calibrator=calibrator)
    calibration.save(tmp_path / "saved.fstat")
    grid = np.linspace(-5, 8, 30)
    assert (fs.Calibration.load(tmp_path / "saved.fstat").log10_lr(grid) == calibration.log10_lr(grid)).all()


def test_applying_a_saved_calibration_needs_numpy_alone(simulate, tmp_path):
    fs.calibrate(simulate(), calibrator="kde").save(tmp_path / "saved.fstat")
    code = (
        "import sys, formantstat as fs; fs.Calibration.load(sys.argv[1]).log10_lr([1.0]);"
        "print({'scipy', 'statsmodels', 'numba', 'pandas'} & set(sys.modules))"
    )
    run = subprocess.run(
        [sys.executable, "-c", code, tmp_path / "saved.fstat"], capture_output=True, text=True
    )
    assert run.stdout.strip() == "set()"


def test_applying_to_a_table_is_guarded(simulate):
    calibration = fs.calibrate(simulate())
    with pytest.raises(LeakageError, match="12 of these speakers"):
        calibration.apply(simulate())
    with pytest.warns(FormantstatWarning, match="beyond all those"):
        calibration.apply(simulate(prefix="new").assign(score=1000))
    with pytest.warns(FormantstatWarning, match="negate"):
        backwards = fs.calibrate(simulate(separation=-3))
    with pytest.raises(FitError):
        backwards.apply(simulate(prefix="new"))


@pytest.mark.parametrize(("name", "message"), [("pav", "evaluation only"), ("magic", "Choose one of")])
def test_other_calibrators_are_refused(name, message, simulate):
    with pytest.raises(InputError, match=message):
        fs.calibrate(simulate(), calibrator=name)
