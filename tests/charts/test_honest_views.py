"""What holds of every chart and table that a notebook can get: its mark, its rings and its tooltips."""

import inspect
import io
import json
import re
import zipfile
from dataclasses import replace
from functools import cache

import pandas as pd
import pytest

import seqexplore as sx
from seqexplore.charts.toolkit import theme
from seqexplore.engine.provisional import mark
from seqexplore.learners.registry import FAMILIES
from seqexplore.reports.pinboard import Pinboard
from seqexplore.reports.result_tables import leaderboard_table

WINDOW = "window-naive-bayes"
ARGUMENTS = {
    **{"learner": WINDOW, "parameter": "input_context", "x": "input_context", "y": "output_context"},
    **{"first": "hmm", "second": WINDOW, "along": "side", "sequence": 0, "kind": "biased"},
}
OF_REPLICATES = {"bias_variance", "bias_variance_overlay", "propagation"}
AT_ONE_SETTING = {"waterfall", "bias_by_label", "case_tree", "votes", "extreme_sequences"}
OF_FEATURE_SETS = {"feature_sets", "feature_gains"}
# These need data of their own.
ELSEWHERE = {"four_cases", "helpful_contexts", "label"}
ELSEWHERE |= {"entities", "entity_scores", "entity_mistakes", "surviving_weights"}


@cache
def finished(replicates=0):
    grids = {WINDOW: {"output_context": [0, 1]}}
    if not replicates:
        grids = {"hmm": {"alpha": [0.1, 1.0]}, **sx.window_grids([WINDOW], [0, 1], [0, 1])}
    return sx.run(
        sx.Spec("sample-sounds", sx.Protocol(train_sizes=(40,)), grids, replicates=replicates), progress=False
    )


@cache
def of_feature_sets():
    grid = {"blocks": ["word", "word+affixes", "template"], "iterations": [2]}
    return sx.sweep("sample-tagging", {"perceptron": grid}, train_sizes=(40,), progress=False)


def unfinished(results):
    return replace(results, outcomes={each.key: each.outcome for each in results.trials[:-1]})


def drawn_from_results(module, returns):
    functions = {name: getattr(module, name) for name in dir(module) if name not in ELSEWHERE}
    return [
        name
        for name, each in functions.items()
        if inspect.isfunction(each)
        and returns in str(inspect.signature(each).return_annotation)
        and re.search(r"^\(\w+: [\w.]*\b(Results|Ensemble)\b", str(inspect.signature(each)))
    ]


def call(module, name, prepare=lambda results: results):
    function = getattr(module, name)
    first, *others = inspect.signature(function).parameters.values()
    replicates = 4 if name in OF_REPLICATES | AT_ONE_SETTING else 0
    results = prepare(of_feature_sets() if name in OF_FEATURE_SETS else finished(replicates))
    given = {p.name: ARGUMENTS[p.name] for p in others if p.default is p.empty and p.kind != p.VAR_KEYWORD}
    given |= {"output_context": 1} if name in AT_ONE_SETTING else {}
    subject = sx.ensemble(results) if first.annotation.__name__ == "Ensemble" else results
    return function(subject, **given), results


@pytest.mark.parametrize("name", drawn_from_results(sx.plot, "Chart"))
def test_a_chart_of_unfinished_results_says_so_and_chooses_nothing(name):
    chart, results = call(sx.plot, name, unfinished)
    assert chart.provisional == f"provisional, {len(results.slots) - 1} of {len(results.slots)} trials"
    rows = [row for rows in chart.spec["datasets"].values() for row in rows]
    if name == "sweep":  # each learner is chosen for on its own, and the HMM's trials are all in
        assert {row["learner"] for row in rows if row.get("chosen")} == {"hmm"}
        rows = [row for row in rows if row.get("learner") != "hmm"]
    assert not any(row.get("chosen") or row.get("distinguishable") for row in rows)
    assert {row.get("verdict") for row in rows} <= {None, "none"}
    assert not re.search(r"The (ring|star)", chart.caption)


@pytest.mark.parametrize("name", drawn_from_results(sx, "DataFrame"))
def test_a_table_of_unfinished_results_says_so(name):
    table, results = call(sx, name, unfinished)
    assert set(table["provisional"]) <= {results.provisional}
    assert "provisional" not in call(sx, name)[0]


def tooltips_of(view, datasets, rows=()):
    """Each title in a view's tooltips, with each value that it can show."""
    rows = datasets[view["data"]["name"]] if "data" in view else rows
    computed = {step["as"]: step["calculate"] for step in view.get("transform", []) if "calculate" in step}
    tips = view.get("encoding", {}).get("tooltip", [])
    for tip in tips if isinstance(tips, list) else [tips]:
        name = tip["field"]
        values = theme.answers_of(computed[name]) if name in computed else [row[name] for row in rows]
        yield from ((tip.get("title", name), str(value)) for value in values if value is not None)
    for inner in [*view.get("layer", []), *filter(None, [view.get("spec")])]:
        yield from tooltips_of(inner, datasets, rows)


@pytest.mark.parametrize("name", drawn_from_results(sx.plot, "Chart"))
def test_no_tooltip_shows_internals(name):
    chart, _ = call(sx.plot, name)
    if chart is None:
        return
    assert not chart.provisional
    told = set(tooltips_of(chart.spec, chart.spec["datasets"]))
    assert told
    for title, value in told:
        assert value not in {*FAMILIES, "baseline", "True", "False"}, title
        assert "_" not in title and not re.fullmatch(r"[a-z]+(_[a-z]+)+", value), title
        assert "(OC)" not in title or not value.startswith("-")


def test_the_mark_is_on_every_export_and_survives_a_pin(tmp_path):
    results = unfinished(finished())
    results = replace(results, failures={results.pending[0].key: "It ran out of memory."})
    note = f"provisional, {len(results.trials)} of {len(results.slots)} trials, 1 failed"
    chart, table = sx.plot.leaderboard(results), leaderboard_table(results)
    Pinboard(tmp_path / "pins.json").add(chart)
    (board := Pinboard(tmp_path / "pins.json")).add(table)
    board.edit(board.pins[0].id, title="My own title")
    pinned = Pinboard(tmp_path / "pins.json").report()
    with zipfile.ZipFile(io.BytesIO(sx.Report("R", pinned.items, [results]).to_zip())) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if not name.endswith(".pdf")}
    files |= {
        "html": chart.export("html"),
        "titled": re.sub(rb"</tspan><tspan[^>]*>", b" ", chart.export("svg")),
    }
    assert [name for name, content in files.items() if note.encode() not in content] == []
    assert note in repr(chart) and note in repr(table) and note in table._repr_html_()
    assert note in repr(sx.ensemble(results)) and set(results.best()["provisional"]) == {note}
    assert chart.export("png") != replace(chart, provisional="").export("png")
    assert "Chosen" not in table.to_markdown() and len(pd.read_csv(io.BytesIO(table.export("csv")))) == 4
    assert json.loads((tmp_path / "pins.json").read_text("utf-8"))["format"] == 1


def test_a_finished_learner_has_its_ring_while_others_run():
    results = unfinished(finished())
    assert sx.plot.loss_curve(results, "hmm", "alpha").data["chosen"].sum() == 1
    assert mark(table := sx.Table("T", pd.DataFrame()), finished()) is table
