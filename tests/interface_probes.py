"""Reads the interface off the running package. It uses only what every release has, so it runs on any."""

import ast
import inspect
import os
import re
import runpy
import time
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pandas as pd
import streamlit as st
import typer
from streamlit.testing.v1 import AppTest

import seqexplore as sx
from seqexplore import cli
from seqexplore.data.datasets import DATASETS
from seqexplore.learners.registry import FAMILIES
from seqexplore.ui.shell import SECTIONS

ROOT = Path(sx.__file__).parent.parent


def shown(value):
    """A default as one word."""
    return re.sub(r"\s+", "", re.sub(r" at 0x\w+", "", repr(value)))


def arguments(function):
    """Such as `0:data`, which may come first, `1:learners=None`, and the keyword `progress=True`."""
    found = []
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            found.append("*" if each.kind is each.VAR_POSITIONAL else "**")
        else:
            position = "" if each.kind is each.KEYWORD_ONLY else f"{place}:"
            default = "" if each.default is each.empty else f"={shown(each.default)}"
            found.append(position + each.name + default)
    return found


def calls():
    found = {}
    for prefix, module in (("sx", sx), ("sx.plot", sx.plot)):
        found[prefix] = list(module.__all__)
        for name in module.__all__:
            if callable(value := getattr(module, name)) and value is not sx.InputError:
                found[f"{prefix}.{name}()"] = arguments(value)
    return found


def commands():
    found = {}
    for name, command in typer.main.get_command(cli.commands()).commands.items():
        found[f"seqexplore {name}"] = [
            flag if each.required else f"{flag}={shown(each.default)}"
            for each in command.params
            for flag in [*each.opts, *each.secondary_opts]
        ]
    return found


def names():
    """What specs, commands and links call by name."""
    found = {"datasets": list(DATASETS), "lessons": list(sx.LESSONS)}
    found["pages"] = [entry[0] for entries in SECTIONS.values() for entry in entries]
    for name, dataset in DATASETS.items():
        found[f"dataset {name}"] = [f"{key}={shown(each.default)}" for key, each in dataset.options.items()]
    for name, family in FAMILIES.items():
        found[f"learner {name}"] = [f"{key}={shown(each.default)}" for key, each in family.parameters.items()]
        found[f"grid of {name}"] = [f"{k}={shown(grid)}" for k, grid in family.default_grid("words").items()]
    return found


@cache
def examples():
    """A small instance of everything that the library returns."""
    data = sx.load("sample-sounds").take(range(40))
    grids = {"hmm": {"alpha": [0.1, 1.0], "order": [0, 1]}, "crf": {"sigma": [1.0]}}
    windows = sx.window_grids(["window-c45", "window-naive-bayes"], [0, 1], [0, 1])
    tree = {"window-c45": {"input_context": [0, 1]}}
    specs = {
        "sweep": sx.Spec(data, sx.Protocol("k-fold", (10, 20), k=2), grids),
        "windows": sx.Spec(data, grids=windows),
        "replicates": sx.Spec(data, grids=tree, replicates=3),
        "recurrent": sx.Spec(data, grids={"window-c45": {"output_context": [0, 1]}}, replicates=3),
        "cases": sx.four_cases_spec(size=20),
    }
    made = {name: sx.run(spec, progress=False) for name, spec in specs.items()}
    trial = next(each for each in made["sweep"].trials if each.learner == "crf")
    model = made["sweep"].model(trial)
    return SimpleNamespace(
        **made,
        corpus=data,
        trial=trial,
        model=model,
        chosen=sx.ensemble(made["sweep"]),
        inspection=sx.inspect(model, data.X[0], data.y[0]),
    )


# A learner's other attributes are its machinery, which the manual does not offer.
OF_A_LEARNER = {"fit", "predict", "predict_marginals", "score", "get_params", "set_params"}
OF_A_LEARNER |= {"classes_", "converged_", "counts_", "duality_gap_", "history_", "objective_"}


def objects():
    made, lesson = examples(), sx.LESSONS["structure"]
    chart = sx.plot.leaderboard(made.sweep)
    X, y = made.corpus.X, made.corpus.y
    instances = {
        "Results": made.sweep,
        "Trial": made.trial,
        "Outcome": made.trial.outcome,
        "Spec": made.sweep.spec,
        "Source": made.sweep.spec.data,
        "Protocol": made.sweep.spec.protocol,
        "Corpus": made.corpus,
        "Ensemble": made.chosen,
        "Variant": sx.Variant(),
        "Inspection": made.inspection,
        "Chart": chart,
        "Table": sx.Table("A table", chart.data),
        "Report": sx.Report("A report", [chart]),
        "Lesson": lesson,
        "a lesson's control": lesson.controls["data"],
    }
    offered = {name: [each for each in dir(one) if each[0] != "_"] for name, one in instances.items()}
    offered["a lesson's control"] = [
        each for each in offered["a lesson's control"] if each not in ("count", "index")
    ]
    for model in (made.model, sx.HMM().fit(X, y), sx.SLE([sx.HMM()]).fit(X, y)):
        instances[type(model).__name__] = model
        offered[type(model).__name__] = sorted(OF_A_LEARNER & set(dir(model)))
    found = {}
    for name, instance in instances.items():
        found[name] = offered[name]
        for attribute in offered[name]:
            if inspect.isroutine(inspect.getattr_static(type(instance), attribute, None)) and callable(
                method := getattr(instance, attribute)
            ):
                found[f"{name}.{attribute}()"] = arguments(method)
    return found


def columns():
    made = examples()
    sweep, chosen, inspection = made.sweep, made.chosen, made.inspection
    calls = {
        "leaderboard intervals differences all_measures label_scores running_times disagreements "
        "ensemble_variants ensemble_decisions": [sweep],
        "fold_differences": [sweep, "crf", "hmm"],
        "confusion": [sweep, "crf"],
        "side_by_side": [sweep, 0],
        "leave_one_out contested": [chosen],
        "window_cells best_windows window_transfer": [made.windows],
        "bias_variance": [made.replicates],
        "extreme_sequences propagation": [made.recurrent, "window-c45"],
        "helpful_contexts": [made.cases],
        "label": [made.model, pd.DataFrame({"sequence": [1, 1], "token": ["a", "t"]})],
    }
    fixed = {"extreme_sequences": {"output_context": 0}}
    tables = {
        f"sx.{name}": getattr(sx, name)(*given, **fixed.get(name, {}))
        for several, given in calls.items()
        for name in several.split()
    }
    tables |= {
        "Results.table": sweep.table(),
        "Results.best": sweep.best(),
        "Ensemble.members": chosen.members(),
        "Ensemble.shares": chosen.shares(),
        "Ensemble.curve": chosen.curve(),
        "Inspection.trellis": inspection.trellis(),
        "Inspection.why": inspection.why(1, inspection.labels[:2]),
        "Inspection.marginals": inspection.marginals(),
        "sx.reproduce": _claims(),
    }
    return {
        f"columns of {name}": [
            str(each).replace(" ", "_") for each in [*filter(None, table.index.names), *table.columns]
        ]
        for name, table in tables.items()
    }


def _claims():
    """The papers' table as it is before any trial has finished, since the experiments take minutes."""
    unfinished = SimpleNamespace(complete=False, trials=[])
    stubs = {"run_each": lambda specs, *_: (unfinished for _ in specs)}
    with mock.patch.dict(inspect.unwrap(sx.reproduce).__globals__, stubs):
        return sx.reproduce("protein")


SMALL = {"data": "sample-sounds", "size": "20"}
SWEEP = SMALL | {"learners": "crf,hmm", "crf.sigma": "1", "hmm.alpha": "0.1,1", "hmm.order": "0,1"}
# For each page, a link to an experiment that is over at once.
LINKS = {
    "data": SMALL,
    "upload": SWEEP,
    "sweep": SWEEP,
    "ensemble": SWEEP,
    "compare": SWEEP | {"repeats": "2", "sizes": "10,20", "hmm.alpha": "1", "hmm.order": "1"},
    "inspect": SWEEP,
    "windows": SMALL | {"classifiers": "window-c45", "windows.ic": "0,1", "windows.oc": "0,1"},
    "four_cases": {"sequences": "20", "length": "4"},
    "bias_variance": SMALL
    | {"replicates": "3", "members": "2", "axis.input_context": "0,1", "axis.output_context": "0,1"},
    "lessons": {},
    "papers": {},
}
# These appear only with an upload, a long sequence, other data or an experiment that is slow or half done.
RARE = {
    "upload": ["upload", "model"],
    "compare": ["k", "whole"],
    "inspect": ["inspect.position", "inspect.step"],
    "windows": ["k", "test-so-far", "cell.sequence"],
    "bias_variance": ["example.first"],
    "papers": ["figure"],
}
WIDGETS = "selectbox radio segmented_control multiselect number_input slider toggle text_input"


def url_parameters(page):
    """The page's parameters over all its views, with the words that its switches take, as in `view/fit`."""
    found, _ = visit(page, LINKS[page])
    for switch in ("view", "lesson"):
        for value in [part.partition("/")[2] for part in found if part.startswith(f"{switch}/")][1:]:
            found |= visit(page, LINKS[page] | {switch: value})[0]
    return {f"/{page}": [*found, *(key for key in RARE.get(page, []) if key in _keys_in_the_source())]}


def url_defaults(page):
    """A link leaves out whatever is at its default, so another default would change what it means."""
    if page == "four_cases":  # it starts training by itself
        _, values = visit(page, LINKS[page])
        return {f"defaults of /{page}": [each for each in values if each.split("=")[0] not in LINKS[page]]}
    return {f"defaults of /{page}": visit(page, {"data": "sample-tagging"}, run=False)[1]}


def visit(page, link, run=True):
    """Follow a link and let its experiment finish. Returns the controls drawn, and their values."""
    drawn, values = {}, []

    def watched(name):
        widget = getattr(st, name)

        def draw(label, *given, key="", **options):
            value = widget(label, *given, key=key or None, **options)
            if key.startswith("control-"):
                key = key.removeprefix("control-").partition("~")[0]
                words = given[0] if name in ("radio", "segmented_control") else []
                drawn.update(dict.fromkeys([key, *(f"{key}/{word}" for word in words)]))
                values.append(f"{key}={shown(value)}")
            return value

        return draw

    script = SimpleNamespace(url_path=page, run=lambda: runpy.run_path(ROOT / "pages" / f"{page}.py"))
    patches = {name: watched(name) for name in WIDGETS.split()}
    patches |= {"navigation": lambda *_, **__: script, "page_link": lambda *_, **__: None}
    app = AppTest.from_string("from seqexplore.ui.shell import main; main()", default_timeout=300)
    app.query_params.update(link)
    for fold in ("values", "seed", "variant"):  # a closed one draws no control
        app.session_state[f"fold-{fold}"] = True

    def button(action):
        return next((each for each in app.button if each.key == f"run-{action}"), None)

    with mock.patch.multiple(st, **patches), mock.patch.dict(os.environ, SEQEXPLORE_DATA=""):
        app.run()
        if run and button("start"):
            button("start").click()
        while run and not (app.exception or app.error) and (button("start") or button("cancel")):
            time.sleep(0.1)
            drawn.clear()
            values.clear()
            app.run()
    assert not [each.value for each in [*app.exception, *app.error]], (page, link)
    return drawn, values


@cache
def _keys_in_the_source():
    return {
        argument.value
        for path in (ROOT / "seqexplore" / "ui").rglob("*.py")
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(call, ast.Call) and ast.unparse(call.func).startswith(("controls.", "_position"))
        for argument in call.args[1:]
        if isinstance(argument, ast.Constant)
    }
