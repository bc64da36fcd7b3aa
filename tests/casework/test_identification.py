import numpy as np
import pandas as pd
import pytest
import soundfile

import formantstat as fs
from formantstat.cli import main
from formantstat.errors import FormantstatWarning, InputError, SavedFileError


def run(*arguments):
    return main([str(argument) for argument in arguments])


@pytest.fixture(scope="module")
def speakers(corpus_of):
    return lambda numbers: corpus_of(numbers, (), frames=400, spread=0.15)


@pytest.fixture(scope="module")
def clips(frames_of):
    def make(numbers, each=1, frames=90):
        parts = [
            frames_of(one, 2 + take, frames, spread=0.15).assign(recording=f"s{one}-{take}")
            for one in numbers
            for take in range(each)
        ]
        return pd.concat(parts, ignore_index=True)

    return make


@pytest.fixture(scope="module")
def saved(speakers, tmp_path_factory):
    path = tmp_path_factory.mktemp("database") / "speakers.fstat"
    fs.enrol(speakers(range(30)), components=2).save(path)
    return path


@pytest.fixture
def database(saved):
    return fs.load(saved)


@pytest.fixture(scope="module")
def audio_database(example, tmp_path_factory):
    path = tmp_path_factory.mktemp("database") / "voices.fstat"
    assert (
        run("enrol", example / "reference.csv", "--where", "session=1", "--components", 2, "--out", path) == 0
    )
    return path


def scores(database, clips):
    return database.identify(clips, top=None).pivot(index="speaker", columns="recording", values="score")


def test_the_right_speaker_comes_first(database, clips):
    ranking = database.identify(clips(range(30)), top=3)
    assert list(ranking["rank"]) == [1, 2, 3] * 30
    assert (ranking.groupby("recording")["score"].diff().dropna() <= 0).all()
    firsts = ranking[ranking["rank"] == 1]
    assert list(firsts["speaker"]) == [f"s{number}" for number in range(30)]
    assert (firsts["decision"] == "candidate").mean() > 0.8
    assert ranking["caution"].str.contains("not evidence.*compare").all()


def test_new_strangers_raise_about_the_allowed_share_of_false_alarms(speakers, clips):
    database = fs.enrol(speakers(range(60)), components=1)
    firsts = database.identify(clips(range(500, 600)), top=1, false_alarm=0.2)
    assert set(firsts["decision"]) == {"candidate", "none of these"}
    assert 0.08 < (firsts["decision"] == "candidate").mean() < 0.32


def test_a_rate_that_was_not_measured_is_not_promised(database, speakers, clips):
    row = database.identify(clips([0]), false_alarm=1e-4).iloc[0]
    assert row["decision"] == "undecided"
    assert "cannot show" in row["note"]
    few = fs.enrol(speakers(range(3)), components=1).identify(clips([1])).iloc[0]
    assert (few["speaker"], few["decision"]) == ("s1", "undecided")
    assert np.isnan(few["false_alarm_rate"])


def test_a_background_measures_false_alarms_and_is_never_ranked(speakers, clips):
    database = fs.enrol(speakers(range(3)), background=speakers(range(10, 30)), components=1)
    ranking = database.identify(clips([1]))
    assert sorted(ranking["speaker"]) == ["s0", "s1", "s2"]
    assert ranking.loc[0, ["speaker", "decision"]].tolist() == ["s1", "candidate"]


def test_adding_and_removing_leave_the_other_scores_alone(database, speakers, clips):
    tested = clips([0, 40])
    before, alarms = scores(database, tested), database.identify(tested, top=1)
    database.add(speakers([40, 41]))
    after = scores(database, tested)
    assert after["s40-0"].idxmax() == "s40"
    pd.testing.assert_frame_equal(after.drop(["s40", "s41"]), before, atol=1e-5)
    database.remove(["s40", "s41"])
    pd.testing.assert_frame_equal(database.identify(tested, top=1), alarms, atol=1e-5)
    database.remove("s0")
    pd.testing.assert_frame_equal(scores(database, tested), before.drop("s0"), atol=1e-5)


def test_added_speakers_enter_the_false_alarms_as_if_scored_afresh(database, speakers, clips):
    database.add(speakers(range(40, 45)))
    updated = database.identify(clips([0, 99]))
    database.add(speakers([45]))
    database.remove("s45")
    pd.testing.assert_frame_equal(database.identify(clips([0, 99])), updated, atol=1e-3)


def test_a_refused_change_changes_nothing(database, speakers):
    everyone = database.speakers
    with pytest.raises(InputError, match="Already enrolled: s3"):
        database.add(speakers([3, 50]))
    with pytest.raises(InputError, match="Not enrolled: nobody"):
        database.remove(["s1", "nobody"])
    with pytest.raises(InputError, match="no speaker"):
        database.remove(everyone)
    assert database.speakers == everyone


@pytest.mark.parametrize("method", ["clips", "almaadeed2016", "map"])
def test_a_saved_database_gives_the_same_ranking(method, speakers, clips, tmp_path):
    database = fs.enrol(speakers(range(10)), method=method, components=1)
    database.save(tmp_path / "saved")
    tested = clips([0, 99])
    pd.testing.assert_frame_equal(fs.identify(tmp_path / "saved", tested), database.identify(tested))


def test_a_truncated_database_is_named(saved, tmp_path):
    (tmp_path / "cut.fstat").write_bytes(saved.read_bytes()[:-100])
    with pytest.raises(SavedFileError, match=r"cut\.fstat is truncated"):
        fs.load(tmp_path / "cut.fstat")


def test_the_order_of_the_speakers_changes_nothing(database, speakers, clips):
    backwards = fs.enrol(speakers(range(29, -1, -1)), components=2)
    pd.testing.assert_frame_equal(backwards.identify(clips([0, 99])), database.identify(clips([0, 99])))


def test_the_enrolment_speech_itself_is_noted(database, frames_of):
    row = database.identify(frames_of(4, 1, 400, spread=0.15).iloc[100:300]).iloc[0]
    assert "speech that s4 was enrolled on" in row["note"]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"top": 0}, "top is 0"), ({"top": 1.5}, "top is 1.5"), ({"false_alarm": 5.0}, "between 0 and 1")],
)
def test_bad_options_are_named(options, message, database, clips):
    with pytest.raises(InputError, match=message):
        database.identify(clips([0]), **options)


def test_enrolling_refuses_what_cannot_give_a_ranking(speakers):
    with pytest.raises(InputError, match="one speaker"):
        fs.enrol(speakers([0]))
    with pytest.raises(InputError, match="Only the method almaadeed2016"):
        fs.enrol(speakers([0, 1]), vowels="vowels.csv")


def test_a_clip_without_the_enrolled_features_is_refused_alone(database, clips):
    with pytest.warns(FormantstatWarning, match="Refused 1 clip"):
        ranking = database.identify([clips([0]).drop(columns="B2"), clips([1])], top=1)
    assert list(ranking["decision"]) == ["refused", "candidate"]
    assert "B2" in ranking.loc[0, "note"]


def test_bad_clips_in_the_shell_cost_only_their_own_rows(audio_database, example, tmp_path, capsys):
    samples, rate = soundfile.read(example / "audio/12-2.wav")
    soundfile.write(tmp_path / "good.wav", samples[: 3 * rate], rate)
    soundfile.write(tmp_path / "silent.wav", np.zeros(3 * rate), rate)
    (tmp_path / "empty.wav").touch()
    files = [tmp_path / f"{name}.wav" for name in ("silent", "gone", "good", "empty")]
    assert run("identify", audio_database, *files, "--top", 1, "--out", tmp_path / "ranks.csv") == 0
    table = pd.read_csv(tmp_path / "ranks.csv", dtype=str).set_index("recording")
    assert sorted(table.index) == sorted(map(str, files))
    assert table.loc[str(tmp_path / "good.wav"), "speaker"] == "12"
    assert table.loc[table["decision"] == "refused", "note"].notna().sum() == 3
    printed = capsys.readouterr()
    assert "Refused 3 clip" in printed.err
    assert "not evidence" in printed.out
    assert run("identify", audio_database, files[0], "--out", tmp_path / "none.csv") == 1


def test_a_clip_in_another_band_is_noted(audio_database, example):
    database = fs.load(audio_database)
    assert "band" not in database.identify(example / "call.wav").loc[0, "note"]
    database.high_hz = 7000.0
    assert "degrade --like" in database.identify(example / "call.wav").loc[0, "note"]


def test_the_shell_adds_and_removes_speakers(audio_database, example, tmp_path):
    path, out = tmp_path / "copy.fstat", tmp_path / "ranks.csv"
    path.write_bytes(audio_database.read_bytes())
    assert run("add-speakers", path, example / "new-speakers.csv", "--where", "session=1") == 0
    assert run("remove-speakers", path, 1, 2) == 0
    assert run("identify", path, example / "audio/27-2.wav", "--top", 99, "--out", out) == 0
    ranked = pd.read_csv(out)["speaker"]
    assert ranked[0] == 27
    assert sorted(ranked) == list(range(3, 31))


def test_the_shell_never_writes_over_an_input(audio_database, example, tmp_path, capsys):
    manifest = tmp_path / "clips.csv"
    manifest.write_text(f"path\n{example / 'call.wav'}\n")
    assert run("identify", audio_database, manifest, "--out", manifest, "--overwrite") == 1
    assert capsys.readouterr().err.startswith("Error:")
    assert manifest.read_text().startswith("path\n")
