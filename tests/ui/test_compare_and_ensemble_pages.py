"""Every view of both pages, on results of awkward shapes. The browser tests cover the clicks."""

from dataclasses import replace

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from seqexplore.data.corpus import Corpus
from seqexplore.data.splits import Protocol
from seqexplore.engine.runner import run
from seqexplore.engine.spec import Spec
from seqexplore.ui.pages import compare as compare_page
from seqexplore.ui.pages import ensemble as ensemble_page
from seqexplore.ui.pages import sweep as sweep_page
from seqexplore.ui.views import mistake_views

GRIDS = {"hmm": {"alpha": [0.1, 1.0]}, "perceptron": {"iterations": [1, 3]}}
LABELS = ["PRP$", "<b>end</b>", "**x**", "=SYM", "007"]
SCRIPT = """
import streamlit as st
from seqexplore.ui.session import running

render, results = st.session_state["given"]
running.open_results(results, "a study")
try:
    render()
finally:
    running.close_results()
"""


def corpus(labels, noise, groups=None):
    random = np.random.default_rng(0)
    codes = [random.integers(len(labels), size=length) for length in random.integers(1, 20, 45)]
    X = [[f"w{code + (random.random() < noise)}" for code in each] for each in codes]
    return Corpus.from_lists(X, [[labels[code] for code in each] for each in codes], groups=groups)


def half_finished():
    results = run(Spec(corpus(LABELS, 0.4), Protocol("k-fold", (10, 20), k=2), GRIDS), progress=False)
    return replace(results, outcomes={slot.key: results.outcomes[slot.key] for slot in results.slots[:-3]})


def with_outside_predictions():
    """One set is in SLE's pool, with a label of its own. Each covers one fold of the two."""
    results = run(Spec(corpus(["B-X", "O", "B-Y"], 0.4), Protocol("k-fold", k=2), GRIDS), progress=False)
    test, validation = (results.sequences(part).y for part in ("test", "validation"))
    with pytest.warns(UserWarning, match="PAD"):
        results = results.with_predictions("<b>", [["PAD", *each[1:]] for each in test], validation, sample=0)
    return results.with_predictions("*", results.sequences("test", 1).y, sample=1).with_bagged_selection()


CASES = {
    "half finished": half_finished,
    "one perfect model": lambda: run(Spec(corpus(["B-X", "O"], 0), grids={"hmm": {}}), progress=False),
    "groups left out": lambda: run(
        Spec(corpus(LABELS, 0.4, list("xyz") * 15), Protocol("leave-one-group-out"), GRIDS), progress=False
    ),
    "outside predictions": with_outside_predictions,
    "without its data": lambda: replace(
        run(Spec(corpus(LABELS, 0.4), grids=GRIDS), progress=False), fingerprint=""
    ),
}


def opened(page, results):
    app = AppTest.from_string(SCRIPT, default_timeout=120)
    app.session_state["given"] = (page.render, results)
    return app.run()


@pytest.mark.parametrize("page", [compare_page, ensemble_page])
@pytest.mark.parametrize("case", CASES)
def test_every_view_draws_or_says_what_it_needs(page, case):
    app = opened(page, results := CASES[case]())
    for view in page._VIEWS | (mistake_views.titles(results) if page is compare_page else {}):
        app.session_state["controls-chosen"] = {"view": view}
        app.run()
        assert not [each.value for each in [*app.exception, *app.error]], view
        toggles = [each for each in app.toggle if "bagged selection" not in each.label]
        if view == "entities":  # it opens on a table
            assert "HMM" in app.dataframe[0].value.to_numpy()
        else:
            assert app.get("vega_lite_chart") or app.info or toggles, view


@pytest.mark.parametrize("case", CASES)
def test_the_sweep_opens_on_a_finding_and_one_chart(case):
    app = opened(sweep_page, CASES[case]())
    assert not [each.value for each in [*app.exception, *app.error]]
    (finding,) = [each.value for each in app.markdown if each.value.startswith("####")]
    assert ("So far" in finding) == (case == "half finished")
    assert len(app.get("vega_lite_chart")) == 1


def test_one_fit_says_why_its_curve_is_not_of_the_chosen_measure():
    app = opened(sweep_page, run(Spec(corpus(["O", "B-X"], 0.4), grids=GRIDS), progress=False))
    for measure in ("average_loss", "span_f1_loss"):
        choices = {"learner": "perceptron", "perceptron.shown": "iterations=3", "measure": measure}
        app.session_state["controls-chosen"] = {"view": "fit", **choices}
        said = " ".join(each.value for each in app.run().caption)
        assert ("The curve is of average loss, not" in said) == (measure != "average_loss")


@pytest.mark.parametrize("view", ensemble_page._VIEWS)
def test_bagged_selection_on_entities_speaks_of_f1_under_its_own_name(view):
    app = opened(ensemble_page, run(Spec(corpus(["O", "B-X", "I-X"], 0.4), grids=GRIDS), progress=False))
    choices = {"ensemble": "bagged-selection", "measure": "span_f1_loss", "sle.constrained": "true"}
    app.session_state["controls-chosen"] = {"view": view, **choices}
    app.run()
    assert not [each.value for each in [*app.exception, *app.error]]
    said = " ".join(each.value for each in [*app.markdown, *app.caption])
    headings = " ".join(name for table in app.dataframe for name in table.value.columns)
    assert "loss" not in said + headings
    assert ("all 200 votes of its 20 selections" in said) == (view == "result")


def test_grouped_data_can_leave_one_group_out_or_make_as_many_folds_as_it_has_groups():
    def page(given):
        from types import SimpleNamespace

        import streamlit as st

        from seqexplore.data.splits import Protocol
        from seqexplore.ui.pages.compare import _choose_protocol

        st.session_state["protocol-made"] = _choose_protocol(
            SimpleNamespace(corpus=given, protocol=Protocol())
        )

    app = AppTest.from_function(page, args=(corpus(LABELS, 0.4, list("xyz") * 15),), default_timeout=120)
    for method, made in [
        ("leave-one-group-out", Protocol("leave-one-group-out")),
        ("k-fold", Protocol("k-fold", k=3)),
    ]:
        app.session_state["controls-chosen"] = {"protocol": method}
        assert app.run().session_state["protocol-made"] == made


@pytest.mark.parametrize("page", [compare_page, ensemble_page])
def test_bootstrap_replicates_are_sent_to_their_own_page(page):
    app = opened(page, run(Spec(corpus(LABELS, 0.4), grids={"hmm": {}}, replicates=2), progress=False))
    assert "Bias-variance" in app.info[0].value
