import io

import numpy as np
import pytest

import formantstat as fs
from formantstat.evidence.evaluation import PLOTS
from formantstat.reporting import evidence_plots


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", PLOTS)
@pytest.mark.parametrize("extreme", [0, np.inf])
def test_extreme_lrs_and_odd_names_are_drawn(simulate, kind, extreme):
    trials = simulate(6, prefix="$\\bad{$")
    trials["log10_lr"] = np.where(trials["same_speaker"], extreme, -extreme)
    figure = evidence_plots.plot_trials(trials, kind)
    figure.savefig(io.BytesIO(), dpi=30)
    assert np.isfinite(figure.axes[0].axis()).all()


def test_many_trials_are_thinned_without_moving_the_curves():
    same = np.arange(200_000) < 5_000
    values = np.random.default_rng(0).normal(2.0 * same - 1)
    axes = evidence_plots.tippett_plot(values, same, case=7, bounds=(-1, 2)).axes[0]
    x, y = axes.lines[1].get_data()
    assert len(x) < 2_000 and x[-2] == values[~same].max() and axes.get_xlim()[1] > 7
    assert y[::100] == pytest.approx([(values[~same] > value).mean() for value in x[::100]])
    x, y = evidence_plots.ece_plot(values, same).axes[0].lines[0].get_data()
    assert y[::20] == pytest.approx(fs.ece(values, same, x[::20]), abs=1e-5)
