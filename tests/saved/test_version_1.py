"""Files that release 0.1.0 saved from synthesised voices, and the figures that it got from them."""

from pathlib import Path

import pytest

import formantstat as fs

FOLDER = Path(__file__).with_name("v1")
KNOWN, QUESTIONED = FOLDER / "known.flac", FOLDER / "questioned.flac"
# Another processor's rounding may keep or drop a frame.
NEAR = 0.02


@pytest.mark.parametrize(
    ("method", "score", "unbounded", "bounded", "cllr"),
    [
        ("supervector", 2.910, 0.820, 0.40, 0.793139),
        ("map", 1.532, 1.975, 1.27, 0.383848),
        ("mvkd", -12.200, 0.580, 0.35, 0.829404),
    ],
)
def test_a_system_gives_the_same_lr(method, score, unbounded, bounded, cllr, tmp_path):
    system = fs.load(FOLDER / f"{method}.fstat")
    result = system.compare(KNOWN, QUESTIONED)
    assert result.score == pytest.approx(score, rel=NEAR)
    assert (result.log10_lr_unbounded, result.log10_lr) == pytest.approx((unbounded, bounded), abs=NEAR)
    trials = system.validate().trials
    assert fs.cllr(trials["log10_lr"], trials["same_speaker"]) == pytest.approx(cllr, abs=1e-6)
    result.report(tmp_path / "case.html")
    assert "Synthetic voices" in (tmp_path / "case.html").read_text("utf-8")


def test_a_result_is_rerun():
    again = fs.rerun(FOLDER / "result.json")
    assert again.result.log10_lr_unbounded == pytest.approx(0.820, abs=NEAR)
    assert [line for line in again.differences if not line.startswith(("score", "log10_lr_unbounded"))] == []


def test_a_calibration_gives_the_same_lrs():
    calibration = fs.Calibration.load(FOLDER / "calibration.fstat")
    assert calibration.unbounded([-12.200039]) == pytest.approx([0.579734], abs=1e-6)
    assert calibration.log10_lr([0.0]) == pytest.approx([0.35])


def test_a_database_gives_the_same_ranking():
    ranking = fs.load(FOLDER / "database.fstat").identify(QUESTIONED)
    assert list(ranking["speaker"]) == ["32", "1", "3", "2"]
    assert list(ranking["score"]) == pytest.approx([1.752, -9.502, -13.775, -18.782], rel=NEAR)
