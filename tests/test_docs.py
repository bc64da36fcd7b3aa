"""Run the examples in the manual, each page in its own copy of the example folder."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = {"python": [sys.executable], "sh": ["bash", "-e"], "r": ["Rscript"]}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def cases():
    for page in PAGES:
        marks = [pytest.mark.r] if blocks(page, "r") else []
        if any(blocks(page, language) for language in COMMANDS):
            yield pytest.param(page, id=page.name, marks=marks)


@pytest.fixture(scope="session")
def r_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("r-library")
    subprocess.run(
        ["R", "CMD", "INSTALL", "--no-docs", "-l", library, ROOT / "r"], check=True, capture_output=True
    )
    return library


@pytest.mark.parametrize("page", list(cases()))
def test_examples_run(page, example, tmp_path, request):
    folder = shutil.copytree(example, tmp_path / "page")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    variables = os.environ | {"PATH": path, "RETICULATE_PYTHON": sys.executable}
    for name, text in re.findall(
        r"^```\w+ title=(\S+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    ):
        (folder / name).write_text(text, "utf-8")
    if blocks(page, "r"):
        variables["R_LIBS"] = str(request.getfixturevalue("r_library"))
    text = page.read_text("utf-8")
    for language in sorted(COMMANDS, key=lambda language: text.find(f"```{language}\n")):
        if code := "\n".join(blocks(page, language)):
            script = tmp_path / f"example.{language}"
            script.write_text(code, "utf-8")
            done = subprocess.run(
                [*COMMANDS[language], script], cwd=folder, env=variables, capture_output=True, text=True
            )
            assert done.returncode == 0, f"{language} examples of {page.name}:\n{done.stdout}\n{done.stderr}"


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
