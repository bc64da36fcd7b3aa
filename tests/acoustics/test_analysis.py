from io import StringIO
from itertools import product

import numpy as np
import pandas as pd
import parselmouth
import pytest
from parselmouth.praat import call

from formantstat.acoustics import analysis
from formantstat.acoustics.analysis import analyse
from formantstat.acoustics.channel import Channel, degrade
from formantstat.acoustics.praat_lpc import resonances
from formantstat.acoustics.settings import PRESETS, Settings, preset
from formantstat.acoustics.synthesis import VOWELS, synthesise_speech, synthesise_vowel
from formantstat.acoustics.tracking import cheapest_path, track_formants
from formantstat.errors import InputError

RATE = 8000
DEFAULT = preset("default")
SPEECH = synthesise_speech(3, seconds=3)
FORMANTS = ["F1", "F2", "F3"]
# F0, the scale of F1 to F3, and F4 and F5.
VOICES = {"man": (110, 1.0, (3400, 4400)), "woman": (200, 1.15, (4100, 5000))}


def test_unfiltered_frames_are_praats_own():
    frames = analyse([SPEECH], preset("praat")).tracks
    praat = parselmouth.Sound(SPEECH, RATE).to_formant_burg(0.01, 4, 4000)
    table = call(praat, "Down to Table", False, True, 9, False, 3, False, 9, True)
    expected = pd.read_csv(StringIO(call(table, "List", False)), sep="\t", na_values="--undefined--")
    np.testing.assert_allclose(frames["time"], expected["time(s)"], atol=1e-8)
    for name in ("F1", "F2", "F3", "B1", "B2", "B3"):
        np.testing.assert_allclose(frames[name], expected[f"{name}(Hz)"], rtol=1e-6)


def test_tracked_formants_are_among_praats_poles():
    frames = analyse([SPEECH], DEFAULT).frames
    lpc = call(parselmouth.Sound(SPEECH, RATE), "To LPC (autocorrelation)", 12, 0.025, 0.01, 454)
    praat = call(lpc, "To Formant")
    poles = np.array([[praat.get_value_at_time(n, time) for n in range(1, 7)] for time in frames["time"]])
    errors = np.nanmin(np.abs(poles[:, None] / frames[FORMANTS].to_numpy()[:, :, None] - 1), axis=2)
    assert len(frames) > 100
    assert np.quantile(errors, 0.95) < 0.002


def test_resonances_are_the_polynomials_roots():
    random = np.random.default_rng(1)
    frequencies = np.sort(random.uniform(100, 3900, (200, 6)))
    bandwidths = random.uniform(30, 900, (200, 6))
    poles = np.exp(np.pi * (2j * frequencies - bandwidths) / RATE)
    coefficients = np.array([np.poly([*own, *own.conj()]).real[1:] for own in poles])
    np.testing.assert_allclose(resonances(coefficients, RATE), (frequencies, bandwidths), rtol=1e-5)


@pytest.mark.parametrize("vowel", VOWELS)
@pytest.mark.parametrize(("f0", "scale", "above"), VOICES.values(), ids=VOICES)
def test_a_synthesised_vowels_formants_are_found_within_five_percent(vowel, f0, scale, above):
    truth = scale * np.array(VOWELS[vowel])
    frames = analyse([synthesise_vowel([*truth, *above], f0=f0)], DEFAULT).frames
    errors = np.abs(frames[FORMANTS].median().to_numpy() / truth - 1)
    assert len(frames) > 80
    # With one harmonic under F1, linear prediction is drawn towards the second.
    assert errors[0] < (0.1 if truth[0] < 2 * f0 else 0.05)
    assert errors[1:].max() < 0.05
    np.testing.assert_allclose(frames["F0"].median(), f0, rtol=0.01)


@pytest.mark.parametrize("vowel", VOWELS)
@pytest.mark.parametrize(("f0", "scale", "above"), VOICES.values(), ids=VOICES)
def test_f3_is_not_mistaken_on_the_telephone(vowel, f0, scale, above):
    truth = scale * np.array(VOWELS[vowel])
    sound = degrade([synthesise_vowel([*truth, *above], f0=f0)], RATE, Channel(band=(300, 3400), codec="gsm"))
    np.testing.assert_allclose(analyse(sound, DEFAULT).frames["F3"].median(), truth[2], rtol=0.05)


@pytest.mark.parametrize("f0", [75, 110, 220, 330])
def test_f0_is_found_without_its_fundamental(f0):
    vowel = synthesise_vowel(VOWELS["e"], f0=f0)
    frames = analyse(degrade([vowel], RATE, Channel(band=(400, 3400), codec="gsm")), DEFAULT).frames
    assert np.mean(np.abs(frames["F0"] / f0 - 1) < 0.06) > 0.95


@pytest.mark.parametrize("name", [name for name in PRESETS if PRESETS[name].selection])
def test_level_offset_and_blocks_change_nothing(name):
    speech = synthesise_speech(3, seconds=2, rate=preset(name).rate)
    plain = analyse([speech], preset(name))
    changed = analyse(np.array_split(speech / 1000 - 0.3, 7), preset(name))
    pd.testing.assert_frame_equal(changed.frames, plain.frames, rtol=1e-5, atol=1e-5)
    assert changed.dropped == plain.dropped


def test_a_long_signal_in_pieces_gives_the_same_frames(monkeypatch):
    whole = analyse([SPEECH], DEFAULT).frames
    monkeypatch.setattr(analysis, "_FRAMES_AT_ONCE", 100)
    pieces = analyse([SPEECH], DEFAULT).frames
    np.testing.assert_array_equal(pieces["time"], whole["time"])
    assert np.isclose(pieces, whole, rtol=1e-4).all(axis=1).mean() > 0.95


def test_filling_in_dropped_frames_leaves_the_kept_ones():
    plain, filled = (analyse([SPEECH], DEFAULT, all_frames=choice) for choice in (False, True))
    pd.testing.assert_frame_equal(filled.frames, plain.frames)
    assert filled.tracks["F1"].count() > plain.tracks["F1"].count()
    assert len(plain.frames) + sum(plain.dropped.values()) == len(plain.tracks)


@pytest.mark.parametrize(
    "signal",
    [np.zeros(RATE), np.random.default_rng(1).normal(size=RATE), np.sin(0.4 * np.arange(RATE)), np.ones(10)],
    ids=["silence", "noise", "tone", "too short"],
)
def test_what_is_not_a_vowel_gives_no_frames(signal):
    assert analyse([signal], DEFAULT).frames.empty


def test_the_tracker_passes_over_a_broad_extra_pole():
    frequencies = np.tile([500.0, 1500, 2500, 3400, np.nan], (5, 1))
    bandwidths = np.where(np.isnan(frequencies), np.nan, 100)
    frequencies[2], bandwidths[2] = [500, 1000, 1500, 2500, 3400], [100, 600, 100, 100, 100]
    found, _ = track_formants(frequencies, bandwidths, np.arange(5) > 0, 4, 110)
    np.testing.assert_array_equal(found, np.tile([500, 1500, 2500, 3400], (5, 1)))


@pytest.mark.parametrize("seed", range(5))
def test_the_cheapest_path_is_the_cheapest_of_all(seed):
    random = np.random.default_rng(seed)
    costs, positions, at = random.random((5, 3)), random.random((5, 3, 2)), np.arange(5)
    joined = np.array([False, True, True, False, True])

    def cost(path):
        return costs[at, path].sum() + (np.diff(positions[at, path], axis=0)[joined[1:]] ** 2).sum()

    assert tuple(cheapest_path(costs, positions, joined)) == min(product(range(3), repeat=5), key=cost)


def test_the_papers_preset_has_its_pre_emphasis():
    settings = preset("becker2008")
    assert np.exp(-2 * np.pi * settings.pre_emphasis_from / settings.rate) == pytest.approx(0.7, abs=1e-3)


@pytest.mark.parametrize("wrong", [{"order": 4}, {"rate": 100}, {"time_step": 0.01003}, {"formants": "4"}])
def test_impossible_settings_are_refused(wrong):
    with pytest.raises(InputError):
        Settings(**wrong)
