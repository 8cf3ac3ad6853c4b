"""A stored trial is reused while its key stands, so results may change only with a revision.

After raising one, record the new results with: python -m tests.learners.test_revisions
"""

import json
from pathlib import Path

import pytest

import seqexplore as sx
from seqexplore.engine.fitting import run_fit
from seqexplore.engine.plan import TRIAL_REVISION, plan
from seqexplore.learners.registry import FAMILIES

RECORD = Path(__file__).with_name("revisions.json")
# A committee's revision includes its member's, so one of each kind stands for the rest.
LEARNERS = [name for name, each in FAMILIES.items() if each.group in ("chain", "window")]
LEARNERS += ["bagged-hmm", "boosted-perceptron"]


def measure(learner):
    figures = []
    for dataset in ("digits", "sample-tagging", "sample-sounds"):
        grid = {"n_trees": [3]} if "n_trees" in FAMILIES[learner].parameters else {}
        laid_out = plan(sx.Spec(dataset, sx.Protocol(train_sizes=(40,)), {learner: grid}))
        [outcome] = run_fit(laid_out.corpus, laid_out.fits[0]).values()
        wrong = outcome.predictions["test"] != laid_out.empty.samples[0].truth["test"].labels
        figures.append(
            {"error": round(float(wrong.mean()), 4), "objective": round(outcome.objective or 0, 3)}
        )
    return {"revision": f"{TRIAL_REVISION}/{FAMILIES[learner].revision}", "figures": figures}


@pytest.mark.parametrize("learner", LEARNERS)
def test_results_change_only_with_the_revision(learner):
    recorded, now = json.loads(RECORD.read_text())[learner], measure(learner)
    assert now["revision"] == recorded["revision"], "record the new results; see this file's docstring"
    for before, after in zip(recorded["figures"], now["figures"], strict=True):
        # Another processor rounds differently, and a solver then stops elsewhere within its tolerance.
        assert after["error"] == pytest.approx(before["error"], abs=0.02), "raise the learner's revision"
        assert after["objective"] == pytest.approx(before["objective"], rel=0.011), "raise its revision"


if __name__ == "__main__":
    lines = [f"  {json.dumps(name)}: {json.dumps(measure(name))}" for name in LEARNERS]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
