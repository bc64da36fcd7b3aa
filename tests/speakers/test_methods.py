import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from formantstat.acoustics.analysis import analyse
from formantstat.acoustics.settings import preset
from formantstat.acoustics.synthesis import synthesise_speech
from formantstat.errors import InputError
from formantstat.io.archive import read_archive, write_archive
from formantstat.mixture.gaussian import Mixture
from formantstat.speakers.adaptation import adapt
from formantstat.speakers.departure import Departure
from formantstat.speakers.features import slopes
from formantstat.speakers.methods import method_class
from formantstat.speakers.protocol import Options, Sample
from formantstat.speakers.supervector import Supervector
from formantstat.speakers.variation import Variation
from formantstat.speakers.whitened import WhitenedCosine

pytestmark = pytest.mark.filterwarnings("ignore::formantstat.mixture.diagnostics.NarrowComponentWarning")
OPTIONS = Options(components=4, engine="native")


def frames_of(speaker, session):
    return analyse([synthesise_speech(speaker, session, seconds=10)], preset("mfcc")).frames


@pytest.fixture(scope="module")
def background():
    return [Sample(f"s{speaker}", "1", frames_of(speaker, 1)) for speaker in range(10, 22)]


@pytest.fixture(scope="module")
def sessions():
    return [[frames_of(speaker, session) for speaker in range(6)] for session in (1, 2)]


@pytest.fixture(scope="module", params=["supervector", "becker2008", "map", "mfcc"])
def method(request, background):
    return method_class(request.param).train(background, OPTIONS)


def scores_of(method, known, questioned):
    return method.score(method.enrol(known), questioned)


def log_density(mixture, rows):
    parts = zip(mixture.pro, mixture.mean, mixture.sigma, strict=True)
    return np.log(sum(pro * multivariate_normal(mean, sigma).pdf(rows) for pro, mean, sigma in parts))


def test_the_same_speaker_scores_above_the_others(method, sessions):
    scores = scores_of(method, *sessions)
    same, different = np.diag(scores), scores[~np.eye(6, dtype=bool)]
    assert np.mean(same[:, None] > different) > 0.9


def test_a_saved_method_gives_the_same_scores(method, sessions, tmp_path):
    write_archive(tmp_path / "method", "test", 1, method.state())
    loaded = type(method).from_state(read_archive(tmp_path / "method", "test", 1)[1])
    np.testing.assert_array_equal(scores_of(loaded, *sessions), scores_of(method, *sessions))


def test_the_backgrounds_order_and_names_change_nothing(method, background, sessions):
    renamed = [Sample(f"x{at}", "a", one.frames) for at, one in enumerate(reversed(background))]
    again = type(method).train(renamed, OPTIONS)
    np.testing.assert_array_equal(scores_of(again, *sessions), scores_of(method, *sessions))


def test_a_score_does_not_depend_on_the_other_trials(method, sessions):
    known, questioned = sessions
    assert scores_of(method, known[2:3], questioned[4:5]) == pytest.approx(scores_of(method, *sessions)[2, 4])


def test_the_features_shares_sum_to_the_score(method, sessions):
    shares = method.explain(sessions[0][0], sessions[1][1])
    assert tuple(shares) == method.features
    assert sum(shares.values()) == pytest.approx(scores_of(method, *sessions)[0, 1])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda frames, _: frames[:5], "Give more speech"),
        (lambda frames, name: frames.drop(columns=name), "lacks"),
        (lambda frames, name: frames.assign(**{name: frames[name].shift()}), "missing values"),
    ],
)
def test_unusable_frames_are_refused(method, sessions, spoil, message):
    with pytest.raises(InputError, match=message):
        method.enrol([spoil(sessions[0][0], method.features[0])])


def test_the_papers_score_is_the_mean_log_ratio(background, sessions):
    method = method_class("becker2008").train(background, OPTIONS)
    known, questioned = sessions[0][0], sessions[1][0]
    rows = questioned[list(method.features)].to_numpy()
    expected = np.mean(log_density(method.speaker_mixture(known), rows) - log_density(method.ubm, rows))
    assert scores_of(method, [known], [questioned]) == pytest.approx(expected)


def test_the_default_is_symmetric_and_can_ignore_f0(background, sessions):
    known, questioned = sessions
    method = Supervector.train(background, Options(components=4, engine="native", f0=False))
    higher = [frames.assign(F0=2 * frames["F0"]) for frames in questioned]
    np.testing.assert_allclose(scores_of(method, higher, known).T, scores_of(method, known, questioned))


@pytest.mark.parametrize("strip", [lambda frames: frames.drop(columns="time"), lambda frames: frames[::-1]])
def test_movement_is_read_only_where_frames_follow_one_another(background, sessions, strip):
    points = [Sample(one.speaker, one.session, strip(one.frames)) for one in background]
    static, moving = (Supervector.train(samples, OPTIONS) for samples in (points, background))
    assert (static.moving, moving.moving) == ((), ("F1", "F2", "F3", "B1", "F0"))
    np.testing.assert_allclose(
        static.enrol([strip(sessions[0][0])]), static.enrol(sessions[0][:1]), atol=1e-8
    )
    with pytest.raises(InputError, match="how formants move"):
        moving.enrol([strip(sessions[0][0])])


def test_map_adaptation_has_its_closed_form():
    ubm = Mixture([0.25, 0.75], [[0, 0], [100, 100]], [[[2, 0.5], [0.5, 1]], np.eye(2)])
    rows = np.random.default_rng(1).normal(1, 1.5, (48, 2))
    own, share, shift = adapt(ubm, rows, relevance=16), 48 / 64, rows.mean(axis=0)
    sigma = share * np.cov(rows.T, bias=True) + (1 - share) * (ubm.sigma[0] + share * np.outer(shift, shift))
    np.testing.assert_allclose(own.mean, [share * shift, ubm.mean[1]])
    np.testing.assert_allclose(own.sigma, [sigma, ubm.sigma[1]], atol=1e-9)
    np.testing.assert_allclose(own.pro, np.array([48 + 8, 24]) / 80)


def test_a_shifted_means_departure_is_its_mahalanobis_distance():
    sigma, shift = np.array([[2, 0.8], [0.8, 1]]), np.array([0.3, -0.2])
    rows = np.random.default_rng(1).multivariate_normal(shift, sigma, 200_000)
    vector = Departure(Mixture([1], [[0, 0]], [sigma])).of(rows)
    assert vector @ vector == pytest.approx(shift @ np.linalg.solve(sigma, shift), rel=0.05)


@given(st.integers(2, 12), st.integers(0, 99))
def test_whitening_inverts_the_covariance(count, seed):
    deviations = np.random.default_rng(seed).normal(size=(count, 6))
    variation, covariance = Variation.of(deviations, 0.5), 0.5 * np.eye(6) + deviations.T @ deviations
    whiten = variation.whiten(np.eye(6))
    np.testing.assert_allclose(whiten @ covariance @ whiten.T, 0.5 * np.eye(6), atol=1e-4)
    np.testing.assert_allclose(variation.spread(np.eye(6)) ** 2, np.diag(covariance), rtol=1e-5)


def test_agreeing_on_something_rare_counts_for_more():
    random = np.random.default_rng(1)
    speakers = random.normal(size=(60, 1, 10)) * np.r_[5, np.ones(9)] + random.normal(0, 0.5, (60, 3, 10))
    cosine = WhitenedCosine.fit(list(speakers), [])
    common, rare = np.diag(cosine.score(*[cosine.templates(cosine.centre + 5 * np.eye(10)[:2])] * 2))
    assert rare > 1.5 * common


@pytest.mark.parametrize("step", [0.005, 0.01])
def test_slopes_stay_inside_a_stretch_of_speech(step):
    times = np.r_[step * np.arange(6), 1 + step * np.arange(4), 2]
    values = np.r_[300 * times[:6], 50 - 100 * times[6:10], 7][:, None]
    found = slopes(pd.DataFrame({"time": times}), values, reach=0.02)
    np.testing.assert_allclose(found[:, 0], [3] * 6 + [-1] * 4 + [0])
