import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

from formantstat.errors import InputError
from formantstat.speakers.almaadeed2016 import Almaadeed2016, Reading
from formantstat.speakers.clips import Clips
from formantstat.speakers.protocol import Options, Sample
from formantstat.speakers.ranking import credit
from formantstat.speakers.vowel_filter import FILTERED, VowelTable

HEED, HARD, NO_VOWEL = np.array([285, 2373, 3088]), np.array([677, 1083, 2340]), np.array([1500, 1600, 1700])


def frames(*rows):
    return pd.DataFrame(list(rows), columns=list(FILTERED), dtype=float)


def scheme(unit="frame"):
    return Almaadeed2016(FILTERED, VowelTable.english(), Reading(unit=unit), np.full((11, 3), 20.0))


def test_the_filter_knows_each_vowel_of_the_table_and_nothing_far_from_it():
    table = VowelTable.english()
    assert list(table.label(np.vstack([table.mean, NO_VOWEL]), 3)) == [*range(11), -1]
    assert list(table.label(np.array([HEED + [0, 0, 216], HEED + [0, 0, 218]]), 1)) == [0, -1]


def test_a_template_is_the_vowels_means_in_under_100_bytes():
    (template,) = scheme().enrol([frames(HEED - 4, HEED + 10, HARD, NO_VOWEL)])
    assert template.nbytes < 100
    expected = np.zeros((11, 3))
    expected[0], expected[4] = HEED + 3, HARD
    assert (template.reshape(11, 3) == expected).all()


def test_a_frame_gives_plus_one_only_if_all_three_formants_match():
    templates = scheme().enrol([frames(HEED, HARD), frames(HEED), frames(HEED + 25, HARD + 25)])
    clip = frames(HEED, HEED - 19, HEED + [0, 0, 21], HARD, NO_VOWEL)
    assert list(4 * scheme().score(templates, [clip])[:, 0]) == [2, 0, -4]
    assert sum(scheme().explain(frames(HEED, HARD), clip).values()) == 0.5
    assert (scheme().score(templates, [frames(NO_VOWEL)]) == -1).all()


@pytest.mark.parametrize(("unit", "score"), [("frame", -5 / 7), ("run", 0), ("vowel", 1)])
def test_what_casts_a_vote(unit, score):
    clip = frames(HEED - 30, HEED, HEED + 30, NO_VOWEL, *[HARD + 30] * 3, NO_VOWEL, HARD - 60)
    method = scheme(unit)
    assert method.score(method.enrol([frames(HEED, HARD)]), [clip]).item() == pytest.approx(score)


def test_another_languages_vowels(tmp_path):
    table = pd.DataFrame({"Vowel": "y", "Formant": ["F3", "F1", "F2"], "Mean": [2100, 250, 1750], "SD": 50})
    table.to_csv(tmp_path / "vowels.csv", index=False)
    read = VowelTable.read(tmp_path / "vowels.csv")
    assert (read.names, read.mean.tolist()) == (("y",), [[250, 1750, 2100]])
    for faulty, message in (
        (table.iloc[:2], "formants 1, 2 and 3: y"),
        (table.drop(columns="SD"), "lacks sd"),
        (table.assign(Mean=table["Mean"] / 1000), "in Hz"),
    ):
        with pytest.raises(InputError, match=message):
            VowelTable.read(faulty)


def test_a_tie_earns_a_guess_and_a_refusal_nothing():
    scores = np.array([[2, 1, 0, np.nan], [1, 1, 1, np.nan]])
    assert list(credit(scores, np.zeros(4, int))) == [1, 0.5, 0, 0]


def test_the_default_with_one_component_is_a_gaussian_log_ratio():
    random = np.random.default_rng(1)
    mixing = np.array([[0.1, 0.05, 0], [0, 0.1, 0.02], [0, 0, 0.05]])
    background, known, clip = (
        np.log(HARD) + shift + random.normal(size=(count, 3)) @ mixing * spread
        for count, shift, spread in ((2000, 0, 1), (200_000, 0.05, 0.7), (50, 0.03, 1))
    )
    options = Options(components=1, engine="native")
    method = Clips.train([Sample("a", "1", frames(*np.exp(background)))], options)
    templates = method.enrol([pd.DataFrame(np.exp(known), columns=list(FILTERED))])
    own, everyone = (
        multivariate_normal(rows.mean(axis=0), np.cov(rows.T, bias=True)).logpdf(clip).mean()
        for rows in (known, background)
    )
    assert method.score(templates, [frames(*np.exp(clip))]).item() == pytest.approx(own - everyone, abs=2e-3)
