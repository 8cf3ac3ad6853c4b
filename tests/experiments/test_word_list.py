import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import seqexplore as sx
from seqexplore.experiments.context.word_list import FLATTERY, known_and_new, word_list_caveat


def run(data="typos", method="standard", orders=(1, 2), **protocol):
    grids = {"hmm": {"order": orders, "input_context": [0], "alpha": [0.1, 300]}}
    return sx.run(sx.Spec(data, sx.Protocol(method, **protocol), grids), progress=False)


def test_the_two_figures_are_those_of_a_model_scored_on_each_kind_of_word():
    results = run(method="known-and-new")
    data, drawn = results.corpus, results.samples[0].split
    train, validation = data.take(drawn.train), data.take(drawn.validation)
    known = np.array([data.y[number] in train.y for number in drawn.test])
    for row in known_and_new(results).itertuples():
        models = [sx.HMM(alpha, order=row.output_context).fit(train.X, train.y) for alpha in (0.1, 300)]
        model = max(models, key=lambda each: each.score(validation.X, validation.y))
        for figure, chosen in ((row.known, known), (row.new, ~known)):
            test = data.take(drawn.test[chosen])
            assert figure == pytest.approx(1 - model.score(test.X, test.y))


def test_a_kind_of_word_that_the_test_data_lacks_has_no_figure():
    assert known_and_new(run())["new"].isna().all()
    assert known_and_new(run(group_equal=True))["known"].isna().all()


def test_the_caveat_needs_a_long_context_and_mostly_known_sequences():
    assert "protocol known-and-new" in word_list_caveat(run())
    assert "tells the two apart" in word_list_caveat(run(method="known-and-new"))
    assert FLATTERY in sx.plot.window_contours(run()).caption
    for fair in (run(orders=(0, 1)), run(group_equal=True), run("sample-tagging"), run("label-bias")):
        assert word_list_caveat(fair) == ""


def test_a_chain_stands_at_oc_0_to_2_on_both_sides_if_it_has_order_2():
    grids = sx.window_grids(["hmm", "crf", "perceptron", "structured-svm"], [0], range(8))
    assert [grid["order"] for grid in grids.values()] == [[0, 1, 2]] * 3 + [[0, 1]]
    cells = sx.window_cells(sx.run(sx.Spec("typos", grids={"hmm": grids["hmm"]}), progress=False))
    assert cells["side"].tolist() == [-2, -1, 0, 1, 2]
    assert cells["test"].tolist() == cells["test"].tolist()[::-1] and cells["test"].nunique() == 3


@pytest.mark.parametrize("method", ["standard", "known-and-new"])
def test_a_page_points_to_the_other_figure_or_shows_it(method):
    script = f"""
import seqexplore as sx
from seqexplore.ui.widgets.word_list import say_if_flattered
spec = sx.Spec("typos", sx.Protocol({method!r}), {{"hmm": {{"order": [2]}}}})
say_if_flattered(sx.run(spec, progress=False))
"""
    app = AppTest.from_string(script, default_timeout=60).run()
    assert not app.exception and FLATTERY in app.info[0].value
    assert ("use the protocol" in app.info[0].value) == (method == "standard") == (not app.dataframe)
