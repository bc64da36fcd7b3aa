import warnings

import pytest
from bs4 import BeautifulSoup

import formantstat as fs


@pytest.fixture(scope="session")
def speech():
    """The first 8 s of 20 bundled men with two sessions, and of 8 with one."""
    frames = fs.datasets.librispeech()
    sessions = frames.groupby("speaker")["session"].nunique()
    chosen = [*sessions.index[sessions > 1][:20], *sessions.index[sessions == 1][:8]]
    return frames[frames["speaker"].isin(chosen)].groupby("recording").head(800), chosen[0]


@pytest.fixture(scope="session")
def train_quickly():
    def train(frames, **options):
        with warnings.catch_warnings(action="ignore"):
            return fs.train(frames, method="map", components=2, engine="native", **options)

    return train


@pytest.fixture(scope="session")
def system(speech, train_quickly):
    frames, suspect = speech
    return train_quickly(frames[frames["speaker"] != suspect], population="Men reading aloud")


@pytest.fixture(scope="session")
def case_frames(speech):
    frames, suspect = speech
    return [frames[frames["recording"] == f"{suspect}-{session}"] for session in (1, 2)]


@pytest.fixture
def page_of(tmp_path):
    """Writes a result's HTML report, and gives the page and its text."""

    def read(result):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.html"
        result.report(path)
        page = BeautifulSoup(path.read_text("utf-8"), "html.parser")
        return page, " ".join(page.body.get_text(" ").split())

    return read
