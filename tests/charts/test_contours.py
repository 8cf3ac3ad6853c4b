import numpy as np
import pandas as pd
import pytest

from seqexplore.charts.contours import Surface, band_edges, outlines, surface_chart
from seqexplore.charts.toolkit.builders import Field
from seqexplore.engine.runner import run
from seqexplore.engine.spec import Spec

PLANE = Surface(Field("x"), Field("y"), Field("z"))


def grid(heights, across=None):
    rows = [((across or range(9))[x], y, z) for y, row in enumerate(heights) for x, z in enumerate(row)]
    return pd.DataFrame(rows, columns=["x", "y", "z"]).dropna()


def areas(cells, edges, surface=PLANE):
    found = np.zeros(len(edges) - 1)
    for band, path in outlines(cells, surface, np.array(edges)):
        x, y = path.T
        found[band] += (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2
    return found.tolist()


def test_a_peak_makes_a_hole_in_the_band_around_it():
    assert areas(grid([[0, 0, 0], [0, 2, 0], [0, 0, 0]]), [0, 1, 2]) == pytest.approx([3.5, 0.5])


def test_nothing_is_painted_around_a_cell_that_was_not_measured():
    assert areas(grid([[1, 1, 1], [1, 1, 1], [1, 1, np.nan]]), [0, 2]) == [3]
    unmeasured_column = PLANE._replace(x=Field("x", domain=[0, 1, 2]))
    assert areas(grid([[1, np.nan, 1], [1, np.nan, 1]]), [0, 2], unmeasured_column) == [0]


def test_on_a_log_axis_a_contour_lies_at_the_geometric_mean():
    logged = PLANE._replace(x=Field("x", log=True))
    paths = dict(outlines(grid([[0, 2], [0, 2]], [1, 100]), logged, np.array([0, 1, 2])))
    assert paths[0][:, 0].max() == pytest.approx(10)


@pytest.mark.parametrize("values", [[0.5], [0, 0], [1, 1], [0.4, *np.linspace(0.7, 0.72, 50)], [-3, 1e6]])
def test_bands_cover_the_values(values):
    edges = band_edges(np.array(values, float))
    assert edges[0] <= min(values) and max(values) <= edges[-1]
    assert len(edges) >= 2 and (np.diff(edges) > 0).all()


def test_a_plateau_gets_most_of_the_bands():
    assert (band_edges(np.array([0.4, *np.linspace(0.7, 0.74, 50)])) > 0.7).sum() >= 8


def test_any_two_parameters_make_a_chart_without_a_browser():
    values = {"alpha": [0.01, 0.25, 10], "input_context": [0, 1], "left_input_context": [None, 2]}
    results = run(Spec("sample-sounds", grids={"window-naive-bayes": values}), progress=False)
    chart = surface_chart(results, "window-naive-bayes", "alpha", "input_context")
    assert len(chart.data) == 6 and chart.spec["layer"][0]["encoding"]["x"]["scale"]["type"] == "log"
    assert b">0.25<" in chart.export("svg")
    mixed = surface_chart(results, "window-naive-bayes", "alpha", "left_input_context")
    assert f">{100 * mixed.data['validation'].min():.1f}<".encode() in mixed.export("svg")
