import numpy as np
import pytest

import formantstat as fs
from formantstat.cli import main
from formantstat.errors import FormantstatWarning, InputError

FORMANTS = ["F1", "F2", "F3"]


def fitted(frames):
    return fs.mclust(frames, 2, "VVV", subset=200, engine="native")


@pytest.fixture(scope="module")
def corpus(corpus_of):
    return corpus_of(frames=120)


@pytest.fixture(scope="module")
def others(corpus_of):
    return corpus_of(single=range(100, 120), double=(), frames=120)[FORMANTS]


@pytest.mark.parametrize(("scale", "method"), [(np.positive, "becker2008"), (np.log, "supervector")])
def test_a_fit_brings_its_features_and_the_method_for_its_scale(corpus, others, scale, method):
    fit = fitted(scale(others[["F3", "F1", "F2"]]))
    system = fs.train(corpus, ubm=fit, engine="native")
    assert (system.design.method, system.design.features) == (method, ("F3", "F1", "F2"))
    assert system.design.given_ubm
    np.testing.assert_array_equal(system.method.ubm.sigma, fit.sigma)
    assert system.usefulness.passed


def test_the_shell_takes_an_rds_file_and_names_for_its_columns(corpus, others, tmp_path):
    fit = fitted(np.log(others.to_numpy()))
    fs.to_r(fit, tmp_path / "ubm.rds")
    corpus.to_parquet(tmp_path / "frames.parquet")
    command = ["train", f"{tmp_path}/frames.parquet", f"--ubm={tmp_path}/ubm.rds", "--engine=native"]
    assert main([*command, f"--out={tmp_path}/system.fstat", "--features=F1,F2,F3", "--method=map"]) == 0
    np.testing.assert_array_equal(fs.load(tmp_path / "system.fstat").method.ubm.mean, fit.mean)


@pytest.mark.parametrize("digits", [0, 9])
def test_speakers_in_the_ubm_make_no_trials(corpus, digits):
    corpus, seen = corpus.round(dict.fromkeys(FORMANTS, digits)), {f"s{number}" for number in range(14)}
    fit = fitted(np.log(corpus.loc[corpus["speaker"].isin(seen), FORMANTS][::5]))
    system = fs.train(corpus, ubm=fit, engine="native")
    assert system.design.given_ubm
    assert set(system.validation.trials["known_speaker"]) == set(corpus["speaker"]) - seen


def test_a_ubm_that_saw_everyone_is_fitted_again_to_the_background(corpus):
    with pytest.warns(FormantstatWarning, match="frames of 24 of these speakers"):
        system = fs.train(corpus, ubm=fitted(np.log(corpus[FORMANTS])), engine="native")
    plain = fs.train(corpus, method="supervector", features=FORMANTS, components=2, engine="native")
    assert not system.design.given_ubm
    np.testing.assert_array_equal(system.method.ubm.mean, plain.method.ubm.mean)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (np.positive, {"method": "map"}, "fitted to hertz. Choose becker2008"),
        (np.log, {"method": "becker2008"}, "logarithms of hertz. Choose supervector"),
        (np.positive, {"method": "mvkd"}, "cannot take a UBM"),
        (np.log10, {}, "another scale"),
        (lambda frames: frames / 1000, {}, "another scale"),
        (lambda frames: frames.assign(F3=np.log(frames["F3"])), {}, "another scale"),
        (np.asarray, {}, "x1, x2, x3 are not among"),
        (np.positive, {"features": "F1,F2"}, "features are F1, F2, F3"),
        (np.positive, {"components": 5}, "has 2 components"),
    ],
)
def test_a_ubm_that_does_not_suit_is_refused(corpus, others, change, options, message):
    with pytest.raises(InputError, match=message):
        fs.train(corpus, ubm=fitted(change(others)), engine="native", **options)
