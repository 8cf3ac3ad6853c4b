"""Inspect's views on awkward results, and the links to sliders that live in the browser."""

import json

import pytest

from seqexplore.ui.pages import ensemble, inspect
from seqexplore.ui.views.inspect_views import TITLES
from tests.ui.test_compare_and_ensemble_pages import CASES, opened


def shown(app, **choices):
    app.session_state["controls-chosen"] = choices
    app.run()
    assert not [each.value for each in [*app.exception, *app.error]], choices
    return app


def slider_start(app):
    spec = json.loads(app.get("vega_lite_chart")[0].proto.spec)
    return next(each["value"] for each in spec["params"] if each["name"] == "step")


@pytest.mark.parametrize("case", ["groups left out", "one perfect model"])
def test_every_view_of_inspect_draws_under_a_finding(case):
    app = opened(inspect, CASES[case]())
    assert any("was picked because" in each.value for each in app.caption) == (case != "one perfect model")
    for view in TITLES:
        assert shown(app, view=view).get("vega_lite_chart"), view
        assert any(each.value.startswith("####") for each in app.markdown), view


def test_a_link_sets_where_the_sliders_start():
    results = CASES["groups left out"]()
    assert slider_start(shown(opened(ensemble, results), view="steps", **{"sle.step": "17"})) == 17
    app = opened(inspect, results)
    for length in (1, 5, 40):  # the longest is drawn in part
        step = length // 2 + 1
        del app.session_state["inspect-subjects"]
        assert slider_start(shown(app, **{"inspect.text": "w1 " * length, "inspect.step": str(step)})) == step
