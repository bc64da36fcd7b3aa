import numpy as np
import pandas as pd
import pytest
from statsmodels.nonparametric.kde import KDEUnivariate

from formantstat.errors import InputError
from formantstat.reporting.formant_plots import kernel_density, long_term_plot


def test_the_density_equals_statsmodels():
    values, grid = np.random.default_rng(1).lognormal(6.2, 0.25, 2000), np.linspace(300, 900, 512)
    oracle = KDEUnivariate(values).fit(bw="silverman", fft=False).evaluate(grid)
    assert kernel_density(values, grid) == pytest.approx(oracle, abs=0.005 * oracle.max())


def test_each_recording_has_a_curve_and_its_mean(tmp_path):
    random = np.random.default_rng(1)
    frames = pd.DataFrame(random.normal([500, 1500, 2500], 80, (300, 3)), columns=["F1", "F2", "F3"])
    figure = long_term_plot({r"$\one$": frames, "_a single token": frames.head(1)}, population=frames + 50)
    figure.savefig(tmp_path / "plot.png")
    means = [line.get_xdata()[0] for line in figure.axes[1].lines if line.get_linestyle() == ":"]
    assert means == pytest.approx([frames["F2"].mean(), frames["F2"][0], frames["F2"].mean() + 50])
    assert len(figure.legends[0].get_texts()) == 3


def test_a_missing_feature_is_named():
    with pytest.raises(InputError, match="call has no values of F2"):
        long_term_plot({"call": pd.DataFrame({"F1": [500.0]})})
