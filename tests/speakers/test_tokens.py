import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

import formantstat as fs
from formantstat.errors import FitError, FormantstatWarning, InputError
from formantstat.io.archive import read_archive, write_archive
from formantstat.speakers.methods import method_class
from formantstat.speakers.protocol import Options, Sample
from formantstat.speakers.two_level import TwoLevelModel

WITHIN, BETWEEN = np.array([[1, 0.4], [0.4, 0.7]]), np.array([[4, -1.5], [-1.5, 3]])
VOWELS = {"i": (300, 2200, 3000), "a": (700, 1200, 2500), "u": (320, 900, 2300)}
each_method = pytest.mark.parametrize("name", ["two_level", "mvkd"])


def speakers_tokens(count, seed=0):
    random = np.random.default_rng(seed)
    means = random.multivariate_normal([5, -2], BETWEEN, count)
    return [random.multivariate_normal(mean, WITHIN, random.integers(2, 6)) for mean in means]


def samples(count, seed=0):
    """Two sessions a speaker, of two tokens a vowel. The vowel u says nothing about the speaker."""
    random, made = np.random.default_rng(seed), []
    for speaker in range(count):
        means = np.log([*VOWELS.values()]) + random.normal(size=(3, 3)) * [[0.07], [0.07], [0]]
        for session in "12":
            values = np.exp(random.normal(np.repeat(means, 2, axis=0), 0.04))
            frames = pd.DataFrame(values, columns=["F1", "F2", "F3"]).assign(vowel=np.repeat([*VOWELS], 2))
            made.append(Sample(f"s{speaker}", session, frames))
    return made


def scores_of(method, recordings):
    frames = [one.frames for one in recordings]
    return method.score(method.enrol(frames[::2]), frames[1::2])


@pytest.mark.parametrize("kernel", [False, True])
def test_the_ratio_equals_numerical_integration_over_the_speakers_mean(kernel):
    model = TwoLevelModel.fit(speakers_tokens(15), kernel=kernel)
    axis = np.arange(-14, 14, 0.1)
    grid = np.stack(np.meshgrid(axis + 5, axis - 2), axis=-1).reshape(-1, 2)
    prior = np.mean([multivariate_normal.pdf(grid, centre, model.spread) for centre in model.centres], axis=0)

    def evidence(tokens):
        likelihood = np.prod([multivariate_normal.pdf(grid, token, model.within) for token in tokens], axis=0)
        return np.log(prior @ likelihood * 0.1**2)

    recordings = speakers_tokens(3, seed=1)
    expected = [[evidence([*a, *b]) - evidence(a) - evidence(b) for b in recordings] for a in recordings]
    summary = np.array([one.mean(axis=0) for one in recordings]), np.array([len(one) for one in recordings])
    assert model.log_ratios(*summary, *summary) == pytest.approx(np.array(expected), abs=1e-8)


def test_the_covariances_and_the_bandwidth_are_recovered():
    speakers = speakers_tokens(3000)
    normal, kernel = (TwoLevelModel.fit(speakers, kernel=choice) for choice in (False, True))
    assert normal.within == pytest.approx(WITHIN, abs=0.04)
    assert normal.spread == pytest.approx(BETWEEN, abs=0.2)
    assert kernel.spread == pytest.approx(normal.spread * (4 / 5 / 3000) ** (2 / 6))


@each_method
def test_fused_vowels_tell_new_speakers_apart_and_a_useless_vowel_counts_least(name):
    method = method_class(name).train(samples(60), Options())
    assert fs.eer(scores_of(method, samples(30, seed=1)).ravel(), np.eye(30).ravel()) < 0.08
    first, second = (one.frames for one in samples(1, seed=2))
    parts = method.explain(first, second)
    assert min(parts, key=lambda part: abs(parts[part])) == "vowel u"


@each_method
@pytest.mark.parametrize("columns", [["F1", "F2", "F3", "vowel"], ["F1", "F2", "F3"]])
def test_the_parts_sum_to_the_score_and_saving_keeps_it(name, columns, tmp_path):
    background = [Sample(one.speaker, one.session, one.frames[columns]) for one in samples(20)]
    method, pair = method_class(name).train(background, Options()), samples(1, seed=1)
    score = scores_of(method, pair)[0, 0]
    assert sum(method.explain(pair[0].frames, pair[1].frames).values()) == pytest.approx(score)
    write_archive(tmp_path / "method", "test", 1, method.state())
    assert scores_of(type(method).from_state(read_archive(tmp_path / "method", "test", 1)[1]), pair) == score


@pytest.mark.parametrize("sessions", [slice(None), slice(None, None, 2)])
def test_names_and_order_change_nothing(sessions):
    background, new = samples(20)[sessions], samples(4, seed=1)
    other = [Sample(one.speaker[::-1], f"x{one.session}", one.frames[::-1]) for one in reversed(background)]
    first, second = (method_class("mvkd").train(each, Options()) for each in (background, other))
    assert first.weights.std() > 0
    assert scores_of(first, new) == pytest.approx(scores_of(second, new))


def test_missing_and_unknown_vowels():
    method = method_class("two_level").train(samples(20), Options())
    known, questioned = (one.frames for one in samples(1, seed=1))
    template, only_i = method.enrol([known]), questioned[questioned["vowel"] == "i"]
    assert method.score(template, [only_i])[0, 0] == pytest.approx(
        method.explain(known, questioned)["vowel i"]
    )
    with pytest.warns(FormantstatWarning, match="vowels o"), pytest.raises(InputError, match="share none"):
        method.score(template, [only_i.assign(vowel="o")])
    with pytest.raises(InputError, match="vowel column"):
        method.enrol([known.drop(columns="vowel")])


def test_too_little_background_is_refused():
    with pytest.raises(FitError, match="Add speakers"):
        method_class("mvkd").train(samples(3), Options())
    with pytest.raises(FitError, match="constant"):
        TwoLevelModel.fit([np.tile(tokens[0], (3, 1)) for tokens in speakers_tokens(9)], kernel=False)
