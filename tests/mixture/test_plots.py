from io import BytesIO

import numpy as np
import pytest

import formantstat as fs
from formantstat.errors import InputError


def rendered(figure):
    figure.savefig(BytesIO(), format="png", dpi=40)
    return figure


@pytest.mark.parametrize("what", ["classification", "uncertainty", "density"])
@pytest.mark.parametrize(("d", "panels"), [(1, 1), (2, 1), (3, 3)])
def test_there_is_a_panel_for_each_pair_of_columns(what, d, panels, iris):
    data = iris.iloc[:, :d].add_prefix(r"$\oops$ ")
    figure = rendered(fs.mclust(data, 2, "VVV"[: 1 if d == 1 else 3], engine="native").plot(what))
    assert len(figure.axes) == panels


def test_the_bic_plot_draws_the_table_and_rings_the_best(faithful):
    fit = fs.mclust(faithful, range(1, 4), ["EEE", "VVV"], engine="native")
    *lines, ring = rendered(fit.plot("BIC")).axes[0].lines
    assert np.array_equal([line.get_ydata() for line in lines], fit.bic_table.values.T)
    assert ring.get_xydata().tolist() == [[fit.G, fit.bic]]


def test_other_results_plot(faithful, iris, species):
    fit = fs.mclust(faithful, 2, "VVV", engine="native")
    test = fs.mclust_bootstrap_lrt(faithful, "VVV", 19, max_G=2, engine="native")
    assert rendered(fit.plot("surface")).axes[0].name == "3d"
    assert len(rendered(test.plot()).axes) == 2
    assert len(rendered(fs.mclust_bootstrap(fit, 10).plot("mean")).axes) == 4
    classes = rendered(fs.mclust_da(iris, species, 1, engine="native").plot(columns=iris.columns[:2]))
    assert [key.get_text() for key in classes.legends[0].texts] == ["setosa", "versicolor", "virginica"]
    with pytest.raises(InputError, match="eruptions, waiting"):
        fit.plot(columns=["F1"])
