import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import parselmouth
import pytest
import soundfile

import formantstat as fs
from formantstat.acoustics import cache, measuring
from formantstat.acoustics.cache import cache_files, clear_cache
from formantstat.acoustics.channel import Channel
from formantstat.acoustics.measurement import Measurement, origin_of
from formantstat.acoustics.measuring import (
    assess_sources,
    measure_source,
    measure_sources,
)
from formantstat.acoustics.overlap import find_overlaps, marks, overlaps
from formantstat.acoustics.settings import preset
from formantstat.acoustics.synthesis import synthesise_speech
from formantstat.acoustics.tabled import as_measurement, is_frames_table, split_frames
from formantstat.cli import main
from formantstat.errors import FormantstatWarning, InputError
from formantstat.io.audio import write_wav
from formantstat.io.source import Source

RATE = 16000
SPEECH = synthesise_speech(1, seconds=8, rate=RATE)
OTHER = synthesise_speech(2, seconds=8, rate=RATE)
DEFAULT = preset("default")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FORMANTSTAT_CACHE", str(tmp_path / "cache"))
    write_wav("a.wav", SPEECH, RATE)
    write_wav("b.wav", OTHER, RATE)
    (tmp_path / "list.csv").write_text("path,speaker,session,sex\na.wav,007,1,M\nb.wav,7,,F\n")
    return tmp_path


def measured(path, channel_copy=None, **selection):
    return measure_source(Source(path, **selection), DEFAULT, channel_copy)


def test_unfiltered_frames_of_a_file_are_praats():
    write_wav("narrow.wav", synthesise_speech(1, seconds=2) + 0.01, 8000)
    frames = fs.measure("narrow.wav", preset="praat")
    praat = parselmouth.Sound("narrow.wav").to_formant_burg(0.01, 4, 4000)
    np.testing.assert_allclose(
        frames["F2"], [praat.get_value_at_time(2, time) for time in frames["time"]], 1e-6
    )


def test_level_and_offset_change_nothing():
    soundfile.write("plain.wav", SPEECH, RATE, "DOUBLE")
    soundfile.write("faint.wav", SPEECH / 300 + 0.2, RATE, "DOUBLE")
    plain, faint = measured("plain.wav"), measured("faint.wav")
    pd.testing.assert_frame_equal(faint.frames, plain.frames, rtol=2e-3)
    assert faint.quality == plain.quality


def test_a_time_range_keeps_the_files_own_times_and_accounts_for_every_frame():
    whole, part = measured("a.wav"), measured("a.wav", start=2, end=5)
    assert part.seconds == 3 and part.frames["time"].between(2, 5).all()
    assert len(part.frames) + sum(part.dropped.values()) == pytest.approx(300, abs=6)
    expected = np.interp(part.frames["time"], whole.frames["time"], whole.frames["F2"])
    assert np.median(np.abs(part.frames["F2"] - expected)) < 1
    with pytest.raises(InputError, match="ends at 8.00 s"):
        measured("a.wav", start=2000)


def test_quality_finds_the_band_the_noise_and_the_clipping():
    write_wav("clipped.wav", SPEECH / np.quantile(np.abs(SPEECH), 0.98), RATE)
    fs.degrade("a.wav", "poor", band=(400, 3000), snr=15)
    clean, clipped, poor = assess_sources(
        [Source(path) for path in ("a.wav", "clipped.wav", "poor/0001-a.wav")]
    )
    assert clean == measured("a.wav").quality
    assert clean.clipped == 0 and clipped.clipped == pytest.approx(0.02, abs=0.002)
    assert clean.low_hz < 200 < poor.low_hz < 450 and 2900 < poor.high_hz < 3800
    assert poor.snr_db == pytest.approx(15, abs=4) and clean.snr_db > 25


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (np.zeros(3 * RATE), "silent"),
        (np.full(3 * RATE, 0.1), "silent"),
        (np.random.default_rng(1).normal(0, 0.1, 10 * RATE), "too little speech"),
        (0.5 * np.sin(2 * np.pi * 440 * np.arange(3 * RATE) / RATE), "pure tone"),
        (SPEECH[1600:3200], "too short"),
        (np.zeros(0), "too short"),
        (np.r_[SPEECH, np.nan], "not numbers"),
        (b"", "0 bytes"),
        (b"This is a transcript.\n", "neither audio nor a table"),
        (b"hello there\nthis is text\n", "holds text"),
        (None, "does not exist"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_speech_ends_in_one_message(folder, capsys, content, cause):
    if isinstance(content, bytes):
        (folder / "bad.wav").write_bytes(content)
    elif content is not None:
        soundfile.write("bad.wav", content, RATE, "FLOAT")
    assert main(["measure", "bad.wav", "--out", "out.csv"]) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert "bad.wav" in message and cause in message
    assert not (folder / "out.csv").exists()


def test_a_steady_sound_that_passes_for_a_vowel_gets_a_note():
    write_wav("held.wav", np.tile(SPEECH[3200:3360], 200), RATE)
    with pytest.warns(FormantstatWarning, match="level hardly varies"):
        fs.measure("held.wav")


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_written_table_reads_back_as_the_audio(name):
    for _ in range(2):
        assert main(["measure", "a.wav", "--out", name]) == 0
    audio, table = measured("a.wav"), measured(name)
    pd.testing.assert_frame_equal(table.frames, audio.frames, check_exact=True)
    assert (table.kind, table.origin, table.settings) == ("table", audio.origin, DEFAULT)
    assert table.vowel_seconds == audio.vowel_seconds and overlaps(table, audio)
    assert main(["measure", "b.wav", "--out", name]) == 1
    assert main(["measure", name, "--out", name, "--overwrite"]) == 1


def test_several_recordings_are_never_pooled():
    assert main(["measure", "list.csv", "--out", "all.csv", "--preset", "becker2008"]) == 0
    assert is_frames_table("all.csv") and not is_frames_table("list.csv")
    with pytest.raises(InputError, match="2 recordings"):
        measured("all.csv")
    for table in ("all.csv", fs.measure("list.csv", preset="becker2008")):
        parts = split_frames(table)
        assert [(entry.name, entry.speaker, entry.session) for entry, _ in parts] == [
            ("a.wav", "007", "1"),
            ("b.wav", "7", None),
        ]
        assert parts[0][1].origin == origin_of(preset("becker2008")) != origin_of(DEFAULT)
        assert [entry.speaker for entry, _ in split_frames(table, where={"sex": "F"})] == ["7"]


def test_a_column_may_come_from_the_manifest_for_one_file_and_from_the_table_for_another(folder):
    (folder / "t.csv").write_text("F1,F2,vowel\n300,2200,i\n700,1200,a\n")
    (folder / "u.csv").write_text("F1,F2\n320,800\n")
    (folder / "mixed.csv").write_text("path,speaker,vowel\nt.csv,ann,\nu.csv,bo,u\n")
    labels = fs.measure("mixed.csv")[["speaker", "vowel"]].to_numpy().tolist()
    assert labels == [["ann", "i"], ["ann", "a"], ["bo", "u"]]


def test_bad_recordings_are_named_together_and_skipped_only_on_request(folder, capsys):
    write_wav("quiet.wav", np.zeros(RATE), RATE)
    write_wav("brief.wav", SPEECH[:100], RATE)
    command = ["measure", "a.wav", "quiet.wav", "brief.wav", "--out", "out.csv"]
    for options, status in (([], 1), (["--skip-bad"], 0)):
        assert main(command + options) == status
        message = capsys.readouterr().err
        assert "quiet.wav" in message and "brief.wav" in message
        assert (folder / "out.csv").exists() == (status == 0)


def test_frames_keep_their_record_whole_and_their_origin_when_cut_or_joined():
    first, second = fs.measure("a.wav"), fs.measure("b.wav")
    record = measured("a.wav").record()
    assert as_measurement(first).record() == Measurement.from_record(record, first).record() == record
    joined = pd.concat([first.assign(speaker="a"), second.assign(speaker="b")])
    for part in (as_measurement(first[:100]), *(measurement for _, measurement in split_frames(joined))):
        assert (part.origin, part.quality) == (record["origin"], None)
    unlike = pd.concat([first, fs.measure("b.wav", preset="becker2008")])
    assert as_measurement(unlike).settings is None


def test_missing_optional_values_are_counted_when_a_method_needs_them():
    table = as_measurement(pd.DataFrame({"f1": [500, 510], "f2": [1500, 1510], "f0": [100, 0]}))
    assert len(table.complete(["F1"]).frames) == 2
    assert table.complete(["F1", "F0"]).dropped == {"missing F0": 1}
    with pytest.raises(InputError, match="has no B1"):
        table.complete(["B1"])


def test_the_same_speech_is_found_under_any_name():
    soundfile.write("softer.flac", 0.37 * soundfile.read("a.wav")[0], RATE)
    write_wav("both.wav", np.column_stack([SPEECH + 0.1 * OTHER, OTHER + 0.1 * SPEECH]), RATE)
    whole = measured("a.wav")
    bare = pd.DataFrame(whole.frames[50:350].to_dict("list"))
    noisy = Channel(noise=20)
    assert overlaps(whole, measured("softer.flac", noisy)) and overlaps(whole, as_measurement(bare))
    assert not overlaps(whole, measured("b.wav"))
    assert not overlaps(measured("both.wav", channel=1), measured("both.wav", channel=2))
    ranges = [measured("a.wav", noisy, start=start, end=end) for start, end in ((0, 4), (4, 8), (3.003, 5))]
    assert find_overlaps([marks(part) for part in ranges]) == [(0, 2), (1, 2)]


@pytest.mark.parametrize(("container", "subtype"), [("FLAC", "PCM_16"), ("MP3", None), ("WAV", "GSM610")])
def test_a_trimmed_and_converted_copy_is_found(container, subtype):
    speech, session = (synthesise_speech(1, session, seconds=20) for session in (1, 2))
    write_wav("whole.wav", speech, 8000)
    write_wav("later.wav", session, 8000)
    soundfile.write("copy", 0.6 * speech[23_457:140_000], 8000, subtype, format=container)
    all_marks = [marks(measured(name)) for name in ("whole.wav", "later.wav", "b.wav", "copy")]
    assert find_overlaps(all_marks) == find_overlaps(all_marks, first_new=3) == [(0, 3)]
    assert find_overlaps([*all_marks, marks(measured("b.wav", end=4))], first_new=4) == [(2, 4)]


def test_simulated_frames_are_not_taken_for_copies():
    random, frames = np.random.default_rng(1), measured("a.wav").frames
    vowels = [{"F1": random.normal(500, 50, 900), "F2": random.normal(1500, 60, 900)} for _ in range(40)]
    tables = [
        pd.DataFrame(each | {"time": np.arange(900) / 100, "F0": random.normal(120, 2, 900)})
        for each in vowels
    ]
    same_melody = frames.assign(F2=np.roll(frames["F2"], 200))
    assert find_overlaps([marks(as_measurement(table)) for table in (*tables, frames, same_melody)]) == []


def test_marks_are_as_saved_systems_hold_them():
    steps = np.arange(400)
    frames = pd.DataFrame(
        {"time": steps / 100, "F1": 400 + steps, "F2": 1500 - steps, "F0": 100.5 + steps % 90}
    )
    found = marks(as_measurement(frames))
    assert (len(found), int(found.sum())) == (80, 15345571116885584532)


def test_the_cache_follows_the_front_ends_code(folder, monkeypatch):
    shutil.copytree(Path(fs.__file__).parent, "copy", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(cache, "__file__", "copy/acoustics/cache.py")
    fs.measure("a.wav")
    for entries, module in enumerate(("acoustics/analysis.py", "acoustics/measuring.py", "io/audio.py"), 2):
        with (folder / "copy" / module).open("a") as file:
            file.write("# changed")
        monkeypatch.setattr(cache, "_CODE_DIGEST", cache._code_digest())
        fs.measure("a.wav")
        assert len(cache_files()) == entries


def test_copies_share_one_decoding_and_a_repeated_run_needs_none(folder, monkeypatch):
    decoded = []
    decode = measuring.open_recording
    monkeypatch.setattr(measuring, "open_recording", lambda *given: decoded.append(given) or decode(*given))
    channels = (None, Channel(noise=20))
    first = measure_sources([(Source("a.wav"), channel) for channel in channels], DEFAULT)
    (folder / "a.wav").rename("renamed.wav")
    again = measure_sources([(Source("renamed.wav"), channel) for channel in channels], DEFAULT)
    assert len(decoded) == 1 and not first[0].frames.equals(first[1].frames)
    for old, new in zip(first, again, strict=True):
        pd.testing.assert_frame_equal(new.frames, old.frames, check_exact=True)
        assert new.record() == old.record() | {"source": Source("renamed.wav").state()}


def test_the_cache_follows_content_and_settings_and_survives_damage(folder):
    frames = fs.measure("a.wav")
    (entry,) = cache_files()
    assert entry.stat().st_mode & 0o077 == 0 and entry.parent.stat().st_mode & 0o077 == 0
    entry.write_bytes(entry.read_bytes()[:500])
    assert fs.measure("a.wav").equals(frames)
    assert not fs.measure("a.wav", preset="becker2008").equals(frames)
    (folder / "b.wav").replace("a.wav")
    assert not fs.measure("a.wav").equals(frames)


def test_the_cache_is_shown_cleared_and_turned_off(folder, monkeypatch, capsys):
    fs.measure("a.wav")
    (folder / "cache" / "mine.txt").write_text("keep")
    assert main(["cache"]) == 0 and str(folder / "cache") in capsys.readouterr().out
    assert clear_cache() == 1
    assert main(["measure", "a.wav", "--out", "out.csv", "--no-cache"]) == 0
    monkeypatch.setenv("FORMANTSTAT_CACHE", "off")
    fs.measure("a.wav")
    assert [path.name for path in (folder / "cache").iterdir()] == ["mine.txt"] and not (
        folder / "off"
    ).exists()


def test_degrade_imitates_a_case_recording_and_writes_a_manifest(folder):
    fs.degrade("b.wav", "case", band=(300, 2500), snr=15)
    command = ["degrade", "list.csv", "--like", "case/0001-b.wav", "--out", "fitted", "--where", "sex=M"]
    assert main(command) == 0 and main(command) == 1
    (row,) = pd.read_csv("fitted/manifest.csv", dtype=str).itertuples()
    assert (row.speaker, row.session, row.condition, row.sex) == ("007", "1", "degraded", "M")
    case, copy = assess_sources([Source("case/0001-b.wav"), Source(folder / "fitted" / row.path)])
    assert copy.snr_db == pytest.approx(case.snr_db, abs=4)
    assert copy.high_hz == pytest.approx(case.high_hz, rel=0.15)
