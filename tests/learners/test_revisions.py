"""A stored trial is reused while its key stands, so results may change only with a revision.

A key leaves out the parameters that are at their defaults, so a new default needs a new revision too.
After raising a revision, or adding a learner or a parameter, record the results again with:

    python -m tests.learners.test_revisions
"""

import json
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import seqexplore as sx
from seqexplore.engine.fitting import run_fit
from seqexplore.engine.plan import TRIAL_REVISION, plan
from seqexplore.learners.registry import FAMILIES

RECORD = Path(__file__).with_name("revisions.json")
# A committee's revision includes its member's, so one of each kind stands for the rest.
LEARNERS = [name for name, each in FAMILIES.items() if each.group in ("chain", "window")]
LEARNERS += ["bagged-hmm", "boosted-perceptron"]
DATASETS = ("digits", "sample-tagging", "sample-sounds")
# Where training only counts, or adds whole numbers, every processor learns the same weights.
EXACT = dict.fromkeys(("hmm", "suffix-hmm", "bagged-hmm", "window-naive-bayes"), DATASETS) | {
    "perceptron": DATASETS[1:]
}
# Elsewhere another processor rounds differently, and a solver then stops elsewhere within its tolerance.
TOLERANCES = {"error": {"abs": 0.02}, "objective": {"rel": 0.011}, "norm": {"rel": 1e-6}}


def trained(learner, dataset):
    """A trial's model, outcome and error on the test data."""
    family, models = FAMILIES[learner], []

    def build(**params):
        models.append(family.build(**params))
        return models[-1]

    grid = {name: [3] for name in ("n_trees", "epochs") if name in family.parameters}
    laid_out = plan(sx.Spec(dataset, sx.Protocol(train_sizes=(40,)), {learner: grid}))
    fit = replace(laid_out.fits[0], custom=replace(family, build=build))
    [outcome] = run_fit(laid_out.corpus, fit).values()
    wrong = outcome.predictions["test"] != laid_out.empty.samples[0].truth["test"].labels
    return models[-1], outcome, float(wrong.mean())


def figures_on(learner, dataset):
    model, outcome, error = trained(learner, dataset)
    figures = {"error": round(error, 4), "objective": round(outcome.objective or 0, 3)}
    if model.has("scores"):
        figures["features"] = zlib.crc32("\n".join(model.feature_weights()[0]).encode())
        if model.staged:
            figures["passes"] = len(outcome.history)
    if dataset in EXACT.get(learner, ()):
        learnt = [array.ravel() for array in model.get_state().values() if array.dtype.kind == "f"]
        figures["norm"] = round(float(np.linalg.norm(np.concatenate(learnt, dtype=float))), 6)
    return figures


def measure(learner):
    family = FAMILIES[learner]
    return {
        "revision": f"{TRIAL_REVISION}/{family.revision}",
        "defaults": {name: each.default for name, each in family.parameters.items()},
        **{dataset: figures_on(learner, dataset) for dataset in DATASETS},
    }


def changes(recorded, now):
    """Each recorded default or figure that is different now."""
    found = []
    for part in ("defaults", *DATASETS):
        for name, before in recorded[part].items():
            after = now[part].get(name, "gone")
            inexact = part != "defaults" and name in TOLERANCES
            if after != (pytest.approx(before, **TOLERANCES[name]) if inexact else before):
                found.append(f"{part}: {name} was {before!r} and is {after!r}")
    return found


@pytest.mark.parametrize("learner", LEARNERS)
def test_results_change_only_with_the_revision(learner):
    recorded, now = json.loads(RECORD.read_text())[learner], measure(learner)
    assert now["revision"] == recorded["revision"], "record the new results; see this file's docstring"
    assert changes(recorded, now) == [], "raise the learner's revision"
    assert now["defaults"].keys() == recorded["defaults"].keys(), "record the new parameter's default"


def record():
    """Refuses to record a change under the revision that it would make stale."""
    recorded, entries = json.loads(RECORD.read_text()), []
    for name in LEARNERS:
        before, now = recorded.get(name, {}), measure(name)
        if before.get("revision") == now["revision"] and (found := changes(before, now)):
            raise SystemExit(f"Raise the revision of {name} first. {'; '.join(found)}.")
        parts = ",\n".join(f'    "{part}": {json.dumps(value)}' for part, value in now.items())
        entries.append(f'  "{name}": {{\n{parts}\n  }}')
    RECORD.write_text("{\n" + ",\n".join(entries) + "\n}\n")


if __name__ == "__main__":
    record()
