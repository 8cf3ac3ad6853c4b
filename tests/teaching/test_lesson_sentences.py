"""The lessons explain planted results, which go either way. Nothing is trained."""

import re
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from seqexplore.core.errors import InputError
from seqexplore.engine.plan import plan
from seqexplore.engine.storage.trial import Outcome
from seqexplore.teaching.lessons.catalogue import LESSONS

_worlds = count()


def planted(name, error, **changes):
    """A lesson's results, in which a trial is wrong on the share `error(slot, part)` of the items."""
    lesson, world = LESSONS[name], next(_worlds)
    empty = plan(lesson.spec(**{key: each.default for key, each in lesson.controls.items()} | changes)).empty
    # New keys, since what is derived from a trial is remembered by its key.
    slots = [slot._replace(key=f"{slot.key} world {world}") for slot in empty.slots]

    def outcome(slot):
        predictions = {}
        for part, truth in empty.samples[slot.sample].truth.items():
            wrong = np.random.default_rng(0).random(len(truth.labels)) < error(slot, part)
            predictions[part] = ((truth.labels + wrong) % len(truth.names)).astype(np.uint8)
        return Outcome(predictions, seconds=1)

    return replace(empty, slots=slots, outcomes={slot.key: outcome(slot) for slot in slots})


def explained(name, error, **changes):
    return LESSONS[name].explain(planted(name, error, **changes))


def is_wide_tree(slot):
    return slot.learner == "window-c45" and slot.params["input_context"] == 7


# For each lesson: which trials are set apart, and the answers when they are better, level and worse.
CONTESTS = {
    "structure": (lambda slot: slot.params["order"] == 1, ["together", "neither", "alone"]),
    "generative": (lambda slot: slot.learner == "hmm", ["hmm", "neither", "crf"]),
    "label-bias": (lambda slot: slot.learner == "crf", ["crf", "neither", "memm"]),
    "bagging": (is_wide_tree, ["bag", "neither", "tree"]),
    "regularisation": (lambda slot: slot.params["sigma"] == 100, ["last", "first", "first"]),
    "window": (lambda slot: slot.params["input_context"] == 7, ["last", "first", "first"]),
}


@pytest.mark.parametrize("name", CONTESTS)
def test_the_answer_follows_the_results_either_way(name):
    apart, answers = CONTESTS[name]
    found = [explained(name, lambda slot, _, own=own: own if apart(slot) else 0.3) for own in (0.1, 0.3, 0.5)]
    assert [each.answer for each in found] == answers
    assert not any(re.search(r"\bnan\b|\.\.", each.measured + each.why) for each in found)


@pytest.mark.parametrize(
    ("train", "test", "said"),
    [
        (0.1, 0.5, "With IC 7 the model does better on its training data and worse on the test data"),
        (0.5, 0.5, "With IC 7 the model does worse on the test data, and no better even on its training"),
        (0.1, 0.299, "The test data cannot tell IC 7 from validation's choice"),
        (0.1, 0.1, "On the test data IC 7 beats validation's choice"),
    ],
)
def test_what_is_said_of_the_widest_window_follows_its_losses(train, test, said):
    def error(slot, part):
        widest = {"train": train, "validation": 0.4, "test": test}
        return {2: 0.3, 7: widest[part]}.get(slot.params["input_context"], 0.6)

    finding = explained("window", error)
    assert finding.answer == "between" and said in finding.why
    assert ("it overfits" in finding.why) == (train < 0.3 < test)


def test_a_tie_on_validation_data_is_said_and_the_ring_agrees():
    finding = explained("window", lambda slot, _: 0.3 if slot.params["input_context"] >= 3 else 0.5)
    assert "chose **IC 3**" in finding.measured and "IC 7 ties with it" in finding.measured
    assert set(finding.chart.data.query("chosen")["input_context"]) == {3}


@pytest.mark.parametrize(("own", "said"), [(0.1, "bias rises"), (0.3, "bias does not"), (0.5, "bias falls")])
def test_bagging_says_which_term_moved(own, said):
    assert said in explained("bagging", lambda slot, _: own if is_wide_tree(slot) else 0.3).why


@pytest.mark.parametrize("error", [0, 0.3])
def test_an_ensemble_that_only_ties_is_not_said_to_win(error):
    finding = explained("ensemble", lambda *_: error, pool="crf")
    assert finding.answer == "neither" and "the same in 5" in finding.measured
    assert "did not beat" in finding.why and "nan" not in finding.measured


@pytest.mark.parametrize("name", LESSONS)
def test_no_lesson_explains_unfinished_results(name):
    results = planted(name, lambda *_: 0.3)
    unfinished = replace(results, outcomes=dict(list(results.outcomes.items())[1:]))
    with pytest.raises(InputError, match=f"{len(results.slots) - 1} of {len(results.slots)} trials"):
        LESSONS[name].explain(unfinished)


def test_under_an_f1_measure_the_sentence_quotes_what_the_chart_shows():
    finding = explained("features", lambda *_: 0.1, data="sample-entities")
    assert f"F1 starts at {finding.chart.data['test_f1'].iloc[0]:.1%}" in finding.measured


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("structure", ["Labelling together", "Labelling alone"]),
        ("generative", ["15", "30", "50", "75", "100"]),
        ("word-list", ["0", "1", "2"]),
        ("ensemble", ["The ensemble", "The best single model"]),
    ],
)
def test_the_picture_before_the_run_names_what_is_tried_and_has_no_figures(name, columns):
    assert LESSONS[name].sketch().data.to_dict("list") == {"name": columns}
