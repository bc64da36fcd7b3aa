import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from formantstat.datasets.mclust_data import mclust_example

REFERENCE = Path(__file__).with_name("reference")


@pytest.fixture(scope="session")
def stored():
    """mclust's output by name, as flat arrays."""
    output = json.loads((REFERENCE / "mclust_output.json").read_text())
    return {name: np.array(values, dtype=float) for name, values in output.items() if name != "made by"}


@pytest.fixture(scope="session")
def formants():
    return pd.read_csv(REFERENCE / "formants.csv")


@pytest.fixture(scope="session")
def dataset():
    return lambda name: mclust_example(name).select_dtypes("number")


@pytest.fixture
def iris(dataset):
    return dataset("iris")


@pytest.fixture
def species():
    return mclust_example("iris")["Species"]


@pytest.fixture
def faithful(dataset):
    return dataset("faithful")


@pytest.fixture(params=["native", pytest.param("mclust", marks=pytest.mark.r)])
def engine(request):
    return request.param
