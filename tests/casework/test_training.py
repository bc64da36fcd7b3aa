import shutil

import numpy as np
import pandas as pd
import pytest

import formantstat as fs
from formantstat.errors import FormantstatWarning, InputError, LeakageError, OutputError
from formantstat.io.audio import write_wav
from formantstat.speakers.adaptation import Adapted
from formantstat.speakers.methods import DEFAULT_METHOD

COLUMNS = "known questioned known_speaker questioned_speaker known_session questioned_session".split()  # noqa: SIM905


def test_trials_cross_sessions_and_leave_the_background_out(table_system):
    trials = table_system.validation.trials
    assert list(trials) == [*COLUMNS, "same_speaker", "score", "log10_lr_unbounded", "log10_lr"]
    assert (len(trials), trials["same_speaker"].sum()) == (16 * 16, 16)
    assert set(trials["known_speaker"]) == {f"s{number}" for number in range(8, 24)}
    assert (set(trials["known_session"]), set(trials["questioned_session"])) == ({"1"}, {"2"})
    assert table_system.validation.metrics["cllr"] < 0.5


def test_the_method_never_sees_a_speaker_of_the_trials(corpus_of, quick_train, monkeypatch):
    frames, given, real = corpus_of(single=(), double=range(20)), [], Adapted.train
    monkeypatch.setattr(
        Adapted, "train", lambda samples, options: given.extend(samples) or real(samples, options)
    )
    trials = quick_train(frames).validation.trials
    learned = set(frames["speaker"][frames["F1"].isin(pd.concat([one.frames["F1"] for one in given]))])
    assert len(learned) == 6
    assert learned | set(trials["known_speaker"]) == set(frames["speaker"])
    assert learned.isdisjoint(trials["known_speaker"])


@pytest.mark.parametrize("method", ["map", "becker2008", DEFAULT_METHOD])
def test_names_and_the_order_of_recordings_change_nothing(corpus_of, quick_train, method):
    frames = corpus_of(single=range(3), double=range(3, 16))
    groups = [group for _, group in frames.groupby(["speaker", "session"])]
    other = pd.concat(groups[::-1]).assign(speaker=lambda table: table["speaker"].str[::-1] + "x")
    first, second = (quick_train(one, method=method).validation.trials for one in (frames, other))
    np.testing.assert_allclose(first["log10_lr"], second["log10_lr"], atol=1e-9)


@pytest.mark.r
@pytest.mark.parametrize("method", ["map", "becker2008", DEFAULT_METHOD])
def test_the_engines_give_the_same_lrs(corpus_of, frames_of, quick_train, method):
    systems = [quick_train(corpus_of(), method=method, engine=engine) for engine in ("mclust", "native")]
    assert [system.design.engine for system in systems] == ["mclust", "native"]
    assert "mclust" in systems[0].design.versions
    np.testing.assert_allclose(*(one.validation.trials["log10_lr_unbounded"] for one in systems), atol=1e-6)
    lrs = [system.compare(frames_of(50), frames_of(50, 2)).log10_lr_unbounded for system in systems]
    assert lrs[0] == pytest.approx(lrs[1], abs=1e-6)


def test_too_few_speakers(corpus_of, quick_train):
    with pytest.raises(InputError, match="Too few speakers: there are 5"):
        quick_train(corpus_of(single=range(2), double=range(2, 5)))


def test_recordings_are_split_only_on_request_and_every_output_says_so(
    corpus_of, frames_of, quick_train, tmp_path
):
    frames = corpus_of(single=range(20), double=())
    with pytest.raises(InputError, match="--split-recordings"):
        quick_train(frames)
    with pytest.warns(FormantstatWarning, match="optimistic"):
        system = quick_train(frames, split_recordings=True)
        result = system.compare(frames_of(50, frames=150), frames_of(50, 2, frames=150))
    system.validation.save(tmp_path / "validation")
    result.save(tmp_path / "case")
    for name in ("validation/report.html", "validation/metrics.json", "case/report.html", "case/result.json"):
        assert "figures are optimistic" in (tmp_path / name).read_text("utf-8")
    assert pd.read_csv(tmp_path / "validation/trials.csv")["optimistic"].all()
    assert "optimistic" in system.summary()
    assert "optimistic" in result.summary()


def test_a_recording_under_two_names_is_an_error(corpus_of, frames_of, quick_train):
    again = frames_of(3).assign(speaker="s3", session="2")
    with pytest.raises(LeakageError, match="s3/[12] and s3/[12]"):
        quick_train(pd.concat([corpus_of(), again]))


def test_conditions_must_be_named_and_spare_recordings_are_listed(corpus_of, frames_of, quick_train):
    studio = [
        frames_of(one, 9).assign(speaker=f"s{one}", session="1", condition="studio") for one in range(8, 24)
    ]
    frames = pd.concat([corpus_of().assign(condition="phone"), *studio])
    with pytest.raises(InputError, match="several conditions .phone, studio"):
        quick_train(frames)
    with pytest.raises(InputError, match="no recording in the condition 'Phone'"):
        quick_train(frames, known_condition="studio", questioned_condition="Phone")
    validation = quick_train(frames, known_condition="studio", questioned_condition="phone").validation
    assert set(validation.trials["questioned_session"]) == {"2"}
    assert {one.name for one in validation.omitted} == {f"s{one}/1/phone" for one in range(8, 24)}


def test_missing_values_are_counted_and_absent_columns_are_done_without(corpus_of, frames_of, quick_train):
    system = quick_train(corpus_of().drop(columns=["B1", "B2", "B3"]), features="F0,F1,F2,F3")
    gappy = frames_of(50)
    gappy.loc[:19, "F0"] = np.nan
    (record,) = system.compare(gappy, frames_of(50, 2)).record()["known"]["files"]
    assert (record["frames"], record["dropped"]) == (280, {"missing F0": 20})
    assert quick_train(corpus_of().drop(columns=["B1", "B2", "B3"])).design.features == ("F1", "F2", "F3")


def test_tables_from_two_tools_are_not_mixed(corpus_of, quick_train):
    frames = corpus_of()
    with pytest.raises(InputError, match="measured in different ways"):
        quick_train(frames.assign(measured=np.where(frames["speaker"] == "s9", "one tool", "another")))


@pytest.mark.parametrize(
    "options",
    [{"seed": -1}, {"components": 0}, {"known_seconds": 0}, {"method": "none"}, {"calibrator": "none"}],
)
def test_bad_options_are_refused_before_any_file_is_read(options):
    with pytest.raises(InputError, match=next(iter(options))):
        fs.train("no such file.csv", engine="native", **options)


def test_a_bad_recording_stops_training_unless_it_is_skipped_and_listed(example, tmp_path, quick_train):
    folder = shutil.copytree(example, tmp_path / "corpus")
    write_wav(folder / "audio/03-1.wav", np.zeros(8000), 8000)
    with pytest.raises(InputError, match=r"(?s)--skip-bad.*03-1\.wav"):
        quick_train(folder / "reference.csv")
    with pytest.warns(FormantstatWarning, match="Skipped 1"):
        system = quick_train(folder / "reference.csv", skip_bad=True)
    system.validation.report(tmp_path / "report.html")
    assert "03-1.wav" in (tmp_path / "report.html").read_text("utf-8")
    with pytest.raises(OutputError, match="is an input"):
        system.save(folder / "audio/04-1.wav")


def test_the_better_condition_is_brought_into_the_poorer_channel(example, tmp_path, quick_train, telephone):
    table = pd.read_csv(example / "reference.csv", dtype=str)
    table["condition"] = np.where(table["session"] == "2", "phone", "studio")
    table["path"] = [
        telephone(example / row.path) if row.condition == "phone" else example / row.path
        for row in table.itertuples()
    ]
    conditions = {"known_condition": "studio", "questioned_condition": "phone"}
    system = quick_train(table, **conditions)
    system.save(tmp_path / "system.fstat")
    setup = fs.load(tmp_path / "system.fstat").design.setup
    assert setup.known.case_channel == setup.known.reference_channel == system.design.setup.known.case_channel
    assert setup.known.case_channel.band[1] < 3400
    assert setup.questioned.case_channel is None
    unmatched = quick_train(table, channel_matching=False, **conditions)
    assert system.validation.metrics["cllr"] < unmatched.validation.metrics["cllr"]
    assert system.compare(example / "suspect.wav", telephone(example / "call.wav")).reportable
    with pytest.warns(FormantstatWarning, match="known recording's measurement"):
        system.compare(fs.measure(example / "suspect.wav"), telephone(example / "call.wav"))
