from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.mixture import GaussianMixture

import formantstat as fs
from formantstat.cli import main
from formantstat.errors import FormantstatWarning, InputError, LeakageError, OutputError
from formantstat.replication.becker_studies import Run, value_at_eer
from formantstat.replication.halves import first_recordings, split_halves
from formantstat.speakers.becker2008 import Becker2008
from formantstat.speakers.protocol import Options


@pytest.fixture(scope="module")
def men():
    return fs.datasets.librispeech()


@pytest.fixture(scope="module")
def few(men):
    return men[men["speaker"].isin(men["speaker"].unique()[:11])].groupby("recording").head(1200)


def table_of(frames, **options):
    return fs.replicate_becker2008(frames, engine="native", studies=False, **options)


def test_sixty_eight_speakers_split_as_in_the_paper(men):
    recordings, notes = first_recordings(men, Becker2008)
    assert {one.session for one in recordings} == {"1"} and not notes
    doubled = [replace(one, frames=pd.concat([one.frames] * 9, ignore_index=True)) for one in recordings]
    halves = split_halves(doubled)
    assert (len(halves.background), len(halves.tested)) == (18, 50)
    assert not {one.speaker for one in halves.background} & {one.known.speaker for one in halves.tested}
    whole = {one.speaker: one.frames for one in doubled}
    for speaker in halves.tested:
        parts = [speaker.known, *speaker.questioned]
        assert [one.seconds for one in parts] == pytest.approx([22, 11, 11], abs=0.1)
        joined = np.concatenate([one.frames["F2"] for one in parts])
        assert (joined == whole[speaker.known.speaker]["F2"][: len(joined)]).all()
    assert {one.name for one in split_halves(doubled, 2).background} != {
        one.name for one in halves.background
    }


def test_scores_are_the_mean_log_ratio_of_two_mixtures(few):
    halves = split_halves(first_recordings(few, Becker2008)[0])
    run = Run.of(halves, Options(features=("F1", "F2"), engine="native"))

    def mean_log_density(mixture, frames):
        oracle = GaussianMixture(mixture.G)
        oracle.weights_, oracle.means_ = mixture.pro, mixture.mean
        oracle.precisions_cholesky_ = np.linalg.cholesky(np.linalg.inv(mixture.sigma))
        return oracle.score(frames[["F1", "F2"]].to_numpy())

    own = fs.mclust(halves.tested[1].known.frames[["F1", "F2"]], 8, "VVV", engine="native").mixture
    questioned = halves.tested[2].questioned[1].frames
    trial = run.trials.iloc[1 * 16 + 2 * 2 + 1]
    assert trial["score"] == pytest.approx(
        mean_log_density(own, questioned) - mean_log_density(run.method.ubm, questioned)
    )
    protocol = halves.trials(run.method)
    for column in ("known_speaker", "questioned_speaker", "same_speaker", "score"):
        assert list(protocol[column]) == list(run.trials[column])


def test_the_command_writes_the_table_the_studies_and_a_report(few, tmp_path, capsys):
    few.to_csv(tmp_path / "frames.csv", index=False)
    assert (
        main(f"replicate becker2008 {tmp_path}/frames.csv --engine native --out {tmp_path}/out".split()) == 0
    )
    assert "optimistic" in capsys.readouterr().out
    results, calibration, components, population, duration = (
        pd.read_csv(tmp_path / "out" / f"{name}.csv")
        for name in ("results", "calibration", "components", "population", "duration")
    )
    assert list(results["published_eer"]) == [0.096, 0.105, 0.053, 0.042, 0.060, 0.030]
    assert results["features"].iloc[-1] == "F1+F2+F3+BW1+BW2+BW3"
    best = results["eer"].iloc[-1]
    assert best < 0.25
    assert components.set_index("components")["eer"][8] == duration["eer"].iloc[-1] == best
    assert list(population["background_speakers"]) == [1, 3, 6]
    assert calibration["calibrated_at_eer"].abs().max() < 2
    assert (tmp_path / "out" / "report.html").read_text("utf-8").count("<img") == 6


def test_names_and_the_order_of_recordings_change_nothing(few):
    first = few[few["session"] == "1"].drop(columns=["B1", "B2", "B3"])
    renamed = first.assign(speaker=first["speaker"].str[::-1] + "x").sort_values("speaker", kind="stable")
    with pytest.warns(FormantstatWarning, match="lack B1, B2, B3"):
        before, after = table_of(first), table_of(renamed)
    assert list(before.results["features"]) == ["F1+F2", "F2+F3", "F1+F2+F3"]
    pd.testing.assert_frame_equal(before.results, after.results)


def test_the_input_is_never_replaced(few, tmp_path):
    few.drop(columns=["F3", "B1"]).to_csv(tmp_path / "results.csv", index=False)
    with pytest.warns(FormantstatWarning), pytest.raises(OutputError, match="is an input"):
        table_of(tmp_path / "results.csv").save(tmp_path)


def test_what_is_left_out_is_said(few):
    first = few[few["session"] == "1"].assign(condition="studio")
    speakers = first["speaker"].unique()
    phone = first[first["speaker"] == speakers[1]].assign(condition="phone", recording="phoned")
    first = first[(first["speaker"] != speakers[0]) | (first.groupby("speaker").cumcount() < 300)]
    first = first.assign(sex=np.where(first["speaker"] == speakers[2], "F", "M"))
    with pytest.warns(FormantstatWarning):
        recordings, notes = first_recordings(pd.concat([first, phone], ignore_index=True), Becker2008)
    assert len(recordings) == 10 and {one.condition for one in recordings} == {"studio"}
    assert "It used studio" in notes[0] and f"{speakers[0]}-1" in notes[1] and "more than one sex" in notes[2]


def test_too_few_speakers_and_repeated_speech_are_refused(few):
    speakers = few["speaker"].unique()
    with pytest.raises(InputError, match="at least 8 speakers"):
        table_of(few, where={"speaker": list(speakers[:7])})
    twin = few[few["recording"] == f"{speakers[0]}-1"].assign(speaker="twin", recording="twin-1")
    with pytest.raises(LeakageError):
        table_of(pd.concat([few, twin], ignore_index=True))


@pytest.mark.parametrize(("own", "others", "value"), [([4, 5], [1, 2], 3), ([1, 5, 6, 7], [0, 2, 3, 9], 4)])
def test_the_value_at_the_eer_point(own, others, value):
    values = np.array([*own, *others], dtype=float)
    assert value_at_eer(values, np.arange(len(values)) < len(own)) == value
