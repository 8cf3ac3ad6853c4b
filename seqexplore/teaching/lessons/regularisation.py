"""What do C and sigma do? Training and test loss as the weights are let loose."""

from seqexplore.core.parameters import Parameter
from seqexplore.data.splits import Protocol
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Spec
from seqexplore.teaching.lessons.lesson import Finding, Lesson, size_control
from seqexplore.teaching.lessons.tuning import tuning_finding

_GRIDS = {
    "crf": {"sigma": [0.03, 0.1, 0.3, 1, 3, 10, 30, 100]},
    "structured-svm": {"C": [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10]},
}


def _spec(learner: str, size: int) -> Spec:
    return Spec("four-cases", Protocol(train_sizes=(size,)), {learner: _GRIDS[learner]})


def _explain(results: Results) -> Finding:
    return tuning_finding(
        results,
        "{} = {:g}".format,
        "Weights held too small cannot express the pattern: that is **underfitting**. Weights that are too "
        "free can also learn the accidents of the training data: **overfitting**, in which the training "
        "loss falls while the other two rise. Training loss alone cannot tell you where to stop.",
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
    "Compare the fewest training sequences with the most. What happens to the gap between the curves on the "
    "right?",
    "sweep",
)
