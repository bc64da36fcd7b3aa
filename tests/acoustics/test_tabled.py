"""Tables that are nearly right, through everything from the file to its marks."""

import pandas as pd
import pytest
import rdata
from hypothesis import given, settings
from hypothesis import strategies as st

import formantstat as fs
from formantstat.acoustics.gathering import gather
from formantstat.acoustics.overlap import marks
from formantstat.errors import InputError
from formantstat.io.manifest import read_manifest
from formantstat.io.scores import read_scores

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

FRAMES = {"time": 0.01, "F1": 500, "F2": 1500, "F3": 2500, "B1": 50, "F0": 100, "speaker": "a", "vowel": "i"}
MANIFEST = {
    "path": __file__,
    "speaker": "a",
    "session": 1,
    "channel": 1,
    "start": 0.5,
    "end": 9,
    "labels": "",
}
SCORES = {"known_speaker": "a", "questioned_speaker": "b", "same_speaker": "false", "score": 1.5}
ODD = [
    None,
    "",
    "NA",
    0,
    -1,
    1e-300,
    1e300,
    float("inf"),
    True,
    "1,5",
    "1.234,5",
    "x",
    "é\n",
    "=1",
    "٣",
    "~x",
    "\0",
]
NAMES = ["f1", "F4", "F0", "t_ms", "recording", "measured", "session", "dropped", "textgrid", "", "Score", 0]


@st.composite
def tables(draw, row):
    table = pd.DataFrame([row] * 3, dtype=object)
    places = st.tuples(st.sampled_from([0, 2, slice(None)]), st.integers(0, len(row) - 1))
    for place, cell in draw(st.lists(st.tuples(places, st.sampled_from(ODD)), max_size=3)):
        table.iloc[place] = cell
    renamed = draw(st.dictionaries(st.sampled_from(list(row)), st.sampled_from(NAMES), max_size=2))
    return table.rename(columns=renamed)


def read_frames(table):
    for measurement in gather(table).ready:
        assert measurement is None or len(marks(measurement))


@pytest.mark.parametrize(
    ("row", "read"), [(FRAMES, read_frames), (MANIFEST, read_manifest), (SCORES, read_scores)]
)
@settings(max_examples=50)
@given(data=st.data())
def test_odd_cells_and_names_raise_only_our_errors(tmp_path_factory, row, read, data):
    table, path = data.draw(tables(row)), tmp_path_factory.getbasetemp() / "odd.csv"
    table.to_csv(path, index=False, escapechar="\\")
    for given_as in (table, path):
        try:
            read(given_as)
        except InputError as error:
            assert str(error).endswith(".")


@pytest.mark.parametrize("write", [pd.DataFrame.to_parquet, pd.DataFrame.to_excel, "rds"])
@given(changes=st.dictionaries(st.integers(4, 10_000), st.integers(0, 255), min_size=1, max_size=3))
def test_damaged_binary_tables_raise_only_our_errors(tmp_path_factory, write, changes):
    path, table = (
        tmp_path_factory.getbasetemp() / "damaged.xlsx",
        pd.DataFrame({"F1": [500.0], "F2": [1500.0]}),
    )
    rdata.write_rds(path, table) if write == "rds" else write(table, path)
    data = bytearray(path.read_bytes())
    for at, byte in changes.items():
        data[at % len(data)] = byte
    path.write_bytes(data)
    try:
        assert len(fs.measure(path)) == 1
    except InputError as error:
        assert str(path) in str(error)
