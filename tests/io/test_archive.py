import json
import zipfile
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from formantstat.errors import SavedFileError
from formantstat.io import archive
from formantstat.io.archive import read_archive, write_archive

STATE = {"z": np.arange(6.0).reshape(2, 3).T, "a": [{"names": np.array(["é", "007"])}, np.float64(0.1)]}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text() | st.sampled_from(["$array", "$dict"]), inner),
    max_leaves=8,
)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("archive") / "saved.fstat"
    write_archive(path, "system", 2, STATE)
    return path


def with_member(saved, path, name, data):
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(path, "w") as new:
        for member in old.namelist():
            new.writestr(member, data if member == name else old.read(member))
    return path


def test_arrays_and_order_survive_and_the_bytes_repeat(saved, tmp_path):
    version, state = read_archive(saved, "system", 2)
    assert version == 2 and list(state) == ["z", "a"]
    np.testing.assert_array_equal(state["z"], STATE["z"])
    assert state["a"][0]["names"].tolist() == ["é", "007"]
    write_archive(tmp_path / "again", "system", 2, state)
    assert (tmp_path / "again").read_bytes() == saved.read_bytes()


@given(value=JSON)
def test_any_json_value_survives(saved, value):
    write_archive(saved.with_name("any"), "system", 1, {"value": value})
    assert read_archive(saved.with_name("any"), "system", 1)[1] == {"value": value}


def test_non_finite_numbers_survive_as_valid_json(tmp_path):
    write_archive(tmp_path / "x", "system", 1, {"values": [np.nan, -np.inf]})
    json.loads(zipfile.ZipFile(tmp_path / "x").read("contents.json"), parse_constant=pytest.fail)
    np.testing.assert_array_equal(read_archive(tmp_path / "x", "system", 1)[1]["values"], [np.nan, -np.inf])


def test_newer_other_and_oversized_files_are_refused(saved, monkeypatch):
    with pytest.raises(SavedFileError, match="newer formantstat"):
        read_archive(saved, "system", 1)
    with pytest.raises(SavedFileError, match="system, not a database"):
        read_archive(saved, "database", 2)
    monkeypatch.setattr(archive, "MAX_ARCHIVE_BYTES", 100)
    with pytest.raises(SavedFileError, match="unpacks to more"):
        read_archive(saved, "system", 2)


def test_a_pickled_or_falsely_sized_array_is_refused(saved, tmp_path):
    pickled, huge = BytesIO(), BytesIO()
    np.save(pickled, np.array([{}], dtype=object))
    np.lib.format.write_array_header_1_0(huge, {"descr": "<f8", "fortran_order": False, "shape": (10**12,)})
    for member in (pickled, huge):
        with pytest.raises(SavedFileError, match="damaged"):
            read_archive(with_member(saved, tmp_path / "x", "0.npy", member.getvalue()), "system", 2)


@given(data=st.data())
def test_a_truncated_or_altered_file_is_refused_or_reads_the_same(saved, data):
    content = bytearray(saved.read_bytes())
    at = data.draw(st.integers(1, len(content) - 1))
    damaged = saved.with_name("damaged")
    damaged.write_bytes(content[:at])
    with pytest.raises(SavedFileError):
        read_archive(damaged, "system", 2)
    content[at] ^= 0x55
    damaged.write_bytes(content)
    try:
        state = read_archive(damaged, "system", 2)[1]
    except SavedFileError:
        return
    np.testing.assert_array_equal(state["z"], STATE["z"])
