from dataclasses import replace

import pandas as pd
import pytest

from formantstat.cli import main
from formantstat.replication import mclust_results
from formantstat.replication.mclust_published import published_results


def replicate(folder, engine):
    status = main(["replicate", "mclust", "--out", str(folder), "--engine", engine])
    return status, pd.read_csv(folder / "results.csv")


def test_the_native_engine_gives_every_published_figure(tmp_path, capsys):
    status, results = replicate(tmp_path, "native")
    assert status == 0
    assert "29 of 29 published figures match" in capsys.readouterr().out
    assert (results["published"] - results["native"]).abs().max() < 0.05
    assert results["mclust"].isna().all()
    assert "mclust was not run here" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.r
def test_both_engines_are_run_and_a_wrong_figure_is_reported(tmp_path, monkeypatch):
    few = [result for result in published_results() if result.name in ("diabetes", "faithful", "acidity")]
    few[0] = replace(few[0], loglik="-2303.495")
    monkeypatch.setattr(mclust_results, "published_results", lambda: few)
    status, results = replicate(tmp_path, "mclust")
    assert status == 1
    assert results["matches"].tolist() == [False] + [True] * 8
    assert results["engines_agree"].tolist() == [True] * 9
