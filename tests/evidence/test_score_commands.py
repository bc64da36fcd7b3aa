import json

import numpy as np
import pandas as pd
import pytest

import formantstat as fs
from formantstat.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::formantstat.errors.FormantstatWarning")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def one_plot(monkeypatch):
    monkeypatch.setattr("formantstat.evidence.score_files.PLOTS", ("tippett",))


def run(command):
    return main(command.split())


def test_calibrate_then_apply_to_new_scores(simulate, tmp_path):
    trials = simulate(prefix="=1+")
    trials.to_csv("scores.csv", index=False)
    assert run("calibrate scores.csv --out fit") == 0
    expected, written = fs.cross_validate(trials), pd.read_csv("fit/trials.csv")
    assert written["log10_lr"].to_numpy() == pytest.approx(expected.trials["log10_lr"])
    assert not written["known_speaker"].str.startswith("=").any()
    assert json.loads((tmp_path / "fit/metrics.json").read_text())["cllr"] == pytest.approx(
        expected.metrics["cllr"]
    )
    assert len(list(tmp_path.glob("fit/*.png"))) == 6

    pd.DataFrame({"score": [0.5, 2.5]}).to_csv("case.csv", index=False)
    assert run("calibrate case.csv --using fit/calibration.fstat --out case") == 0
    assert list(pd.read_csv("case/trials.csv")["log10_lr"]) == pytest.approx(
        expected.calibration.log10_lr([0.5, 2.5])
    )
    assert run("calibrate scores.csv --using fit/calibration.fstat --out seen") == 1


def test_tables_are_fused_as_columns_are(simulate, one_plot):
    trials, outside = simulate(separation=2), simulate(separation=2, seed=1)
    trials.to_csv("ours.csv", index=False)
    outside[["known", "questioned", "score"]][::-1].to_csv("theirs.csv", index=False)
    trials.rename(columns={"score": "ltf"}).assign(asr=outside["score"]).to_csv("both.csv", index=False)
    assert run("calibrate ours.csv theirs.csv --out tables") == 0
    assert run("calibrate both.csv --column ltf --column asr --out columns") == 0
    tables, columns = pd.read_csv("tables/trials.csv"), pd.read_csv("columns/trials.csv")
    assert tables["log10_lr"].to_numpy() == pytest.approx(columns["log10_lr"])
    assert fs.cllr(tables["log10_lr"], tables["same_speaker"]) < fs.cross_validate(trials).metrics["cllr"]


@pytest.mark.parametrize(("scale", "convert"), [("lr", lambda x: 10**x), ("ln", lambda x: x * np.log(10))])
def test_metrics_of_anyones_lrs(simulate, one_plot, tmp_path, scale, convert):
    trials = simulate()
    pd.DataFrame({"label": trials["same_speaker"], "value": convert(trials["score"])}).to_csv(
        "lrs.csv", index=False
    )
    assert run(f"metrics lrs.csv --column value --scale {scale} --out out") == 0
    metrics = json.loads((tmp_path / "out/metrics.json").read_text())
    assert metrics["cllr"] == pytest.approx(fs.cllr(trials["score"], trials["same_speaker"]))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("metrics trials.csv --out out", "formantstat calibrate"),
        ("metrics trials.csv --column score --out out", "--scale"),
        ("metrics trials.csv --column score --scale lr --out out", "negative"),
        ("calibrate trials.csv short.csv --out out", "only one of"),
        ("calibrate trials.csv twice.csv --out out", "more than once"),
        ("calibrate trials.csv --column asr --out out", "no column 'asr'"),
        ("calibrate trials.csv --out . --overwrite", "inputs are never overwritten"),
    ],
)
def test_mistakes_get_a_message_and_write_nothing(simulate, capsys, tmp_path, command, message):
    trials = simulate()
    for name, table in (("trials", trials), ("short", trials[1:]), ("twice", pd.concat([trials, trials]))):
        table.to_csv(f"{name}.csv", index=False)
    assert run(command) == 1
    assert message in capsys.readouterr().err
    assert len(list(tmp_path.iterdir())) == 3
