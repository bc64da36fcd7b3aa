import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile

import formantstat as fs
from formantstat.casework.voices import judge_voice
from formantstat.cli import main
from formantstat.errors import FormantstatWarning, InputError, LeakageError


def refused(system, known, questioned, **options):
    with pytest.warns(FormantstatWarning, match="No likelihood ratio"):
        result = system.compare(known, questioned, **options)
    assert (result.log10_lr, result.log10_lr_unbounded, result.score, result.statement) == (None,) * 4
    return result


def test_a_case_gets_the_lr_that_its_trial_gets_in_validation(audio_system, example):
    trials = audio_system.validate(example / "new-speakers.csv").trials
    for trial in trials.iloc[[0, 1, 7]].itertuples():
        result = audio_system.compare(example / trial.known, example / trial.questioned)
        assert (result.score, result.log10_lr) == pytest.approx((trial.score, trial.log10_lr))
        assert sum(result.contributions.values()) == pytest.approx(result.score)
    assert trials.groupby("same_speaker")["log10_lr"].median().pipe(np.sign).tolist() == [-1, 1]


def test_the_lr_stays_within_the_bounds(table_system, frames_of):
    results = [table_system.compare(frames_of(50), frames_of(other, 2)) for other in (50, 51, 52, 53)]
    low, high = table_system.calibration.bounds
    assert [one.log10_lr for one in results] == [
        np.clip(one.log10_lr_unbounded, low, high) for one in results
    ]
    assert any(one.log10_lr != one.log10_lr_unbounded for one in results)


def test_the_order_of_known_recordings_changes_nothing(table_system, frames_of):
    known, questioned = [frames_of(50, 1), frames_of(50, 3)], frames_of(50, 2)
    scores = [table_system.compare(given, questioned).score for given in (known, known[::-1], known[0])]
    assert scores[0] == scores[1] != scores[2]


def test_measured_frames_give_the_lr_of_their_audio(audio_system, example):
    paths = example / "suspect.wav", example / "call.wav"
    assert audio_system.compare(*map(fs.measure, paths)).score == audio_system.compare(*paths).score


def test_leaks_are_errors(audio_system, example, tmp_path):
    copy = shutil.copy(example / "suspect.wav", tmp_path / "renamed.wav")
    with pytest.raises(LeakageError, match="same speech appears twice"):
        audio_system.compare(example / "suspect.wav", copy)
    with pytest.raises(LeakageError, match="same speech appears twice"):
        audio_system.compare(copy, copy, known_part={"end": 9}, questioned_part={"start": 3})
    for name in ("01-1.wav", "09-2.wav"):
        with pytest.raises(LeakageError, match=f"training data, as audio/{name}"):
            audio_system.compare(copy, shutil.copy(example / "audio" / name, tmp_path / "call.wav"))
    with pytest.raises(LeakageError, match="speakers that are in the system's training data"):
        audio_system.validate(example / "reference.csv")
    renamed = pd.read_csv(example / "reference.csv", dtype=str)
    renamed = renamed.assign(
        speaker="new" + renamed["speaker"], path=[example / one for one in renamed["path"]]
    )
    with pytest.raises(LeakageError, match="training data, as audio/"):
        audio_system.validate(renamed)


def test_speakers_are_not_pooled(table_system, corpus_of, frames_of):
    with pytest.raises(InputError, match="several speakers"):
        table_system.compare(corpus_of(single=(50, 51), double=()), frames_of(50, 2))
    with pytest.raises(InputError, match="one questioned recording at a time"):
        table_system.compare(frames_of(50), [frames_of(50, 2), frames_of(51, 2)])


def test_too_little_speech_is_refused_and_one_option_mends_it(
    table_system, corpus_of, frames_of, quick_train
):
    known, questioned = frames_of(50), frames_of(50, 2, frames=80)
    result = refused(table_system, known, questioned)
    assert [(check.side, check.aspect) for check in result.failed] == [("questioned", "amount of speech")]
    assert "--match-case" in result.remedies[0]
    matched = quick_train(corpus_of(), match_case=result)
    assert matched.validation.recordings["questioned"]["most"] == pytest.approx(0.8)
    assert matched.compare(known, questioned).reportable
    assert "Only 0.8 of" in matched.compare(known, frames_of(50, 2)).summary()


def test_another_bandwidth_is_refused_and_one_option_mends_it(audio_system, example, telephone, quick_train):
    known, questioned = example / "suspect.wav", telephone(example / "call.wav")
    result = refused(audio_system, known, questioned)
    assert ("questioned", "bandwidth") in [(check.side, check.aspect) for check in result.failed]
    matched = quick_train(example / "reference.csv", match_case=result)
    setup = matched.design.setup
    assert setup.known.case_channel.band[1] < 3400
    assert setup.questioned.reference_channel.band[1] < 3400
    assert setup.questioned.case_channel is None
    assert matched.compare(known, questioned).reportable
    refused(matched, known, example / "call.wav")


def test_measuring_into_tables_first_keeps_the_channel_guards(example, telephone, quick_train, tmp_path):
    inputs = {"reference": example / "reference.csv", "call": telephone(example / "call.wav")}
    for name, path in inputs.items():
        assert main(["measure", str(path), "--out", str(tmp_path / f"{name}.csv")]) == 0
    system, known = quick_train(tmp_path / "reference.csv"), example / "suspect.wav"
    assert system.compare(known, example / "call.wav").notes == []
    for questioned in (inputs["call"], tmp_path / "call.csv", fs.measure(inputs["call"])):
        result = refused(system, known, questioned)
        assert "bandwidth" in [check.aspect for check in result.failed]
    result.save(tmp_path / "case")
    assert fs.rerun(tmp_path / "case").result.reasons == result.reasons
    with pytest.raises(InputError, match="audio_quality 'good'"):
        system.compare(known, pd.read_csv(tmp_path / "call.csv").assign(audio_quality="good"))


def test_a_voice_unlike_the_population_is_refused(table_system, frames_of):
    small = frames_of(50, 2, F0=1.7, F1=1.12, F2=1.15, F3=1.12)
    assert [check.aspect for check in refused(table_system, frames_of(50), small).failed] == ["voice"]


def test_ordinary_voices_pass(table_system, frames_of):
    voices = table_system.scopes["known"].voices
    assert np.mean([judge_voice(frames_of(speaker), voices)[2] for speaker in range(100, 400)]) > 0.95


def test_frames_from_another_tool_are_refused(audio_system, table_system, example, frames_of):
    for system, known in [(audio_system, example / "suspect.wav"), (table_system, frames_of(50))]:
        other = frames_of(50, 2) if system is audio_system else example / "call.wav"
        assert "measurement" in [check.aspect for check in refused(system, known, other).failed]


def test_a_useless_system_gives_no_lr(corpus_of, frames_of, quick_train):
    with pytest.warns(FormantstatWarning):
        system = quick_train(corpus_of(spread=0))
    assert system.calibration.cllr >= 1
    assert "Cllr" in refused(system, frames_of(50, spread=0), frames_of(50, 2, spread=0)).reasons[0]


def test_a_case_file_gives_details_propositions_and_scale(table_system, frames_of, tmp_path):
    path = tmp_path / "case.toml"
    path.write_text(
        'reference = "12/3"\n[propositions]\nsame_speaker = "It is him."\n'
        '[verbal_scale]\nlimits = [1e9]\nlabels = ["some", "much"]\n'
    )
    result = table_system.compare(frames_of(50), frames_of(50, 2), case=path)
    assert (result.case.details, result.case.same_speaker) == ({"reference": "12/3"}, "It is him.")
    assert "some support" in result.statement
    path.write_text('[proposition]\nsame_speaker = "It is him."\n')
    with pytest.raises(InputError, match="proposition is not understood"):
        table_system.compare(frames_of(50), frames_of(50, 2), case=path)


def test_a_coarser_codec_is_refused(audio_system, example, tmp_path):
    soundfile.write(tmp_path / "call.wav", *soundfile.read(example / "call.wav"), subtype="GSM610")
    result = refused(audio_system, example / "suspect.wav", tmp_path / "call.wav")
    assert "codec" in [check.aspect for check in result.failed]


def test_tokens_are_counted_as_tokens_and_cut_within_each_vowel(corpus_of, frames_of):
    def tokens(frames):
        return frames.assign(vowel=np.where(frames.pop("time") < 0.1, "a", "i"))

    reference, known = tokens(corpus_of(frames=20)), tokens(frames_of(50, frames=20))
    questioned = tokens(frames_of(50, 2, frames=20))[7:13]
    result = refused(fs.train(reference, method="two_level", engine="native"), known, questioned)
    assert "is 6 tokens, and it must be at least 10 tokens" in result.reasons[0]
    matched = fs.train(reference, method="two_level", engine="native", match_case=result)
    assert set(matched.compare(known, questioned).contributions) == {"vowel a", "vowel i"}
    assert matched.compare(known, tokens(frames_of(50, 2, frames=20))).questioned.frames[
        "vowel"
    ].tolist() == [*"aaaiii"]


def test_more_speech_than_was_validated_is_cut_from_every_file_alike(table_system, frames_of):
    known = [frames_of(50, 1, frames=600), frames_of(50, 3, frames=300)]
    result = table_system.compare(known, frames_of(50, 2))
    assert [result.known.frames["F1"].isin(one["F1"]).sum() for one in known] == [240, 120]
    assert "Only 3.6 of the known recording's 9.0 s" in result.notes[0]
