"""F1 is stored as a loss, and shown as itself."""

import numpy as np
import pandas as pd
import pytest

import seqexplore as sx
from seqexplore.analysis.measures import MEASURES
from seqexplore.experiments.sweeps import with_usual_measure
from seqexplore.reports.result_tables import leaderboard_table, measures_table, size_table

F1 = MEASURES["span_f1_loss"]


@pytest.fixture(scope="module")
def results():
    grids = {"hmm": {"alpha": [0.01, 1.0]}, "perceptron": {"iterations": [1, 3], "input_context": [0, 1]}}
    spec = with_usual_measure(sx.Spec("sample-entities", grids=grids))
    return sx.run(spec, progress=False)


def drawn(chart, column):
    rows = next(rows for rows in chart.spec["datasets"].values() if column in rows[0])
    return sorted(row[column] for row in rows if row.get(column) is not None)


def test_the_app_chooses_by_span_f1_only_where_labels_mark_spans(results):
    assert results.spec.measure == "span_f1_loss"
    assert with_usual_measure(sx.Spec("sample-sounds")).measure == "average_loss"
    assert sx.Spec("sample-entities").measure == "average_loss"


def test_losses_differences_and_their_intervals_are_turned_round():
    losses = pd.DataFrame({"test_loss": [0.25], "low": [0.125], "high": [0.5], "test_sd": [0.125]})
    assert F1.shown_table(losses).iloc[0].tolist() == [0.75, 0.5, 0.875, 0.125]
    pair = pd.DataFrame({"difference": [0.25], "low": [-0.125], "high": [0.5]})
    assert F1.shown_table(pair).iloc[0].tolist() == [-0.25, -0.5, 0.125]
    assert list(F1.with_f1(pair)) == ["difference", "low", "high", "f1_difference", "f1_low", "f1_high"]
    assert MEASURES["item_error"].with_f1(losses).equals(losses)


@pytest.mark.parametrize(
    ("draw", "column", "f1"),
    [
        (lambda r: sx.plot.loss_curve(r, "hmm", "alpha"), "loss", "f1"),
        (sx.plot.leaderboard, "test_loss", "test_f1"),
        (sx.plot.ranking, "test_loss", "test_f1"),
        (sx.plot.loss_by_size, "test_loss", "test_f1"),
        (sx.plot.loss_by_time, "test_loss", "test_f1"),
        (lambda r: sx.plot.surface(r, "perceptron", "iterations", "input_context"), "test", "test_f1"),
        (
            lambda r: sx.plot.surface(r, "perceptron", "iterations", "input_context", exact=True),
            "validation",
            "validation_f1",
        ),
    ],
)
def test_charts_draw_f1_and_keep_their_losses(results, draw, column, f1):
    chart = draw(results)
    assert np.allclose(chart.data[f1], 1 - chart.data[column])
    assert drawn(chart, column) == pytest.approx(sorted(chart.data[f1]))
    assert "loss" not in f"{chart.title} {chart.caption}".lower()
    assert "Lower is better" not in chart.caption


def test_the_learner_with_the_higher_f1_has_a_positive_difference(results):
    for cell in next(iter(sx.plot.differences(results).spec["datasets"].values())):
        assert cell["verdict"] in ("unclear", "better" if cell["difference"] > 0 else "worse")
    chart = sx.plot.fold_differences(results, "perceptron", "baseline")
    assert drawn(chart, "low")[0] > 0
    assert chart.caption.startswith("Right of zero, Averaged perceptron has the higher F1.")


def test_tables_show_f1_with_the_best_first(results):
    f1 = (1 - sx.leaderboard(results)["test_loss"]).tolist()
    assert f1 == sorted(f1, reverse=True)
    assert leaderboard_table(results).title == "Leaderboard: span F1"
    assert leaderboard_table(results).data["Test"].tolist() == f1
    assert size_table(results).data.iloc[:, 1].tolist() == f1
    assert measures_table(results, results.samples[0].size).data["Span F1"].tolist() == f1
