import struct

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import formantstat as fs
from formantstat.acoustics.synthesis import synthesise_speech
from formantstat.errors import FormantstatWarning, InputError
from formantstat.io import audio
from formantstat.io.audio import open_audio, resample, write_wav

RATE = 16000
SPEECH = synthesise_speech(3, seconds=5, rate=RATE)
EVERYTHING = np.array([[0, np.inf]])


def decode(path, channel=None, spans=EVERYTHING):
    with open_audio(path, channel) as sound:
        return np.concatenate([np.zeros(0), *sound.blocks(spans)])


def at_rate(rate):
    return np.concatenate(list(resample([SPEECH], RATE, rate)))


def encode(path, container, codec, rate, video=False, tracks=1):
    with av.open(str(path), "w", format=container) as file:
        picture = file.add_stream("mpeg4", rate=1, width=32, height=32) if video else None
        streams = [file.add_stream(codec, rate=rate, layout="mono") for _ in range(tracks)]
        for stream in streams:
            stream.codec_context.bit_rate = 64000
        if picture:
            file.mux(
                picture.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))) + picture.encode()
            )
        for stream in streams:
            frame = av.AudioFrame.from_ndarray(at_rate(rate)[None].astype(np.float32), "flt", "mono")
            frame.sample_rate, frame.pts = rate, 0
            file.mux(stream.encode(frame) + stream.encode())


def f2_error(path, original):
    """The median error at the same moments. The median of a few synthetic vowels would jump between them."""
    frames, expected = fs.measure(path), fs.measure(original)
    assert len(frames) > 0.8 * len(expected)
    return np.median(np.abs(frames["F2"] / np.interp(frames["time"], expected["time"], expected["F2"]) - 1))


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    path = tmp_path_factory.mktemp("audio") / "plain.wav"
    write_wav(path, SPEECH, RATE)
    return path


@pytest.mark.parametrize(
    ("container", "subtype", "rate"),
    [
        ("WAV", "PCM_U8", 11025),
        ("WAV", "PCM_24", 96000),
        ("WAV", "FLOAT", 44100),
        ("WAV", "DOUBLE", 8000),
        ("WAV", "ULAW", 8000),
        ("WAV", "ALAW", 8000),
        ("WAV", "GSM610", 8000),
        ("WAV", "IMA_ADPCM", 16000),
        ("WAV", "MS_ADPCM", 16000),
        ("RF64", "PCM_16", 16000),
        ("FLAC", "PCM_16", 22050),
        ("AIFF", "PCM_16", 16000),
        ("AU", "ULAW", 8000),
        ("NIST", "ULAW", 8000),
        ("NIST", "PCM_16", 16000),
        ("OGG", "VORBIS", 32000),
    ],
)
def test_what_libsndfile_writes_is_known_by_content(plain, tmp_path, container, subtype, rate):
    path = tmp_path / "misnamed.csv"
    soundfile.write(path, at_rate(rate), rate, subtype, format=container)
    expected = soundfile.read(path, frames=rate)[0]
    np.testing.assert_allclose(decode(path)[:rate], expected, atol=0.02 if subtype == "MS_ADPCM" else 1e-3)
    assert f2_error(path, plain) < 0.04


@pytest.mark.parametrize(
    ("container", "codec", "rate", "video"),
    [
        ("mp3", "libmp3lame", 44100, False),
        ("ogg", "libopus", 48000, False),
        ("ipod", "aac", 44100, False),
        ("asf", "wmav2", 44100, False),
        ("mp4", "aac", 48000, True),
        ("matroska", "libopus", 48000, True),
    ],
)
def test_voice_notes_and_videos(plain, tmp_path, container, codec, rate, video):
    encode(tmp_path / "note", container, codec, rate, video)
    assert f2_error(tmp_path / "note", plain) < 0.04


def test_mp3_keeps_its_timing(tmp_path):
    soundfile.write(tmp_path / "note", SPEECH, RATE, format="MP3")
    assert np.corrcoef(decode(tmp_path / "note")[: len(SPEECH)], SPEECH)[0, 1] > 0.99


def test_amr_is_decoded(tmp_path):
    # No encoder is at hand, so these are 50 frames of 12.2 kbit/s with random contents.
    frames = (b"\x3c" + np.random.default_rng(seed).bytes(31) for seed in range(50))
    (tmp_path / "note").write_bytes(b"#!AMR\n" + b"".join(frames))
    samples = decode(tmp_path / "note")
    assert len(samples) == 8000 and samples.std() > 0


def test_a_tag_in_another_encoding_does_no_harm(plain, tmp_path):
    data = plain.read_bytes()
    tag = b"LIST" + struct.pack("<I", 18) + b"INFOINAM" + struct.pack("<I", 6) + b"Jos\xe9 \0"
    (tmp_path / "tagged.wav").write_bytes(data[:36] + tag + data[36:])
    np.testing.assert_array_equal(decode(tmp_path / "tagged.wav"), decode(plain))


def test_differing_channels_need_a_choice_and_identical_ones_do_not(plain, tmp_path):
    for name, other in {
        "same": SPEECH,
        "quieter": SPEECH / 2,
        "other": SPEECH[::-1],
        "dead": 0 * SPEECH,
    }.items():
        write_wav(tmp_path / name, np.column_stack([SPEECH, other]), RATE)
    for name in ("same", "quieter"):
        np.testing.assert_array_equal(decode(tmp_path / name), decode(plain))
    for name in ("other", "dead"):
        with pytest.raises(InputError, match="2 channels that differ"):
            decode(tmp_path / name)
    np.testing.assert_array_equal(decode(tmp_path / "other", 2), decode(plain)[::-1])
    with pytest.raises(InputError, match="no channel 3"):
        decode(tmp_path / "other", 3)


def test_several_sound_tracks_need_a_choice(tmp_path):
    encode(tmp_path / "film", "matroska", "flac", RATE, tracks=2)
    with pytest.raises(InputError, match="2 sound tracks"):
        decode(tmp_path / "film")
    np.testing.assert_allclose(decode(tmp_path / "film", 2), SPEECH, atol=1e-4)


@given(cuts=st.lists(st.integers(0, len(SPEECH)), min_size=4, max_size=4, unique=True).map(sorted))
def test_spans_give_exactly_their_samples(plain, cuts):
    whole = decode(plain)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(audio, "BLOCK", 5000)
        part = decode(plain, spans=np.reshape(cuts, (2, 2)) / RATE)
    np.testing.assert_array_equal(part, np.r_[whole[cuts[0] : cuts[1]], whole[cuts[2] : cuts[3]]])


def test_a_truncated_file_is_measured_with_a_note(plain, tmp_path):
    (tmp_path / "cut.wav").write_bytes(plain.read_bytes()[:100_044])
    with pytest.warns(FormantstatWarning, match="cut short.*3.1 s"):
        fs.measure(tmp_path / "cut.wav")


def test_limits(plain, tmp_path, monkeypatch):
    write_wav(tmp_path / "slow.wav", SPEECH, 6000)
    with pytest.raises(InputError, match="6000 Hz"):
        decode(tmp_path / "slow.wav")
    monkeypatch.setattr(audio, "MAX_HOURS", 4 / 3600)
    with pytest.raises(InputError, match="longer than the limit"):
        fs.measure(plain, cache=False)
    assert len(fs.measure(plain, end=3, cache=False))


def test_a_playlist_is_not_followed(plain, tmp_path):
    (tmp_path / "plain.wav").write_bytes(plain.read_bytes())
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile plain.wav\n")
    with pytest.raises(InputError, match="not audio"):
        decode(tmp_path / "list.wav")


@pytest.mark.parametrize("container", ["WAV", "FLAC", "OGG", "NIST"])
@given(changes=st.dictionaries(st.integers(0, 200) | st.integers(0, 2000), st.integers(0, 255), max_size=6))
def test_damaged_audio_raises_only_our_errors(plain, container, changes):
    path = plain.with_name("damaged")
    soundfile.write(path, SPEECH[:RATE], RATE, format=container)
    data = bytearray(path.read_bytes())
    for at, byte in changes.items():
        data[at] = byte
    path.write_bytes(data)
    try:
        assert np.isfinite(decode(path)).all()
    except InputError as error:
        assert str(path) in str(error)
