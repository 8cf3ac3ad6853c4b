"""Tables, charts and reports follow what learners and measures declare."""

from dataclasses import replace

import pytest

import seqexplore as sx
from seqexplore.analysis.measures import MEASURES
from seqexplore.experiments.declared import markov_order, roles
from seqexplore.reports.methods import methods_paragraph
from seqexplore.reports.result_tables import leaderboard_table, measures_table


def test_a_new_measure_shows_in_tables_charts_and_methods(monkeypatch):
    added = replace(MEASURES["item_error"], name="slips", title="Slip rate", help="Slips over all labels.")
    monkeypatch.setitem(MEASURES, "slips", added)
    results = sx.sweep("sample-sounds", ["hmm"], measure="slips", train_sizes=[70], progress=False)
    scores = sx.all_measures(results)
    assert scores["slips"].tolist() == scores["item_error"].tolist()
    assert "Slip rate" in measures_table(results, 70).data
    assert leaderboard_table(results).title == "Leaderboard: slip rate"
    assert sx.plot.ranking(results).title.startswith("Slip rate on the test data")
    assert "“Slip rate”: slips over all labels." in methods_paragraph(results)


@pytest.mark.parametrize("learner", ["crf", "from-a-notebook"])
def test_an_order_is_an_output_context_even_where_the_learner_is_unknown(learner):
    names = ["order", "input_context", "colour"]
    assert roles(learner, names) == {"output_context": "order", "input_context": "input_context"}
    assert markov_order(learner, names) == "order"


@pytest.mark.parametrize("learner", ["window-c45", "searn"])
def test_labels_that_are_fed_back_are_no_markov_order(learner):
    assert markov_order(learner, ["output_context"]) is None


def test_the_methods_sentences_keep_their_order_whatever_that_of_the_learners():
    grids = {"hmm": {"alpha": 1}, "bagged-perceptron": {"n_members": 2, "iterations": 1}}
    text = methods_paragraph(sx.sweep("sample-sounds", grids, train_sizes=[70], progress=False))
    assert text.index("the features of an item for Bagged") < text.index("The HMM modelled")
