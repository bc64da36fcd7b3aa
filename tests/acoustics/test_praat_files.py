import numpy as np
import pandas as pd
import parselmouth
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from parselmouth.praat import call

import formantstat as fs
from formantstat.acoustics.praat_files import read_textgrid
from formantstat.acoustics.recording import Selection
from formantstat.acoustics.synthesis import synthesise_speech
from formantstat.acoustics.tabled import as_measurement
from formantstat.cli import main
from formantstat.errors import FormantstatWarning, InputError
from formantstat.io.audio import write_wav
from formantstat.io.source import Source
from formantstat.io.textgrid import merge_spans, within

FORMS = ["Save as text file", "Save as short text file", "Save as binary file"]
SPEECH = synthesise_speech(1, seconds=6)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("praat")
    write_wav(folder / "call.wav", SPEECH, 8000)
    assert main(["inspect", str(folder / "call.wav"), "--out", str(folder / "check")]) == 0
    return folder


def turns(path, form=FORMS[0], end=6.0):
    grid = call("Create TextGrid", 0, end, "話者 clicks words", "clicks")
    for time in (1, 2.5, 4, 5.5):
        call(grid, "Insert boundary", 1, time)
    for interval, label in {2: "Zoe\u0308", 3: "other", 4: "Zoë "}.items():
        call(grid, "Set interval text", 1, interval, label)
    call(grid, form, str(path))
    return path


@pytest.mark.parametrize("form", FORMS)
def test_a_tier_and_labels_choose_one_speaker(folder, tmp_path, form):
    audio, grid = folder / "call.wav", turns(tmp_path / "turns", form)
    chosen = as_measurement(fs.measure(audio, textgrid=grid, tier="話者", labels="Zoë"))
    times, whole = chosen.frames["time"], fs.measure(audio)
    assert chosen.seconds == 3 and (times.between(1, 2.5) | times.between(4, 5.5)).all() and times.max() > 5
    assert np.median(np.abs(chosen.frames["F2"] - np.interp(times, whole["time"], whole["F2"]))) < 1
    assert chosen.quality.snr_db == pytest.approx(as_measurement(whole).quality.snr_db, abs=3)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({}, "Choose a tier.*話者, words"),
        ({"tier": "phones"}, "no tier"),
        ({"tier": "clicks"}, "marks points"),
        ({"tier": 1, "labels": "Bo"}, "labels are: Zoë, other"),
        ({"tier": 1, "start": 5.6}, "between start and end"),
    ],
)
def test_a_choice_that_fits_nothing_says_what_there_is(folder, tmp_path, choice, message):
    with pytest.raises(InputError, match=message):
        fs.measure(folder / "call.wav", textgrid=turns(tmp_path / "turns"), **choice)


def test_a_textgrid_made_on_praats_decoding_of_an_mp3_is_aligned(tmp_path):
    path = tmp_path / "call.mp3"
    soundfile.write(path, SPEECH, 8000)
    heard = parselmouth.Sound(str(path))
    delay = np.correlate(heard.values[0, :12000], SPEECH[:8000]).argmax() / 8000
    assert delay > 0.02
    for end, shift in ((heard.xmax, delay), (6.0, 0)):
        source = Source(path, textgrid=turns(tmp_path / "turns", end=end), tier="1", labels=("other",))
        np.testing.assert_allclose(Selection.of(source).chosen, [[2.5 - shift, 4 - shift]], atol=5e-4)


@pytest.mark.parametrize("form", [*FORMS, "table", "object"])
def test_praats_formant_and_table_files(tmp_path, form):
    formant, path = parselmouth.Sound(SPEECH[:8000], 8000).to_formant_burg(0.01, 4, 4000), tmp_path / "saved"
    if form in FORMS:
        call(formant, form, str(path))
    else:
        table = call(formant, "Down to Table", False, True, 6, False, 3, True, 3, True)
        call(table, "Save as tab-separated file" if form == "table" else FORMS[0], str(path))
    read = as_measurement(fs.measure(path))
    assert read.origin == "Praat" and len(read.frames) + sum(read.dropped.values()) == formant.n_frames
    for column, query in {"F2": formant.get_value_at_time, "B2": formant.get_bandwidth_at_time}.items():
        np.testing.assert_allclose(
            read.frames[column], [query(2, time) for time in read.frames["time"]], atol=1e-3
        )


def test_an_export_reads_back_unchanged_and_is_not_overwritten(folder):
    frames = fs.measure(folder / "call.wav")
    pd.testing.assert_frame_equal(fs.measure(folder / "check" / "call.Formant"), frames)
    pd.testing.assert_frame_equal(
        fs.measure(folder / "call.wav", textgrid=folder / "check" / "call.TextGrid"), frames
    )
    assert parselmouth.Sound(str(folder / "check" / "call.sound.wav")).duration == pytest.approx(6, abs=0.01)
    assert main(["inspect", str(folder / "call.wav"), "--out", str(folder / "check")]) == 1


def test_a_track_corrected_in_praat_is_used(folder, tmp_path):
    original = as_measurement(fs.measure(folder / "call.wav"))
    formant = parselmouth.read(str(folder / "check" / "call.Formant"))
    call(formant, "Formula (frequencies)", "if row = 2 then self + 25 else self fi")
    call(formant, FORMS[2], str(tmp_path / "call.Formant"))
    assert as_measurement(fs.measure(tmp_path / "call.Formant")).origin == "Praat"
    (tmp_path / "call.frames.csv").write_bytes((folder / "check" / "call.frames.csv").read_bytes())
    with pytest.warns(FormantstatWarning, match=f"{len(original.frames)} frames changed"):
        corrected = as_measurement(fs.measure(tmp_path / "call.Formant"))
    pd.testing.assert_frame_equal(corrected.frames, original.frames.assign(F2=original.frames["F2"] + 25))
    assert corrected.origin == original.origin
    table = str(tmp_path / "call.frames.csv")
    assert main(["measure", str(tmp_path / "call.Formant"), "--out", table, "--overwrite"]) == 1


def test_a_selection_corrected_in_praat_removes_and_adds_frames(folder, tmp_path):
    grid = parselmouth.read(str(folder / "check" / "call.TextGrid"))
    intervals = read_textgrid(folder / "check" / "call.TextGrid")[0].intervals
    for number, (start, _, _) in enumerate(intervals, 1):
        call(grid, "Set interval text", 1, number, "vowel" if start > 3 else "")
    call(grid, FORMS[0], str(tmp_path / "mine.TextGrid"))
    automatic = fs.measure(folder / "call.wav")["time"]
    by_hand = fs.measure(folder / "call.wav", textgrid=tmp_path / "mine.TextGrid")["time"]
    assert by_hand.min() > 3 and set(by_hand) > set(automatic[automatic > by_hand.min() - 0.001])


def test_the_plot_shows_the_kept_frames(folder):
    inspection = fs.inspect(folder / "call.wav")
    (axes,) = inspection.plot(1, 3).axes
    kept = inspection.measurement.frames.query("1 <= time <= 3")
    np.testing.assert_array_equal(axes.lines[1].get_xydata(), kept[["time", "F1"]])


@given(pairs=st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), min_size=1))
def test_merged_spans_hold_the_same_times(pairs):
    times = np.arange(0, 21, 0.5)
    expected = [any(start <= time < end for start, end in pairs) for time in times]
    assert within(times, merge_spans(np.array(pairs, float))).tolist() == expected


@pytest.mark.filterwarnings("ignore:Ignored 1 null")
@pytest.mark.parametrize("name", ["call.TextGrid", "call.Formant"])
@given(at=st.integers(0, 400), insert=st.sampled_from([None, b"-", b'"', b"9", b"\xff", b"\0", b"\n0\n"]))
def test_damaged_praat_files_raise_only_our_errors(folder, name, at, insert):
    data, path = (folder / "check" / name).read_bytes(), folder / "damaged"
    path.write_bytes(data[:at] if insert is None else data[:at] + insert + data[at:])
    try:
        Selection.of(Source(folder / "call.wav", textgrid=path)) if "Grid" in name else fs.measure(path)
    except InputError as error:
        assert str(path) in str(error)
