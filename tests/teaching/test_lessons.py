import re
from dataclasses import replace
from itertools import product

import pytest
from streamlit.testing.v1 import AppTest

from seqexplore.data.datasets import DATASETS
from seqexplore.engine.plan import plan
from seqexplore.engine.runner import run
from seqexplore.learners.registry import FAMILIES
from seqexplore.teaching.lessons.catalogue import LESSONS

# What each lesson is there to show, at its default settings.
ANSWERS = {
    "structure": "together",
    "regularisation": "between",
    "generative": "hmm",
    "label-bias": "crf",
    "word-list": "list",
    "window": "between",
    "bagging": "tree",
    "unlucky": "most",
    "ensemble": "ensemble",
    "features": "features",
}


def results_of(name, **changes):
    lesson = LESSONS[name]
    defaults = {key: control.default for key, control in lesson.controls.items()}
    return run(lesson.spec(**defaults | changes), progress=False)


def with_outcomes(results, outcomes):
    """The same trials with other outcomes, under new keys so that nothing cached applies."""
    slots = [
        slot._replace(key=f"{slot.key} {id(each)}")
        for slot, each in zip(results.slots, outcomes, strict=True)
    ]
    return replace(
        results, slots=slots, outcomes={s.key: each for s, each in zip(slots, outcomes, strict=True)}
    )


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_makes_its_point(name):
    lesson = LESSONS[name]
    finding = lesson.explain(results_of(name))
    assert finding.answer == ANSWERS[name] and finding.answer in lesson.choices
    assert "%" in finding.measured and "nan" not in finding.measured.split()
    assert len(finding.chart.data) > 1 and finding.chart.spec["datasets"]


@pytest.mark.parametrize("name", LESSONS)
def test_every_setting_is_a_valid_experiment_with_no_network(name):
    lesson = LESSONS[name]
    assert 1 <= len(lesson.controls) <= 2
    for values in product(*(control.options for control in lesson.controls.values())):
        spec = lesson.spec(**dict(zip(lesson.controls, values, strict=True)))
        assert not DATASETS[spec.data.dataset].files
        assert 0 < len(plan(spec).fits) <= 300


@pytest.mark.parametrize(("name", "answer"), [("structure", "alone"), ("label-bias", "memm")])
def test_the_verdict_turns_when_the_results_do(name, answer):
    results = results_of(name)
    turned = with_outcomes(results, [trial.outcome for trial in reversed(results.trials)])
    assert LESSONS[name].explain(turned).answer == answer


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_copes_with_models_that_all_agree(name):
    results = results_of(name)
    first = {trial.sample: trial.outcome for trial in reversed(results.trials)}
    finding = LESSONS[name].explain(with_outcomes(results, [first[trial.sample] for trial in results.trials]))
    assert finding.answer in ("neither", "first", "none")
    assert finding.example is None


def test_the_example_favours_the_model_that_won():
    example = LESSONS["structure"].explain(results_of("structure")).example
    wrong = {
        title: sum(own != true for own, true in zip(labels, example.truth, strict=True))
        for title, labels in example.predictions.items()
    }
    assert wrong["Labelling together"] < wrong["Labelling alone"]


def test_the_quoted_losses_are_the_measured_ones():
    results = results_of("label-bias")
    memm, crf = (results.best().set_index("learner")["test_loss"][name] for name in ("memm", "crf"))
    assert crf == pytest.approx(0.05, abs=0.025) and memm == pytest.approx(0.3, abs=0.06)
    assert (
        f"**{crf:.1%}** on test data and the MEMM **{memm:.1%}**"
        in LESSONS["label-bias"].explain(results).measured
    )


def test_the_crf_is_not_below_what_label_bias_calls_the_cost_of_misprints():
    results = results_of("label-bias")
    crf = results.best().set_index("learner")["test_loss"]["crf"]
    assert f"test words {crf:.1%} are misprinted" in LESSONS["label-bias"].explain(results).measured


def test_far_letters_are_not_blamed_where_the_test_data_favours_them():
    results = results_of("window", classifier="window-c45", size=250)
    assert results.loss(results.trials[-1], "test") < results.best()["test_loss"].item()
    assert "cannot tell IC 7 from validation's choice" in LESSONS["window"].explain(results).why


def test_an_interval_leaves_out_zero_just_when_the_verdict_names_a_winner():
    finding = LESSONS["structure"].explain(results_of("structure", data="digits", context=1))
    low, high = re.findall(r"(−?[\d.]+) to (−?[\d.]+)", finding.measured)[-1]
    assert (float(low.replace("−", "-")) <= 0 <= float(high)) == (finding.answer == "neither")


@pytest.mark.parametrize(
    ("name", "change", "answer"),
    [("unlucky", {"labels": 2}, "none"), ("label-bias", {"context": 8}, "neither")],
)
def test_the_suggested_next_try_changes_the_answer(name, change, answer):
    assert LESSONS[name].explain(results_of(name, **change)).answer == answer


def test_every_learner_has_its_note_on_the_page():
    formulas = ""
    for view in ("chain", "window", "ensemble"):
        app = AppTest.from_string(
            "from seqexplore.ui.pages.lessons import render; render()", default_timeout=60
        )
        app.session_state["controls-chosen"] = {"lesson": "notes", "view": view}
        formulas += "".join(each.value for each in app.run().latex)
    assert all(each.note.formula in formulas for each in FAMILIES.values() if each.group != "custom")


def test_the_generative_lesson_shows_both_hmms_on_words():
    results = results_of("generative", data="sample-tagging")
    finding, best = LESSONS["generative"].explain(results), results.best().query("size == 220")
    plain, suffix = (best.groupby("learner")["test_loss"].mean()[name] for name in ("hmm", "suffix-hmm"))
    assert (
        f"**{suffix:.1%}**: {100 * (plain - suffix):.1f} points less than the plain HMM" in finding.measured
    )
    assert set(finding.chart.data["learner"]) == {"hmm", "suffix-hmm", "crf"}
    assert "suffix" not in LESSONS["generative"].explain(results_of("generative")).measured
