import errno
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from formantstat.errors import OutputError
from formantstat.io.output import refuse_overwrite, write_csv, write_json, write_table, write_whole
from formantstat.io.tables import read_table


@pytest.mark.parametrize(
    ("failure", "raised"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt),
        (OSError(errno.ENOSPC, "No space left on device"), OutputError),
    ],
)
def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, failure, raised):
    path = tmp_path / "result.json"
    path.write_text("old")
    with pytest.raises(raised), write_whole(path) as draft:
        draft.write_text("half")
        raise failure
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"


def test_an_input_is_never_overwritten_under_any_name(tmp_path):
    (tmp_path / "in").write_text("x")
    (tmp_path / "link").symlink_to(tmp_path / "in")
    with pytest.raises(OutputError, match="is an input"):
        refuse_overwrite([tmp_path / "link"], [tmp_path / "in"], overwrite=True)
    with pytest.raises(OutputError, match="already exists"):
        refuse_overwrite([tmp_path / "in"], [], overwrite=False)
    refuse_overwrite([tmp_path / "in", tmp_path / "new"], [], overwrite=True)


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.parquet"])
def test_a_table_may_be_written_again_but_not_changed(tmp_path, name):
    table = pd.DataFrame({"a": ["x"], "b": ["y"]})
    for _ in range(2):
        write_table(table, tmp_path / name, overwrite=False)
    with pytest.raises(OutputError, match="already exists"):
        write_table(table.assign(a="z"), tmp_path / name, overwrite=False)
    assert read_table(tmp_path / name).to_numpy().tolist() == [["x", "y"]]


def test_formulas_stay_text_and_negative_numbers_stay_numbers(tmp_path):
    write_csv(pd.DataFrame({"@who": pd.Categorical(["=1+1", "-5"]), "score": [-1.5, 2]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text() == "'@who,score\n'=1+1,-1.5\n-5,2.0\n"


@given(text=st.text("'\"=+-@1a,;é\n", max_size=6))
def test_any_text_reads_back(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "text.csv"
    write_csv(pd.DataFrame({"id": ["x"], "speaker": [text.strip()]}), path)
    assert read_table(path, lambda keys: "speaker" in keys)["speaker"].tolist() == [text.strip()]


def test_a_large_table_is_written_with_the_same_values(tmp_path, monkeypatch):
    texts = ["007", "=1+1", 'a "b", c', "é", None]
    table = pd.DataFrame({"id": texts, "F1": [0.1 + 0.2, 500.0, np.nan, 1e-7, 2 / 3], "n": range(5)})
    write_csv(table, tmp_path / "by_row.csv")
    monkeypatch.setattr("formantstat.io.output._BULK_ROWS", 2)
    write_csv(table, tmp_path / "in_bulk.csv")
    assert '"007"' in (tmp_path / "in_bulk.csv").read_text()
    by_row, in_bulk = (
        pd.read_csv(tmp_path / name, dtype={"id": str}) for name in ("by_row.csv", "in_bulk.csv")
    )
    pd.testing.assert_frame_equal(in_bulk, by_row, check_exact=True)


def test_json_is_strict(tmp_path):
    write_json({"values": np.array([np.nan, np.inf, 1.5]), "same": np.True_}, tmp_path / "r.json")
    read = json.loads((tmp_path / "r.json").read_text(), parse_constant=pytest.fail)
    assert read == {"values": [None, "Infinity", 1.5], "same": True}
