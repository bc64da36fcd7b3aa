import shutil
import subprocess
import zipfile

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from formantstat.reporting.markdown import escape, facts
from formantstat.reporting.wording import percent, ratio

AWKWARD = [
    "<script>alert(1)</script>",
    "{{x}} {% raw %} {{ 7*7 }}",
    "\n```{python}\nprint(1)\n```\n",
    "`r 1+1` `{python} 1+1`",
    "{{< include secret.txt >}} {{< env HOME >}}",
    r"\input{secret.txt} $x^2$ \newpage",
    "=1+1",
    '#read("secret.txt") // /* @fig-tippett [@cite]',
    "![a](b.png) [c](d) <http://localhost/> ^[note]",
    "a | b \\| c\\",
    "::: {.callout-note} :::",
    "*a* _b_ ~~c~~ H~2~O __init__ a_b &amp; &#60;",
    '"quoted" it\'s -- --- ...',
    "1. one",
    "- item",
    "/ term -? --flag",
    "== heading",
    "# heading",
    "---",
    "Müller, 王伟",
]


def squeezed(text):
    return " ".join(text.split())


@pytest.fixture(scope="module")
def awkward_case(system, case_frames):
    details = {f"{text} {number}": text for number, text in enumerate(AWKWARD)}
    joined = " ".join(AWKWARD)
    case = {
        "details": details,
        "propositions": {"same_speaker": joined, "different_speaker": AWKWARD[2]},
        "verbal_scale": {"limits": [], "labels": [joined]},
    }
    result = system.compare(*case_frames, case=case)
    return result, [squeezed(text) for text in (*details, *AWKWARD, joined, result.statement)]


def test_users_text_stays_text_in_html(awkward_case, page_of):
    result, texts = awkward_case
    page, _ = page_of(result)
    assert set(texts) <= {element.string for element in page(["td", "strong"])}
    assert not page(["script", "a", "em", "pre", "ol"])


@pytest.mark.skipif(not shutil.which("quarto"), reason="needs Quarto")
def test_users_text_stays_text_through_quarto(awkward_case, tmp_path):
    result, texts = awkward_case
    (tmp_path / "secret.txt").write_text("TOP SECRET")
    result.report(tmp_path / "my case.qmd")
    subprocess.run(["quarto", "render", "my case.qmd", "--to", "docx", "--quiet"], cwd=tmp_path, check=True)
    with zipfile.ZipFile(tmp_path / "my case.docx") as word:
        document = BeautifulSoup(word.read("word/document.xml").decode().split("?>", 1)[1], "html.parser")
        assert sum(name.endswith(".png") for name in word.namelist()) == 2
    assert set(texts) <= {paragraph.text for paragraph in document("w:p")}
    assert "TOP SECRET" not in document.text


@pytest.mark.skipif(
    not (shutil.which("quarto") and shutil.which("pdftotext")), reason="needs Quarto and Poppler"
)
def test_users_text_stays_text_in_the_pdf(awkward_case, tmp_path):
    awkward_case[0].report(tmp_path / "case.qmd")
    subprocess.run(["quarto", "render", "case.qmd", "--to", "typst", "--quiet"], cwd=tmp_path, check=True)
    text = subprocess.check_output(["pdftotext", "-raw", "case.pdf", "-"], cwd=tmp_path, text=True)
    assert [one for one in AWKWARD if one.isascii() and "..." not in one and squeezed(one) not in text] == []


@settings(max_examples=300)
@given(st.text("\\`*_{}[]<>#|$@~^&\"'-+:=(%).!/1a \n", min_size=1).filter(str.strip))
def test_any_text_survives_as_a_paragraph_an_item_and_a_cell(text):
    source = f"{escape(text)}\n\n- {escape(text)}\n\n{facts([('name', text)])}"
    page = BeautifulSoup(MarkdownIt().enable("table").render(source), "html.parser")
    assert [page.p.string, page.li.string, page("td")[1].string] == [squeezed(text)] * 3


def test_unprintable_characters_are_shown_as_such():
    assert escape("a\x00b\udc80c\u202ed") == "a\ufffdb\ufffdc\ufffdd"


@pytest.mark.parametrize(
    ("log10_lr", "text"),
    [
        (0, "1"),
        (2, "100"),
        (-2, "1/100"),
        (2.999, "990"),
        (0.5, "3.1"),
        (-0.01, "1/1.02"),
        (3.02, "1,040"),
        (4.1, "12,000"),
        (400, "10^400"),
    ],
)
def test_an_lr_is_rounded_towards_one(log10_lr, text):
    assert ratio(log10_lr) == text


def test_a_rare_error_is_not_printed_as_none():
    assert [percent(share) for share in (0, 1e-5, 0.031, 0.99999)] == [
        "0.0%",
        "under 0.1%",
        "3.1%",
        "over 99.9%",
    ]
