import numpy as np
import pandas as pd
import pytest
import rdata
from hypothesis import given, settings
from hypothesis import strategies as st

from formantstat.errors import FormantstatWarning, InputError
from formantstat.io import delimited
from formantstat.io.cells import read_numbers
from formantstat.io.formant_tables import drop_incomplete, is_formant_header, standardise
from formantstat.io.manifest import read_manifest
from formantstat.io.scores import read_scores
from formantstat.io.tables import read_table, select_rows

CLEAN = "time,F1,F2,vowel\n0.01,512.5,1500.25,é\n0.02,498,1490,a\n"
VALUES = {"time": [0.01, 0.02], "F1": [512.5, 498], "F2": [1500.25, 1490], "vowel": ["é", "a"]}
WORDS = "F1 F2 B1 sF1 pF1 time t_ms path speaker start channel score same_speaker known_speaker".split()  # noqa: SIM905
WORDS += [
    "",
    " ",
    '"',
    "500",
    "1500.5",
    "1,5",
    "1.234,5",
    "NA",
    "0",
    "-1",
    "inf",
    "1e999",
    "true",
    "#",
    "é",
    "٣",
    "²",
]
TEXTS = st.builds(
    lambda separator, rows: "\n".join(separator.join(row) for row in rows),
    st.sampled_from(",;\t "),
    st.lists(st.lists(st.sampled_from(WORDS), min_size=2, max_size=4), max_size=4),
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("tables") / "table"


def formants(path, content=None, formant_set=None):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return standardise(read_table(path, is_formant_header), "table", formant_set)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").replace("\n", "\t\r\n"),
        CLEAN.replace(",", "   "),
        CLEAN.replace(",", " , "),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ",").replace("1500", "1.500"),
        "Case 12, F1 and F2\n\n" + CLEAN.replace("\n0.02", "\n\n,,,\n# checked\n0.02"),
        CLEAN.replace("time,F1,F2", "Time_s,f1 (Hz),Formant 2"),
        CLEAN.replace("vowel\n", "vowel\ns,Hz,Hz,\n"),
        CLEAN.replace("512.5", "512.5 Hz").replace("1500.25", '"1,500.25"'),
        CLEAN.replace("\n0.02", "\ntime,F1,F2,vowel\n0.02"),
        '"time" "F1" "F2" "vowel"\n"1" 0.01 512.5 1500.25 "é"\n"2" 0.02 498 1490 "a"\n',
    ],
)
def test_text_as_people_save_it(path, content):
    assert formants(path, content).rows.to_dict("list") == VALUES


@pytest.mark.parametrize("form", ["excel", "parquet", "rds", "rda"])
def test_binary_tables_are_known_by_content(path, form):
    table = pd.DataFrame(VALUES).astype({"vowel": object})
    if form == "excel":
        with path.open("wb") as file, pd.ExcelWriter(file, engine="openpyxl") as book:
            pd.DataFrame({"notes": ["checked"]}).to_excel(book, sheet_name="Notes")
            table.to_excel(book, sheet_name="Data", startrow=2, startcol=1, index=False)
    elif form == "parquet":
        table.to_parquet(path)
    elif form == "rds":
        rdata.write_rds(path, table)
    else:
        rdata.write_rda(path, {"frames": table})
    assert formants(path).rows.to_dict("list") == VALUES
    with pytest.raises(InputError, match="damaged"):
        formants(path, path.read_bytes()[:-60])


@pytest.mark.parametrize(
    ("content", "origin", "first"),
    [
        ("500 1500 2500 50 70 90\n510 1510 2510 51 71 91\n", "WaveSurfer", {"time": 0, "F3": 2500, "B1": 50}),
        (
            "time(s)\tnformants\tF1(Hz)\tB1(Hz)\tF2(Hz)\n0.025\t2\t500\t50\t1500\n",
            "Praat",
            {"F2": 1500, "B1": 50},
        ),
        (
            "name,vowel,F1,F2,B1,t,F1@20%\nAnn,AE,500,1500,50,7.5,480\n",
            "FAVE",
            {"time": 7.5, "speaker": "Ann"},
        ),
        ("time,f1,b1,f2,f1p,f2p,f0\n0.1,500,50,1500,505,1505,110\n", "Fast Track", {"F1": 500, "F0": 110}),
        (
            "F1,F2,F1_s,F2_s,smooth_method,group\n500,1500,505,1505,dct,A\n",
            "new-fave",
            {"F1": 500, "speaker": "A"},
        ),
        ("f1,f2,BW1,BW2\n500,1500,50,70\n", "an unnamed tool", {"B1": 50, "B2": 70}),
    ],
)
def test_other_tools(path, content, origin, first):
    table = formants(path, content)
    assert table.origin == origin
    assert table.rows.iloc[0][list(first)].to_dict() == first


def test_the_user_chooses_between_two_sets(path):
    content = "Filename\tt_ms\tsF0\tpF0\tsF1\tsF2\tpF1\tpF2\tsB1\t\r\n"
    content += "a.mat\t766\t240\t250\t800\t1400\t500\t1100\t360\t\r\n"
    with pytest.raises(InputError, match="snack, praat"):
        formants(path, content)
    snack, praat = formants(path, formant_set="snack"), formants(path, formant_set="praat")
    assert snack.rows.iloc[0][["time", "F0", "F1", "B1"]].tolist() == [0.766, 240, 800, 360]
    assert praat.rows.iloc[0][["F0", "F1"]].tolist() == [250, 500] and "B1" not in praat.rows
    assert snack.origin != praat.origin
    assert formants(path, "f1,f2,f1p,f2p\n500,1500,505,1505\n", "smoothed").rows["F2"].tolist() == [1505]


def test_log_bandwidths_of_new_fave_points_are_left_out(path):
    table = formants(path, "F1,F2,B1,point_heuristic\n500,1500,4.03,fave\n")
    assert "B1" not in table.rows and "log scale" in table.notes[0]


def test_missing_values_are_counted_and_a_missing_f4_costs_no_row(path):
    rows = [
        "500,1500,NA,50",
        "--undefined--,1500,3500,50",
        "500,0,3500,50",
        "500,1500,3500,",
        "510,1510,3510,50",
    ]
    frames, dropped = drop_incomplete(formants(path, "\n".join(["F1,F2,F4,B1", *rows])).rows)
    assert frames["F1"].tolist() == [500, 510]
    assert dropped == {"missing formant": 2, "missing bandwidth": 1}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("F1,F2\n0.5,1.5\n", "cannot be hertz"),
        ("F1,F2\n5.1,11.3\n", "cannot be hertz"),
        ("F1,F2\n500,1500\n500,1500\n-1,1500\n", "row 4: F1 is -1"),
        ("F1;F2\n500;1500\n500;1500\n500;1.234\n", "row 4: F2 is 1.234"),
        ("F1,F2\n1500,500\n", "F1 is mostly above F2"),
        ("F1;F2\n500;1,500\n", "decimals or thousands"),
        ("F1;F2\n500,5;1500\n500,5;1500.5x\n", "not a number"),
        ("F1,F2\n500,1500\n500,5,1500,5\n", "row 3 has 4 cells"),
        ("F1,f1,F2\n500,510,1500\n", "2 columns for F1"),
        ('F1,F2,word\n500,1500,"a\n510,1510,b\n', "never closed"),
        ("0.1 500 1500 2500\n", "no header"),
        ("Dear Sir\n", "neither audio nor a table"),
    ],
)
def test_what_is_unclear_is_refused(path, content, message):
    with pytest.raises(InputError, match=message):
        formants(path, content)


@given(values=st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=5), swap=st.booleans())
def test_numbers_read_back_in_either_notation(values, swap):
    cells = [f"{value:,.2f}".translate(str.maketrans(",.", ".,") if swap else {}) for value in values]
    np.testing.assert_allclose(read_numbers(pd.DataFrame({"x": cells}), "table")["x"], values, atol=0.0051)


def test_where_compares_text_and_names_what_it_leaves_out():
    table = pd.DataFrame({"id": ["007", "7", "8"], "Sex": ["M", "m", "F"]})
    assert select_rows(table, {"id": [7, "8"]}, "table").index.tolist() == [1, 2]
    with pytest.warns(FormantstatWarning, match="sex=m are left out"):
        assert len(select_rows(table, {"sex": "M"}, "table")) == 1
    with pytest.raises(InputError, match="no row with id=9"):
        select_rows(table, {"id": "9"}, "table")


def test_scores(path):
    path.write_text(
        "Known speaker;Questioned speaker;Score;other\n007;7;−1,5;2\n7;7;2,25;3\n", encoding="utf-8"
    )
    trials = read_scores(path, numeric=["other"])
    assert trials.to_numpy().tolist() == [["007", "7", -1.5, 2, False], ["7", "7", 2.25, 3, True]]
    path.write_text("score,label\n1,target\n0,nontarget\n")
    assert read_scores(path)["same_speaker"].tolist() == [True, False]


@pytest.mark.parametrize(
    ("row", "message"),
    [("a,b,true,1", "disagrees"), ("a,b,maybe,1", "neither"), ("a,b,0,NA", "missing"), ("a,A,0,1", "almost")],
)
def test_bad_scores_are_named_by_row(path, row, message):
    path.write_text(f"known_speaker,questioned_speaker,same_speaker,score\nc,c,1,2\n{row}\n")
    with pytest.raises(InputError, match=f"row 3.*{message}"):
        read_scores(path)


@settings(max_examples=100)
@given(rows=st.lists(st.lists(st.sampled_from([*WORDS, "'=1", ' "a"', '"a,b"']), max_size=3), max_size=4))
def test_reading_in_bulk_gives_the_same_table(path, rows):
    path.write_text(
        "F1,F2,x\n1,2,3\n" + "".join(",".join((row * 3)[:3]) + "\n" for row in rows), encoding="utf-8"
    )

    def read():
        try:
            return read_table(path, is_formant_header).to_dict("index")
        except InputError as error:
            return str(error)

    by_row = read()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_BULK_BYTES", 0)
        assert read() == by_row


@settings(max_examples=150)
@given(content=TEXTS.map(str.encode) | st.binary(max_size=40))
def test_parsers_raise_only_our_errors(path, content):
    path.write_bytes(content)
    for parse in (read_table, read_manifest, read_scores, lambda path: drop_incomplete(formants(path).rows)):
        try:
            parse(path)
        except InputError as error:
            assert "table" in str(error)
