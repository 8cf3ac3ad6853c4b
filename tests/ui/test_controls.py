"""The shared controls: typed grids, values that move by themselves, and the sidebar's split."""

from types import SimpleNamespace

import pytest
from streamlit.testing.v1 import AppTest

from seqexplore.engine.grids import parse_values
from seqexplore.learners.registry import family
from seqexplore.ui.widgets import controls
from seqexplore.ui.widgets.show import plain

PAGE = """
import streamlit as st
from seqexplore.learners.registry import family
from seqexplore.ui.session import running
from seqexplore.ui.widgets import controls, grids
controls.start_page("sweep")
with running.errors_shown():
    {body}
controls.write_url()
"""


def opened(body, **link):
    app = AppTest.from_string(PAGE.format(body=body), default_timeout=300)
    app.query_params.update(link)
    assert not app.run().exception
    return app


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,000", [1000]),
        ("100, 1,000, 1,500,000", [100, 1000, 1_500_000]),
        ("500,1,000", [500, 1000]),
        ("100,200,300", [100, 200, 300]),
        ("10,100", [10, 100]),  # as commands and links have it
        ("1,0.001", [1, 0.001]),
    ],
)
def test_a_comma_parts_values_unless_it_can_only_mark_thousands(text, values):
    assert parse_values(family("hmm"), "alpha", text) == values


def test_a_box_asks_what_a_typed_1_500_means_but_a_link_means_two_values():
    app = opened('st.text(grids.values_input(family("hmm"), "alpha", [1]))', **{"hmm.alpha": "10,100"})
    assert (app.text_input[0].value, app.text[0].value) == ("10, 100", "[10.0, 100.0]")
    for typed in ("1,500", "20, 1,500, 3,000"):
        question = app.text_input[0].set_value(typed).run().error[0].value
        assert plain("Type “1500” for one, or “1, 500” for two.") in question


def test_a_control_that_the_page_moves_is_a_new_widget_and_nobodys_choice():
    app = opened('controls.select("Best", "abc", "best", st.session_state.get("leader"))')
    first = app.selectbox[0].id
    app.session_state["leader"] = "b"
    second = app.run().selectbox[0]
    assert (second.value, dict(app.query_params)) == ("b", {})
    assert second.id != first
    assert second.select("a").run().selectbox[0].id == second.id
    assert "best" in app.query_params


def test_the_sidebar_states_the_split_that_the_page_runs():
    setup = "lambda data: data.spec({'hmm': {}}, method='k-fold', k=4, train_sizes=(20, 40))"
    caption = opened(f"running.experiment_page({setup}, print)", data="digits").sidebar.caption[0].value
    assert caption.startswith("In each of this page's 8 splits, 15 to 30 train, 5 to 10 choose settings")


@pytest.mark.parametrize(("context", "size"), [({"is_history_navigation": False}, 2), ({}, 1)])
def test_an_earlier_address_undoes_no_choice_unless_the_visitor_may_have_gone_back(
    context, size, monkeypatch
):
    monkeypatch.setattr(controls, "get_script_run_ctx", lambda: SimpleNamespace(**context))
    app = opened('controls.number("Size", "size", 5, 1, 9)', size="1")
    app.number_input[0].set_value(2).run()
    app.query_params["size"] = "1"
    assert app.run().number_input[0].value == size


def test_a_closed_fold_draws_no_control_but_keeps_its_values_and_its_link():
    body = 'with controls.fold("More", "more"): st.session_state["got"] = controls.text("Word", "word", "a")'
    app = opened(body, word="b")
    assert not app.text_input and app.session_state["got"] == "b"
    app.session_state["fold-more"] = True
    assert app.run().text_input[0].value == "b"
    app.text_input[0].set_value("c")
    app.session_state["fold-more"] = False  # the click that closes it brings what was typed
    for _ in range(2):
        assert not app.run().text_input and app.session_state["got"] == "c"
        assert app.session_state["controls-written"] == {"word": "c"}
