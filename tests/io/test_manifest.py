import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from formantstat.errors import FormantstatWarning, InputError
from formantstat.io.manifest import read_manifest
from formantstat.io.source import Source


@pytest.fixture
def manifest(tmp_path):
    (tmp_path / "audio").mkdir()
    for name in ("a.wav", "b.wav", "é.wav", "a.TextGrid"):
        (tmp_path / "audio" / name).write_text("x")

    def write(text):
        (tmp_path / "manifest.csv").write_text(text, encoding="utf-8")
        return tmp_path / "manifest.csv"

    return write


def test_ids_are_text_and_paths_are_relative_to_the_manifest(manifest, tmp_path):
    text = "Title\n\nFile;Speaker ID;Session;sex\naudio\\a.wav;007;1.0;M\n\naudio/e\u0301.wav;7;;F\n"
    first, second = read_manifest(manifest(text))
    assert (first.speaker, first.session, first.condition, first.row) == ("007", "1", None, 4)
    assert (second.speaker, second.session, second.row, second.extra) == ("7", None, 6, {"sex": "F"})
    assert first.source == Source(tmp_path / "audio" / "a.wav") and second.source.path.exists()


def test_one_file_in_several_rows_gets_several_names(manifest):
    rows = 'audio/a.wav,x,left,0,1:30.5,,\naudio/a.wav,y,2,NA,,audio/a.TextGrid,"a,e"\n'
    first, second = read_manifest(manifest("path,speaker,channel,start,end,textgrid,labels\n" + rows))
    assert (first.source.channel, first.source.end) == (1, 90.5)
    assert (second.source.start, second.source.labels) == (None, ("a", "e"))
    assert first.name == "audio/a.wav [channel 1, 0 s to 90.5 s]" != second.name


def test_all_problems_are_reported_together_by_row(manifest):
    rows = [
        "audio/a.wav,ann,,,",
        "audio/gone.wav,bo,,,",
        "audio/b.wav,,,,",
        "audio/b.wav,bo,0,,",
        "audio/b.wav,bo,,9,3",
        "audio/../audio/a.wav,cy,,,",
        "audio/é.wav,Ann,,,",
        'audio/b.wav,bo,,"1,500",',
    ]
    with pytest.raises(InputError) as error:
        read_manifest(manifest("\n".join(["path,speaker,channel,start,end", *rows])))
    causes = [
        "not exist",
        "no speaker",
        "from 1",
        "later than start",
        "already in row 2",
        "almost 'ann'",
        "unclear",
    ]
    for row, (line, cause) in enumerate(zip(str(error.value).splitlines()[1:], causes, strict=True), 3):
        assert f"row {row}:" in line and cause in line


def test_where_is_applied_before_files_are_looked_for(manifest):
    path = manifest("path,speaker,sex\naudio/a.wav,1,M\ngone.wav,2,F\n")
    assert [entry.speaker for entry in read_manifest(path, where={"sex": "M"})] == ["1"]
    with pytest.raises(InputError, match="no column 'age'"):
        read_manifest(path, where={"age": "30"})


def test_a_data_frame_and_a_spreadsheet(manifest, tmp_path):
    paths = [str(tmp_path / "audio" / name) for name in ("a.wav", "b.wav")]
    table = pd.DataFrame({"path": paths, "speaker": ["007", 7], "session": [1, None], "channel": [2, None]})
    table.to_excel(tmp_path / "manifest.xlsx", index=False)
    for given_as in (table, tmp_path / "manifest.xlsx"):
        read = [(entry.speaker, entry.session, entry.source.channel) for entry in read_manifest(given_as)]
        assert read == [("007", "1", 2), ("7", None, None)]


def test_a_merged_cell_belongs_to_each_of_its_rows(manifest, tmp_path):
    book = openpyxl.Workbook()
    for row in (["path", "speaker", "session"], ["audio/a.wav", "ann", "may"], ["audio/b.wav", "ann"]):
        book.active.append(row)
    book.active.merge_cells("C2:C3")
    book.save(tmp_path / "manifest.xlsx")
    assert [entry.session for entry in read_manifest(tmp_path / "manifest.xlsx")] == ["may", "may"]


def test_failed_formulas_are_not_taken_as_empty_cells_or_as_ids(manifest, tmp_path):
    book = openpyxl.Workbook()
    for row in (["path", "speaker", "end"], ["audio/a.wav", "ann", "#N/A"], ["audio/b.wav", "#REF!", "3 s"]):
        book.active.append(row)
    book.save(tmp_path / "manifest.xlsx")
    with pytest.raises(InputError, match="2 problems:\n.*row 2: end.*#N/A.*\n.*row 3: speaker.*#REF!"):
        read_manifest(tmp_path / "manifest.xlsx")


def test_a_folder_of_speakers_and_sessions(tmp_path):
    for name in ("007/may/a.wav", "007/may/a.TextGrid", "007/june/b", "7/c.wav", "7/.DS_Store"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("x")
    with pytest.warns(FormantstatWarning, match="a.TextGrid"):
        entries = read_manifest(tmp_path)
    assert [(entry.speaker, entry.session) for entry in entries] == [
        ("007", "june"),
        ("007", "may"),
        ("7", None),
    ]


@given(
    fields=st.dictionaries(
        st.sampled_from(["channel", "start", "end", "tier", "labels"]),
        st.text("0123:.,-elft²", max_size=6) | st.floats() | st.integers(),
    )
)
def test_a_source_is_refused_or_survives_as_json(fields):
    try:
        source = Source("a.wav", textgrid="a.TextGrid", **fields)
    except InputError:
        return
    assert Source.from_state(json.loads(json.dumps(source.state(), allow_nan=False))) == source
