"""Why does an ensemble beat its best member? SLE against the best single model, draw by draw."""

from typing import Any

from seqexplore.analysis.estimates import ROUNDING
from seqexplore.core.parameters import Parameter
from seqexplore.data.splits import Protocol
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Spec
from seqexplore.teaching.lessons.figures import ensemble_gain_chart
from seqexplore.teaching.lessons.lesson import Finding, Lesson, data_control

_DRAWS = 5
_POOLS: dict[str, dict[str, dict[str, Any]]] = {
    "mixed": {
        "crf": {"sigma": [1, 3]},
        "structured-svm": {"C": [0.1, 0.3]},
        "multiclass-svm": {"C": [0.1, 1]},
        "perceptron": {"iterations": [2, 5, 10]},
        "hmm": {"alpha": [0.1, 0.5]},
        "window-bagged-c45": {"input_context": [1, 2], "n_trees": [10]},
    },
    "crf": {"crf": {"sigma": [1, 1.5, 2, 3, 5]}},
}
_WHY = {
    "ensemble": "In most draws the vote mended more than it spoilt.",
    "single": "Here the ensemble did not beat its best member: in most draws it spoilt more than it mended.",
    "neither": "Here the ensemble did not beat its best member in most draws.",
}


def _spec(pool: str, data: str) -> Spec:
    return Spec(data, Protocol(repeats=_DRAWS), _POOLS[pool])


def _explain(results: Results) -> Finding:
    chart = ensemble_gain_chart(results)
    draws, mean = chart.data, chart.data.mean()
    gains = draws["single"] - draws["ensemble"]
    wins, defeats = (gains > ROUNDING).sum(), (gains < -ROUNDING).sum()
    answer = "ensemble" if wins > _DRAWS / 2 else "single" if defeats > _DRAWS / 2 else "neither"
    measured = (
        f"SLE has the lower test loss in **{wins} of {_DRAWS}** draws, the higher in {defeats} and the same "
        f"in {_DRAWS - wins - defeats}. On average it loses **{mean['ensemble']:.1%}**, and the best single "
        f"model **{mean['single']:.1%}**."
    )
    if draws["mendable"].notna().any():
        measured += (
            f" For {mean['mendable']:.0%} of that model's mistakes, some other model has the right label."
        )
    return Finding(
        answer,
        measured,
        f"{_WHY[answer]} "
        "A vote can only mend a mistake that other members avoid. So it needs members that are good and "
        "that err in different places, and a weaker learner of another kind can add more than a near copy "
        "of the best. Winning is not guaranteed: the others can also outvote a right answer, and selection "
        "can overfit a validation set as small as this one.",
        chart,
    )


LESSON = Lesson(
    "Why does an ensemble beat its best member?",
    "The Structured Learning Ensemble (**SLE**) picks models from a pool, one at a time, and lets them vote. "
    "It picks by **validation data**: sequences held out from training. Its rival is the single model that "
    f"does best there, so the other voters look weaker. We repeat this on {_DRAWS} random draws "
    "of the data.",
    {
        "pool": Parameter.among("The pool", {"mixed": "Six kinds of learner", "crf": "Only CRFs"}, "mixed"),
        "data": data_control("sample-sounds", "digits"),
    },
    "Which has the lower test loss in most draws?",
    {"ensemble": "The ensemble", "single": "The best single model", "neither": "Neither"},
    _spec,
    _explain,
    "Compare the two pools. How many of the best model's mistakes could the others mend in each?",
    "ensemble",
)
