import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from llreval.quick_eval import scoreslabels_2_eer_cllr_mincllr

import formantstat as fs
from formantstat.errors import FormantstatWarning, InputError, LeakageError
from formantstat.evidence import leave_out, resampling
from formantstat.evidence.curves import CALIBRATORS
from formantstat.evidence.logistic import fit_logistic
from formantstat.evidence.trials import Pairs

LRS = ["log10_lr_unbounded", "log10_lr"]
SPEAKERS = ["known_speaker", "questioned_speaker"]
each_calibrator = pytest.mark.parametrize("calibrator", CALIBRATORS)


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr("formantstat.evidence.evaluation.replicates_for", lambda trials: 50)


def lrs_of(trials, **options):
    return fs.cross_validate(trials, **options).trials[LRS].to_numpy()


def refitted(trials, columns, rows, held_out):
    """The LRs of `rows` from statsmodels and plain ELUB, on the trials without the speakers `held_out`."""
    rest = trials[~trials[SPEAKERS].isin(held_out).any(axis=1)]
    same = rest["same_speaker"].to_numpy()
    fit = fit_logistic(rest[columns].to_numpy(), same, rest["known_speaker"][same].nunique()) / np.log(10)
    unbounded = fit[0] + rows[columns].to_numpy() @ fit[1:]
    bounds = fs.elub(fit[0] + rest[columns].to_numpy() @ fit[1:], same)
    return np.column_stack([unbounded, np.clip(unbounded, *bounds)])


@pytest.mark.filterwarnings("ignore::formantstat.errors.FormantstatWarning")
@pytest.mark.parametrize("separation", [0.1, 3, 50])
@pytest.mark.parametrize("columns", [["score"], ["score", "noise", "other"]])
def test_each_trial_equals_a_refit_without_its_speakers(simulate, separation, columns):
    trials = simulate(8, separation=separation).assign(
        noise=simulate(8, separation=0, seed=1)["score"], other=simulate(8, separation=1, seed=2)["score"]
    )
    result = fs.cross_validate(trials, columns=columns).trials
    for pair, rows in result.groupby(SPEAKERS):
        assert rows[LRS].to_numpy() == pytest.approx(refitted(trials, columns, rows, pair), abs=1e-7)


@each_calibrator
@pytest.mark.parametrize("change", [lambda scores: 5 - scores, lambda scores: scores * 1e5])
@pytest.mark.filterwarnings("ignore::formantstat.errors.FormantstatWarning")
def test_a_speakers_other_trials_do_not_change_a_trials_lr(simulate, calibrator, change):
    trials = simulate()
    watched = (trials["known_speaker"] == "s2") & trials["questioned_speaker"].isin(["s2", "s5"])
    others = trials[SPEAKERS].eq("s2").any(axis=1) & ~watched
    before = lrs_of(trials, calibrator=calibrator)
    after = lrs_of(trials.assign(score=trials["score"].mask(others, change)), calibrator=calibrator)
    assert after[watched] == pytest.approx(before[watched], abs=1e-6)
    assert np.abs(after - before)[~watched & ~others].max() > 0.05


@each_calibrator
@settings(max_examples=6)
@given(st.integers(0, 999), st.sampled_from([1e-200, 1e-6, 3, 1e9]), st.floats(-1e4, 1e4))
def test_scale_and_offset_change_nothing(simulate, calibrator, seed, scale, offset):
    trials = simulate(9, seed=seed)
    moved = trials.assign(score=(trials["score"] + offset) * scale)
    assert lrs_of(moved, calibrator=calibrator) == pytest.approx(
        lrs_of(trials, calibrator=calibrator), abs=1e-6
    )


@pytest.mark.parametrize("grouped", [False, True])
@settings(max_examples=8)
@given(st.integers(0, 999), st.sampled_from([0, 9]))
def test_names_and_row_order_change_nothing_and_the_input_is_kept(simulate, grouped, seed, decimals):
    trials = simulate(24, seed=seed).round(decimals)
    original = trials.copy()
    names = {f"s{n}": f"x{new}" for n, new in enumerate(np.random.default_rng(seed).permutation(24))}
    shuffled = trials.sample(frac=1, random_state=seed)
    shuffled[SPEAKERS] = shuffled[SPEAKERS].map(names.get).astype("category")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(leave_out, "_EXACT_WORK", 1 if grouped else 1e9)
        first, second = fs.cross_validate(trials), fs.cross_validate(shuffled)
    assert second.trials.sort_index()[LRS].to_numpy() == pytest.approx(first.trials[LRS].to_numpy(), abs=1e-8)
    flat = [pd.json_normalize(each.metrics).iloc[0] for each in (first, second)]
    for name in ("cllr", "cllr_min", "eer", "intervals.cllr", "intervals.eer", "lr_interval.half_width"):
        assert flat[0][name] == pytest.approx(flat[1][name], abs=1e-8)
    pd.testing.assert_frame_equal(trials, original)


def test_many_speakers_are_left_out_in_groups(simulate, monkeypatch):
    monkeypatch.setattr(leave_out, "_EXACT_WORK", 1)
    trials = simulate(30)
    result = fs.cross_validate(trials)
    assert result.metrics["calibration"]["left_out"] == "groups"
    assert "10 groups" in result.summary()
    names = Pairs.of(trials).renumbered(trials["score"].to_numpy()).names
    rows = result.trials[
        trials["known_speaker"].isin(names[3::10]) & trials["questioned_speaker"].isin(names[7::10])
    ]
    expected = refitted(trials, ["score"], rows, [*names[3::10], *names[7::10]])
    assert len(rows) and rows[LRS].to_numpy() == pytest.approx(expected, abs=1e-7)


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::formantstat.errors.FormantstatWarning")
@each_calibrator
@pytest.mark.parametrize(
    "awkward",
    [
        lambda trials: trials,
        lambda trials: trials.assign(score=trials["same_speaker"] * 1.0),
        lambda trials: trials.assign(score=0.1),
        lambda trials: trials.assign(score=trials["score"].mask(trials.index == 3, -1e9)),
        lambda trials: trials.assign(score=trials["score"].mask(trials.index == 0, 1e9)),
        lambda trials: trials.assign(score=(trials.index == 0) * 1.0),
        lambda trials: trials[~(trials["same_speaker"] & trials["known_speaker"].isin(["s0", "s1"]))],
    ],
    ids=["plain", "two values", "constant", "low outlier", "high outlier", "one differs", "no own trial"],
)
def test_six_speakers_with_awkward_scores_give_finite_lrs(simulate, calibrator, awkward):
    result = fs.cross_validate(awkward(simulate(6)), calibrator=calibrator)
    assert np.isfinite(result.trials[LRS].to_numpy()).all()
    assert result.trials["log10_lr"].between(-np.log10(6), np.log10(41)).all()
    json.dumps(result.metrics, allow_nan=False)


def test_backwards_scores_are_not_evidence(simulate):
    with pytest.warns(FormantstatWarning, match="negate"):
        result = fs.cross_validate(simulate(separation=-3))
    assert (result.trials[LRS] == 0).all(axis=None)
    assert result.metrics["cllr"] == 1 and result.metrics["calibration"]["notes"]


def test_fusing_a_system_with_itself_adds_nothing(simulate):
    trials = simulate(7)
    with pytest.warns(FormantstatWarning, match="'again'"):
        twice = lrs_of(trials.assign(again=2 * trials["score"]), columns=["score", "again"])
    assert twice == pytest.approx(lrs_of(trials), abs=1e-6)


def test_the_metrics_are_those_of_the_reported_lrs(simulate):
    result = fs.cross_validate(simulate(20, separation=4))
    trials, metrics = result.trials, result.metrics
    same = trials["same_speaker"].to_numpy(int)
    for column, figures in (("log10_lr", metrics), ("log10_lr_unbounded", metrics["unbounded"])):
        expected = scoreslabels_2_eer_cllr_mincllr(trials[column].to_numpy() * np.log(10), same)
        assert (figures["eer"], figures["cllr"], figures["cllr_min"]) == pytest.approx(expected, abs=1e-7)
    assert result.calibration.bounds == fs.elub(trials["log10_lr_unbounded"], same)
    assert fs.evaluate(trials).metrics.items() <= metrics.items()


def test_a_resample_equals_repeating_the_drawn_speakers_trials(simulate):
    trials = simulate(10, recordings=3, separation=1.5).round(1)
    values = trials["score"].to_numpy()
    pairs = Pairs.of(trials).renumbered(values)
    drawn = np.random.default_rng(4).multinomial(10, np.full(10, 0.1))
    copies = drawn[pairs.known] * np.where(pairs.same, 1, drawn[pairs.questioned])
    repeated = np.repeat(values, copies), np.repeat(pairs.same, copies)
    single = resampling.resample_speakers(values, pairs, are_lrs=True, replicates=1, seed=4)
    for name in ("cllr", "cllr_min", "eer"):
        assert single[name] == pytest.approx([getattr(fs, name)(*repeated)] * 2)


def test_scores_get_intervals_but_no_cllr(simulate):
    trials = simulate(30, separation=2)
    intervals = fs.bootstrap(trials, "score", replicates=200)
    assert set(intervals) == {"cllr_min", "eer"}
    assert intervals["eer"][0] < fs.eer(trials["score"], trials["same_speaker"]) < intervals["eer"][1]


def test_the_interval_of_an_lr_pools_the_spread_within_pairs(simulate):
    trials = simulate(30, recordings=3).rename(columns={"score": "log10_lr"})
    interval = fs.evaluate(trials).metrics["lr_interval"]
    assert interval["degrees_of_freedom"] == 30 * 2 + 435 * 8
    assert interval["half_width"] == pytest.approx(1.96, rel=0.04)

    once = simulate(8).drop_duplicates(SPEAKERS).rename(columns={"score": "log10_lr"})
    mirrored = once[once["same_speaker"]].rename(columns={"known": "questioned", "questioned": "known"})
    assert fs.evaluate(pd.concat([once, mirrored])).metrics["lr_interval"] is None


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_wrong_infinite_lr_costs_infinitely_much(simulate):
    trials = simulate()
    result = fs.evaluate(trials.assign(log10_lr=trials["score"].mask(trials.index == 1, np.inf)))
    assert result.metrics["cllr"] == result.metrics["intervals"]["cllr"][1] == np.inf


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda trials: trials[~trials[SPEAKERS].eq("s0").any(axis=1)], "5 speakers"),
        (lambda trials: trials.drop(columns="known_speaker"), "no column 'known_speaker'"),
        (lambda trials: trials.assign(score=trials["score"].mask(trials.index == 4)), "trial 5"),
        (lambda trials: trials.assign(same_speaker=~trials["same_speaker"]), "contradicts"),
        (lambda trials: trials.assign(known_speaker=trials["known_speaker"].shift()), "no known_speaker"),
        (
            lambda trials: trials[~trials["same_speaker"] | (trials.index == 0)],
            "no same-speaker trials remain",
        ),
    ],
)
def test_unusable_trials_are_refused(simulate, spoil, message):
    with pytest.raises(InputError, match=message):
        fs.cross_validate(spoil(simulate(6)))


def test_a_few_speakers_compared_over_and_over_support_little(simulate):
    result = fs.cross_validate(simulate(speakers=6, recordings=30, separation=8))
    published = fs.elub(result.trials["log10_lr_unbounded"], result.trials["same_speaker"])
    lower, upper = result.calibration.bounds
    assert -np.log10(6 * 10 + 1) <= lower < 0 < upper <= np.log10(15 * 10 + 1)
    assert result.trials["log10_lr"].max() <= np.log10(15 * 10 + 1)
    assert published[0] <= lower and upper <= published[1]


def test_repeating_rows_stops_widening_the_bounds(simulate):
    trials = simulate(speakers=10, separation=5)
    tenfold, fortyfold = (fs.calibrate(pd.concat([trials] * times)).bounds for times in (10, 40))
    assert fortyfold == pytest.approx(tenfold)


def test_recordings_compared_with_themselves_are_refused_or_labelled(simulate):
    trials = simulate()
    diagonal = trials[trials["same_speaker"]].assign(questioned=lambda rows: rows["known"], score=50.0)
    with pytest.raises(LeakageError, match="12 trials compare a recording with itself"):
        fs.cross_validate(pd.concat([trials, diagonal]))
    assert "optimistic" not in fs.cross_validate(trials).summary()
    assert "optimistic" in fs.cross_validate(trials.assign(known_session=1, questioned_session="1")).summary()
