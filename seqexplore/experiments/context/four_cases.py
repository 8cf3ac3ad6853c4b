"""Which contexts help windows, the HMM and the CRF on the four cases (Joshi and Dietterich, section 1.3)."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from seqexplore.analysis import significance
from seqexplore.core.errors import InputError
from seqexplore.data.datasets import DATASETS, best_error
from seqexplore.data.splits import Protocol
from seqexplore.engine.results import Results, require_sweep
from seqexplore.engine.source import Source
from seqexplore.engine.spec import Spec
from seqexplore.engine.storage.trial import Slot, Trial
from seqexplore.experiments.declared import values_by_role
from seqexplore.experiments.derived import remembered
from seqexplore.learners.windows.families import WINDOW_FAMILIES

NAME = "four-cases"
MEASURE = "item_error"

# The paper's Table 3: the contexts that it expects windows, the HMM and the CRF to use.
EXPECTED = {
    "00": {"window": "neither", "hmm": "neither", "crf": "neither"},
    "01": {"window": "IC", "hmm": "OC", "crf": "IC"},
    "10": {"window": "IC and OC", "hmm": "OC", "crf": "OC"},
    "11": {"window": "IC and OC", "hmm": "OC", "crf": "IC and OC"},
}


def case_spec(classifier: str = "window-c45", size: int | None = None, **options: Any) -> Spec:
    """The experiment that asks which context helps in one of Joshi and Dietterich's four cases.

    Parameters
    ----------
    classifier : str, default "window-c45"
        The name of the window classifier.
    size : int, optional
        The number of training sequences; by default the dataset's own.
    **options
        Options of the dataset "four-cases". `label_dependence` and `input_dependence` set the case.

    Returns
    -------
    Spec
        A window classifier, the HMM and the CRF, with and without each context, ready for `run`.

    Examples
    --------
    >>> list(sx.four_cases_spec(label_dependence=0).grids)
    ['window-c45', 'hmm', 'crf']
    """
    if classifier not in list(WINDOW_FAMILIES):
        raise InputError(f"The classifier is {classifier!r}. Use one of: {', '.join(WINDOW_FAMILIES)}.")
    contexts, either = [0, 1, 2], [0, 1]
    grids = {
        classifier: {"input_context": contexts, "output_context": either},
        "hmm": {"order": either},
        "crf": {"input_context": contexts, "order": either},
    }
    protocol = Protocol(train_sizes=() if size is None else (size,))
    return Spec(Source(NAME, options=options), protocol, grids, measure=MEASURE)


def case_of(options: Mapping[str, Any]) -> str:
    """The row of Table 3 that the generator's options fall in."""
    settings = DATASETS[NAME].checked(options)
    return f"{settings['label_dependence'] > 0:d}{settings['input_dependence'] > 0:d}"


def context_errors(results: Results) -> pd.DataFrame:
    """A row per finished trial: learner, ic, oc, both errors, and whether it is `chosen`.

    Once a learner has finished, its chosen row has the least context among those that are not
    distinguishable from its best on the validation data.
    """
    _require_case(results)

    def compute() -> pd.DataFrame:
        chosen = [_least_context(results.only(learner)) for learner in results.spec.grids]
        rows = [
            (
                *(trial.learner, *_contexts(trial)),
                *(results.loss(trial, part, MEASURE) for part in ("validation", "test")),
                trial.key in chosen,
            )
            for trial in results.trials
        ]
        frame = pd.DataFrame(
            rows, columns=["learner", "ic", "oc", "validation_error", "test_error", "chosen"]
        )
        return frame.assign(best_achievable=best_error(NAME, **results.spec.data.options))

    return remembered((results.key, "context errors"), compute)


def helpful_contexts(results: Results) -> pd.DataFrame:
    """Which contexts helped each learner in one of the four cases, and which the paper expects to.

    Parameters
    ----------
    results : Results
        What `run` returned for `four_cases_spec`.

    Returns
    -------
    DataFrame
        A row for each finished `learner`: the `case`, the contexts that `helped` and those `expected` (IC
        is input context and OC output context), its item error `without_context`, its `test_error` with
        them, and the `best_achievable` error.

    Examples
    --------
    >>> results = sx.run(sx.four_cases_spec(size=50), progress=False)
    >>> sx.helpful_contexts(results)["learner"].tolist()
    ['window-c45', 'hmm', 'crf']
    """
    errors, case = context_errors(results), case_of(results.spec.data.options)
    bare = errors[(errors["ic"] == 0) & (errors["oc"] == 0)].set_index("learner")["test_error"]
    rows = [
        (
            case,
            row["learner"],
            " and ".join(name for name in ("IC", "OC") if row[name.lower()]) or "neither",
            EXPECTED[case][_column(row["learner"])],
            bare[row["learner"]],
            row["test_error"],
            row["best_achievable"],
        )
        for _, row in errors[errors["chosen"].astype(bool)].iterrows()
    ]
    columns = ["case", "learner", "helped", "expected", "without_context", "test_error", "best_achievable"]
    return pd.DataFrame(rows, columns=columns)


def _require_case(results: Results) -> None:
    require_sweep(results)
    bare = {slot.learner for slot in results.slots if _contexts(slot) == (0, 0)}
    bare = {learner for learner in bare if _column(learner) in EXPECTED["00"]}
    if results.spec.data.dataset != NAME or len(results.samples) > 1 or bare != set(results.spec.grids):
        raise InputError(
            "These results are not of one of the four cases. Run what four_cases_spec() returns."
        )


def _column(learner: str) -> str:
    """A learner's column in the paper's table, where the window classifiers share one."""
    return "window" if learner in WINDOW_FAMILIES else learner


def _contexts(trial: Trial | Slot) -> tuple[Any, Any]:
    values = values_by_role(trial.learner, trial.params)
    return values.get("input_context") or 0, values.get("output_context")


def _least_context(results: Results) -> str | None:
    """The key of one learner's trial with the least context that is not measurably worse than its best."""
    if not results.complete:
        return None
    trials = sorted(results.trials, key=lambda trial: results.loss(trial, "validation", MEASURE))
    predictions = {trial.key: trial.predictions["validation"] for trial in trials}
    pairs = significance.compare(MEASURE, results.samples[0].truth["validation"], predictions, trials[0].key)
    worse = set(pairs["first"][pairs["distinguishable"]])
    contexts = {trial.key: _contexts(trial) for trial in trials if trial.key not in worse}
    # Fewer kinds of context first, then less of them; a tie goes to the lower validation error.
    return min(contexts, key=lambda key: (sum(map(bool, contexts[key])), sum(contexts[key])))
