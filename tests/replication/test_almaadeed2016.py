import numpy as np
import pandas as pd
import pytest

import formantstat as fs
from formantstat.acoustics.cepstra import MEL_FILTERS, mel_edges
from formantstat.cli import main
from formantstat.errors import InputError
from formantstat.replication import almaadeed_protocol as protocol
from formantstat.replication.almaadeed_rivals import ENVELOPE_CEPSTRA, envelope_formants
from formantstat.replication.almaadeed_studies import leads
from formantstat.speakers.vowel_filter import VowelTable


def voices(count, frames=400):
    """Speakers whose vowels are the table's, each scaled in a way of their own."""
    random, parts = np.random.default_rng(1), []
    for speaker in range(count):
        vowels = np.c_[VowelTable.english().mean, np.full(11, 3500)] * random.normal(1, 0.04, 4)
        hertz = vowels[random.integers(11, size=frames // 5).repeat(5)] * random.normal(1, 0.01, (frames, 4))
        table = pd.DataFrame(hertz, columns=["F1", "F2", "F3", "F4"])
        parts.append(table.assign(time=np.arange(frames) * 0.04, speaker=f"s{speaker}"))
    return pd.concat(parts, ignore_index=True)


@pytest.fixture(scope="module")
def experiment():
    return fs.replicate_almaadeed2016(voices(7))


def test_every_method_tells_distinct_voices_apart(experiment):
    results = experiment.results.set_index("method")
    assert len(results) == 10
    assert (results["accuracy"] > 0.7).all()
    assert results.loc["almaadeed2016", "published_accuracy"] == 0.9423
    assert "licensed" in experiment.text


def test_the_claims_follow_the_figures(experiment):
    held = experiment.tables["claims"].set_index("claim")["held"]
    accuracy = experiment.results.set_index("method")["accuracy"]
    assert (held["It identifies 92 to 97% of 3 s clips"] == "yes") == (accuracy["almaadeed2016"] >= 0.9215)
    assert accuracy["GMM"] == accuracy["GMM-UBM"]
    assert held["GMM-UBM beats GMM"] == "too close to tell"
    assert held["LPC formants do better than the MFCC envelope's"] == "not tested"
    assert list(experiment.tables["by_formants"]["formants"]) == [3, 4]


def test_the_report_holds_every_picture(experiment, tmp_path):
    experiment.save(tmp_path)
    assert (tmp_path / "report.html").read_text("utf-8").count("<figure") == len(experiment.pictures) == 4
    assert len(pd.read_csv(tmp_path / "by_length.csv")) == 5 * 3


def test_the_shell_replicates_from_audio(example, tmp_path, capsys):
    wanted = [f"--where=speaker={number}" for number in range(1, 7)]
    command = ["replicate", "almaadeed2016", example / "reference.csv", *wanted, "--no-studies"]
    assert main([*map(str, command), "--out", str(tmp_path)]) == 0
    assert "almaadeed2016, MFCC formants" in set(pd.read_csv(tmp_path / "results.csv")["method"])
    assert "not evidence" in capsys.readouterr().out


def test_clips_never_hold_enrolment_frames_and_an_empty_one_is_wrong():
    clock = np.r_[0:3300, 3600:3900] / 100
    speaker = protocol.Speaker("a", pd.DataFrame({"clock": clock}), clock, 30, np.array([30, 33, 36]))
    assert speaker.enrolment["clock"].max() < min(clip["clock"].min() for clip in speaker.clips(3)[::2])
    outcome = protocol.outcome(lambda _: lambda clips: np.ones((1, len(clips))), [speaker])
    assert outcome.accuracy == pytest.approx(2 / 3)


def test_a_lead_counts_only_if_other_speakers_would_show_it_too():
    owners = np.arange(20)

    def right_for(count):
        return protocol.Outcome(np.eye(20) * np.where(owners < count, 1, -1), owners, 0, 0)

    assert leads(right_for(18), right_for(8), 1) is True
    assert leads(right_for(8), right_for(18), 1) is False
    assert leads(right_for(9), right_for(8), 1) == "too close to tell"


def test_too_few_speakers_are_refused():
    with pytest.raises(InputError, match="at least 6 speakers"):
        fs.replicate_almaadeed2016(voices(5))


def test_the_envelope_of_cepstra_peaks_at_the_resonances():
    peaks, centres = np.array([500, 1500, 2600]), mel_edges(8000)[1:-1]
    spectrum = np.exp(-((np.log(centres[:, None] / peaks) / 0.15) ** 2)).sum(axis=1)
    angles = np.outer(np.arange(MEL_FILTERS) + 0.5, np.arange(1, 14)) * np.pi / MEL_FILTERS
    cepstra = pd.DataFrame([spectrum @ np.cos(angles)], columns=ENVELOPE_CEPSTRA)
    assert envelope_formants(cepstra, 8000).iloc[0].to_numpy() == pytest.approx(peaks, rel=0.05)
