import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import signal

from formantstat.acoustics.channel import Channel, degrade, varied_channel
from formantstat.acoustics.codecs import CODECS
from formantstat.acoustics.matching import match_channels
from formantstat.acoustics.quality import Quality, QualityMeter
from formantstat.acoustics.synthesis import synthesise_speech
from formantstat.errors import InputError

RATE = 8000
SPEECH = synthesise_speech(2, seconds=4)
STUDIO = Quality("pcm_s16le", 16000, 90, 7600, 50, 0)
MOBILE = Quality("gsm_ms", 8000, 220, 3470, 45, 0)


def through(samples, channel, rate=RATE):
    return np.concatenate(list(degrade([samples], rate, channel)))


def quality_of(samples, codec, rate):
    meter = QualityMeter(codec, rate)
    meter.add(samples)
    return meter.quality()


def test_the_band_is_a_butterworth_filters_and_the_response_is_as_given():
    noise = np.random.default_rng(1).normal(size=4 * RATE)
    passed = through(noise, Channel(band=(300, 3400), response=(-6, 6)))
    hertz, cross = signal.csd(noise, passed, RATE, nperseg=1024)
    gain = np.abs(cross) / signal.welch(noise, RATE, nperseg=1024)[1]
    expected = 10 ** ((12 * hertz / 4000 - 6) / 20)
    for edge, kind in ((300, "highpass"), (3400, "lowpass")):
        expected *= np.abs(signal.freqz(*signal.butter(4, edge, kind, fs=RATE), hertz, fs=RATE)[1])
    inside = (hertz > 200) & (hertz < 3600)
    assert np.ptp(20 * np.log10(gain[inside] / expected[inside])) < 1


@pytest.mark.parametrize("slope", [0, -6])
def test_noise_is_as_far_down_as_asked(slope):
    tone = np.sin(2 * np.pi * 1000 * np.arange(4 * RATE) / RATE)
    clean = through(tone, Channel())
    noise = through(tone, Channel(noise=20, noise_slope=slope)) - clean
    heard = signal.sosfilt(signal.butter(4, (300, 3400), "bandpass", fs=RATE, output="sos"), noise)
    assert 20 * np.log10(clean.std() / heard.std()) == pytest.approx(20, abs=0.5)


@pytest.mark.parametrize("codec", CODECS)
def test_a_codec_changes_the_sound_and_keeps_its_length_and_timing(codec):
    clean, coded = through(SPEECH, Channel()), through(SPEECH, Channel(codec=codec))
    assert len(coded) == len(SPEECH)
    assert not np.allclose(coded, clean, atol=1e-4)
    assert abs(signal.correlate(coded, clean).argmax() - len(clean) + 1) <= 2


def test_varied_channels_are_seeded_and_broad_and_can_be_saved():
    channels = [varied_channel(seed) for seed in range(100)]
    assert channels[7] == varied_channel(7) == Channel.from_state(json.loads(json.dumps(channels[7].state())))
    assert len({one.codec for one in channels}) > 4
    assert {(one.band is None, one.noise is None) for one in channels} >= {(True, True), (False, False)}


def test_only_the_better_side_is_changed_whichever_it_is():
    better, poorer = match_channels([STUDIO], [MOBILE])
    assert poorer is None
    assert (better.codec, better.noise) == ("gsm", None)
    assert better.band == pytest.approx((300, 3400), rel=0.03)
    assert match_channels([MOBILE], [], [STUDIO]) == (None, None, better)


def test_each_side_gets_what_only_the_other_has_suffered():
    for_noisy, for_mobile = match_channels([replace(STUDIO, snr_db=20)], [MOBILE])
    assert (for_noisy.codec, for_noisy.noise) == ("gsm", None)
    assert (for_mobile.codec, for_mobile.band) == (None, None)
    assert for_mobile.noise == pytest.approx(20, abs=0.1)


def test_like_conditions_are_left_alone_despite_one_odd_recording():
    other = replace(MOBILE, low_hz=250, snr_db=41)
    assert match_channels([MOBILE], [other, other, replace(MOBILE, snr_db=10)]) == (None, None)


def test_matching_brings_a_recording_to_the_others_quality():
    wide = synthesise_speech(2, seconds=8, rate=16000)
    poor = through(synthesise_speech(2, 2, seconds=8), Channel(band=(300, 3000), noise=20, codec="gsm"))
    wanted = quality_of(poor, "gsm_ms", RATE)
    channel, _ = match_channels([quality_of(wide, "pcm_s16le", 16000)], [wanted])
    reached = quality_of(through(wide, channel, 16000), "pcm_s16le", 16000)
    assert reached.high_hz == pytest.approx(wanted.high_hz, rel=0.08)
    assert reached.snr_db == pytest.approx(wanted.snr_db, abs=3)


@pytest.mark.parametrize("wrong", [{"band": (3400, 300)}, {"codec": "vinyl"}, {"noise": float("nan")}])
def test_impossible_channels_are_refused(wrong):
    with pytest.raises(InputError):
        Channel(**wrong)
