"""What do C and sigma do? Training and test loss as the weights are let loose."""

from dataclasses import replace

from seqexplore.charts.sweeps import loss_curve_chart
from seqexplore.core.parameters import Parameter
from seqexplore.data.splits import Protocol
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Spec
from seqexplore.teaching.lessons.lesson import Finding, Lesson, chosen_trial, place_in, size_control

_GRIDS = {
    "crf": {"sigma": [0.03, 0.1, 0.3, 1, 3, 10, 30, 100]},
    "structured-svm": {"C": [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10]},
}
_WHY = {
    "first": "Here the tightest rein did best, so any more freedom went into fitting noise. ",
    "between": "Here both ends did no better on validation data than a value between them. ",
    "last": "Here the most freedom did best, so a still larger value may do better. ",
}


def _spec(learner: str, size: int) -> Spec:
    return Spec("four-cases", Protocol(train_sizes=(size,)), {learner: _GRIDS[learner]})


def _explain(results: Results) -> Finding:
    ((learner, grid),) = results.spec.grids.items()
    ((knob, values),) = grid.items()
    best, tight, loose = chosen_trial(results, learner), results.trials[0], results.trials[-1]
    answer = place_in(values, best.params[knob])
    train, test = ([results.loss(trial, part) for trial in (tight, loose)] for part in ("train", "test"))
    chart = loss_curve_chart(results, learner, knob)
    return Finding(
        answer,
        f"Validation chose **{knob} = {best.params[knob]:g}**, where the test loss is "
        f"**{results.loss(best, 'test'):.1%}**. From {knob} = {values[0]:g} to {values[-1]:g}, the training "
        f"loss goes from {train[0]:.1%} to {train[1]:.1%}, and the test loss from {test[0]:.1%} to "
        f"{test[1]:.1%}.",
        f"{_WHY[answer]}Weights held too small cannot express the pattern: that is **underfitting**. "
        "Weights that are too free also learn the accidents of the training data: **overfitting**, which "
        "shows as a gap between the training curve and the other two. Training loss alone cannot tell "
        "you where to stop.",
        replace(chart, caption="The ring is validation's choice."),
    )


LESSON = Lesson(
    "What do C and sigma do?",
    "A learner balances two wishes: to fit its training data, and to keep its weights small. The larger "
    "**sigma** is in a conditional random field (CRF), or **C** in a support vector machine (SVM), the more "
    "fitting counts. We try a wide range on noisy synthetic sequences, and choose by **validation data**: "
    "sequences held out from training.",
    {
        "learner": Parameter.among(
            "Learner", {"crf": "CRF: sigma", "structured-svm": "Structured SVM: C"}, "crf"
        ),
        "size": size_control(60, 150, 400, default=60),
    },
    "Which value does best on the validation data?",
    {"first": "The smallest", "between": "One in between", "last": "The largest"},
    _spec,
    _explain,
    "Give it more training sequences. What happens to the gap between the curves on the right?",
    "sweep",
)
