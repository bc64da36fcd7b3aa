import json
import os
import subprocess
import sys

import pandas as pd
import pytest

from formantstat.cli import main


def run(*arguments):
    return main([str(argument) for argument in arguments])


def test_from_audio_to_a_rerun(example, audio_system, tmp_path):
    system, known, questioned = tmp_path / "system.fstat", example / "suspect.wav", example / "call.wav"
    assert run("train", example / "reference.csv", "--out", system, "--engine", "native") == 0
    assert run("validate", system, example / "new-speakers.csv", "--out", tmp_path / "new") == 0
    metrics, trials = (
        json.loads((tmp_path / "new/metrics.json").read_text()),
        pd.read_csv(tmp_path / "new/trials.csv"),
    )
    assert 0 <= metrics["cllr_min"] <= metrics["cllr"] < 1
    assert len(trials) == 36
    compare = ["compare", system, "--known", known, "--questioned", questioned, "--out", tmp_path / "case"]
    assert run(*compare) == 0
    result = json.loads((tmp_path / "case/result.json").read_text())
    assert result["score"] == pytest.approx(audio_system.compare(known, questioned).score, abs=1e-9)
    assert run("rerun", tmp_path / "case/result.json") == 0
    assert run(*compare) == 1
    assert run(*compare, "--questioned-end", "3", "--overwrite") == 3
    assert json.loads((tmp_path / "case/result.json").read_text())["log10_lr"] is None


def test_a_missing_file_gives_one_message(audio_system, example, tmp_path, capsys):
    files = ["--known", example / "suspect.wav", "--questioned", "gone.wav"]
    assert run("compare", audio_system.file[0], *files, "--out", tmp_path / "case") == 1
    assert capsys.readouterr().err.startswith("Error: gone.wav")
    assert not (tmp_path / "case").exists()


def test_the_demo_tells_its_two_cases_apart(tmp_path):
    assert run("demo", "--out", tmp_path, "--engine", "native") == 0
    same, different = (
        json.loads((tmp_path / f"{kind}-speaker/result.json").read_text()) for kind in ("same", "different")
    )
    assert same["log10_lr"] > 0 > different["log10_lr"]
    assert same["system"]["cllr"] < 0.5
    assert run("rerun", tmp_path / "same-speaker") == 0


def test_doctor_names_a_wrong_r_home(tmp_path):
    pytest.importorskip("rpy2")
    command = [sys.executable, "-m", "formantstat", "doctor"]
    done = subprocess.run(command, env=os.environ | {"R_HOME": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 0
    assert f"R_HOME is {tmp_path}" in done.stdout
    assert "auto means native" in done.stdout


def test_help_imports_nothing_heavy():
    code = "import sys; from formantstat.cli import main; main(['--help']); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
