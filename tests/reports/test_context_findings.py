"""Each sentence agrees with the table that its page shows."""

from dataclasses import replace

import pandas as pd

import seqexplore as sx
from seqexplore.experiments.bias_variance import along
from seqexplore.reports.sentences import context as findings

TREE = "window-c45"


def test_the_best_window_is_validation_s_and_its_figure_the_table_s():
    grids = sx.window_grids(["window-naive-bayes", TREE], [0, 1], [0, 1])
    results = sx.run(sx.Spec("sample-sounds", grids=grids), progress=False)
    chosen = sx.window_cells(results).query("chosen")
    leader = chosen.loc[chosen["validation"].idxmax()]
    for part in ("test", "validation"):
        sentence = findings.best_window_finding(results, "item", part)
        assert f"at {leader['window']}, which gets {leader[part]:.1%} of the {part} data's items" in sentence
        assert ("for every classifier" in sentence) == (chosen["window"].nunique() == 1)


def test_a_curve_s_finding_has_the_table_s_changes_and_its_lowest_point():
    results = sx.run(sx.Spec("sample-sounds", grids={TREE: {"input_context": [0, 1, 7]}}, replicates=5))
    terms = sx.bias_variance(results).pivot(index="input_context", columns="term", values="value")
    curve = along(results, "input_context")
    sentence = findings.curve_finding(results, "input_context", curve, "item")
    assert f"bias falls by {100 * (terms['bias'][0] - terms['bias'][7]):.1f} points" in sentence
    assert terms["error"].idxmin() == 1 and sentence.endswith("lowest in between, at 1.")
    levels_off = [*curve[:2], (7, replace(curve[1][1]))]
    assert "in between" not in findings.curve_finding(results, "input_context", levels_off, "item")
    alone = findings.curve_finding(results, "input_context", curve[1:2], "item")
    assert f"at IC 1, gets {terms['error'][1]:.1%} of items wrong: {100 * terms['bias'][1]:.1f}" in alone


def test_an_example_s_finding_words_its_terms_for_either_unit():
    terms = pd.Series({"error": 0.25, "bias": 0.5, "net_variance": -0.25})
    assert findings.example_finding("“at”", terms) == (
        "On “at”, 25.0% of the replicates' labels are wrong: 50.0 points of bias, less 25.0 of net variance."
    )
    assert "25.0% of replicates err" in findings.example_finding("“at”", terms, "sequence")


def test_a_case_s_finding_names_each_learner_s_context():
    helped = sx.helpful_contexts(sx.run(sx.four_cases_spec(size=50), progress=False))
    sentence = findings.context_finding(helped)
    assert all(f"({error:.1%} wrong)" in sentence for error in helped["test_error"])
    assert f"the HMM gains from {helped['helped'][1]}" in sentence
