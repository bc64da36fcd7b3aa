import json
import shutil

import pandas as pd
import pytest

import formantstat as fs
from formantstat.errors import InputError, OutputError, SavedFileError


@pytest.fixture
def case(audio_system, example, tmp_path):
    folder = tmp_path / "case"
    folder.mkdir()
    system = fs.load(shutil.copy(audio_system.file[0], folder))
    known, questioned = (shutil.copy(example / name, folder) for name in ("suspect.wav", "call.wav"))
    system.compare(known, questioned, questioned_part={"start": 1}).save(folder / "out")
    return folder


def test_a_system_comes_back_whole(audio_system, example, tmp_path):
    loaded = fs.load(audio_system.file[0])
    assert loaded.design == audio_system.design
    pd.testing.assert_frame_equal(loaded.validation.trials, audio_system.validation.trials)
    paths = example / "suspect.wav", example / "call.wav"
    assert loaded.compare(*paths).record() == audio_system.compare(*paths).record()
    loaded.save(tmp_path / "again.fstat")
    assert loaded.file[1] == audio_system.file[1]


def test_a_damaged_system_is_named(audio_system, tmp_path):
    (tmp_path / "cut.fstat").write_bytes(audio_system.file[0].read_bytes()[:-300])
    with pytest.raises(SavedFileError, match="cut.fstat is truncated"):
        fs.load(tmp_path / "cut.fstat")


def test_a_rerun_agrees_even_after_the_case_is_moved(case):
    assert fs.rerun(case / "out/result.json").agrees
    assert fs.rerun(case.rename(case.with_name("archive")) / "out").agrees


def test_a_rerun_names_a_changed_recording(case, example):
    shutil.copy(example / "other-call.wav", case / "call.wav")
    differences = "\n".join(fs.rerun(case / "out").differences)
    assert "call.wav has changed" in differences
    assert "score was" in differences
    (case / "call.wav").unlink()
    with pytest.raises(InputError, match="call.wav, an input of .* is missing"):
        fs.rerun(case / "out")


def test_a_rerun_sees_an_edited_figure_and_other_versions(case):
    path = case / "out/result.json"
    saved = json.loads(path.read_text())
    path.write_text(json.dumps(saved | {"versions": {"numpy": "1.0"}}))
    assert (again := fs.rerun(path)).agrees
    assert "numpy was '1.0'" in again.summary()
    path.write_text(json.dumps(saved | {"log10_lr": 6.0}))
    assert [line.split()[0] for line in fs.rerun(path).differences] == ["log10_lr"]
    for text, cause in [(json.dumps(saved | {"version": 99}), "newer"), ("[1]", "damaged"), ("{", "damaged")]:
        path.write_text(text)
        with pytest.raises(SavedFileError, match=cause):
            fs.rerun(path)


def test_a_case_made_in_memory_can_be_rerun(corpus_of, frames_of, quick_train, tmp_path):
    result = quick_train(corpus_of()).compare([frames_of(50), frames_of(50, 3)], frames_of(50, 2))
    result.save(tmp_path)
    assert fs.rerun(tmp_path).differences == []
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(OutputError, match="already exists"):
        result.save(tmp_path)
    with pytest.raises(OutputError, match="report of a case"):
        result.system.validation.save(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
