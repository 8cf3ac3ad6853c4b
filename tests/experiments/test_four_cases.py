from dataclasses import replace

import pytest

from seqexplore.charts.context.four_cases import context_chart
from seqexplore.data.datasets import DATASETS
from seqexplore.engine.runner import run
from seqexplore.experiments.context.four_cases import case_of, case_spec, context_errors, helpful_contexts

PRESETS = DATASETS["four-cases"].presets


@pytest.mark.parametrize("case", PRESETS)
def test_the_chain_learners_use_the_contexts_that_the_generator_holds(case):
    found = helpful_contexts(run(case_spec(**PRESETS[case]), progress=False)).set_index("learner")
    assert case_of(PRESETS[case]) == case
    assert found["helped"][["hmm", "crf"]].tolist() == found["expected"][["hmm", "crf"]].tolist()
    assert (found["helped"]["window-c45"] == "neither") == (case == "00")
    assert found["test_error"]["crf"] == pytest.approx(found["best_achievable"]["crf"], abs=0.02)


def test_the_choice_never_looks_at_test_labels():
    results = run(case_spec(), progress=False)
    (sample,) = results.samples
    test = replace(sample.truth["test"], labels=sample.truth["test"].labels[::-1])
    other = replace(
        results,
        samples=[replace(sample, truth={**sample.truth, "test": test})],
        slots=[slot._replace(key=f"other {slot.key}") for slot in results.slots],
        outcomes={f"other {key}": replace(each, losses={}) for key, each in results.outcomes.items()},
    )
    before, after = context_errors(results), context_errors(other)
    assert after["test_error"].min() > 0.6
    assert before["chosen"].tolist() == after["chosen"].tolist()


def test_only_finished_learners_are_judged():
    results = run(case_spec(), progress=False)
    partial = replace(results, outcomes={slot.key: results.outcomes[slot.key] for slot in results.slots[:-1]})
    assert helpful_contexts(partial)["learner"].tolist() == ["window-c45", "hmm"]
    assert len(context_chart(partial).data) == len(results.slots) - 1


@pytest.mark.parametrize("options", [{"length": 1}, {"noise": 0}, {"noise": 1, "input_dependence": 0}])
def test_where_context_can_give_nothing_none_helps(options):
    assert set(helpful_contexts(run(case_spec(size=200, **options), progress=False))["helped"]) == {"neither"}
