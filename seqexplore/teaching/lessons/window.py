"""How wide a window? Training and test loss against the input context."""

from dataclasses import replace

from seqexplore.charts.sweeps import loss_curve_chart
from seqexplore.core.parameters import Parameter
from seqexplore.data.splits import Protocol
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Spec
from seqexplore.teaching.lessons.lesson import Finding, Lesson, chosen_trial, place_in, size_control

_CONTEXTS = [0, 1, 2, 3, 4, 5, 6, 7]
_CLASSIFIERS = {
    "window-naive-bayes": "Naive Bayes",
    "window-c45": "Decision tree",
    "window-bagged-c45": "Bagged trees",
}
_WHY = {
    "first": "Here no neighbour earned its place. ",
    "between": "Here the nearest letters earned their place, and the farthest did not. ",
    "last": "Here the widest window did best on validation data. ",
}


def _spec(classifier: str, size: int) -> Spec:
    return Spec("sample-sounds", Protocol(train_sizes=(size,)), {classifier: {"input_context": _CONTEXTS}})


def _explain(results: Results) -> Finding:
    (learner,) = results.spec.grids
    best, narrow, wide = chosen_trial(results, learner), results.trials[0], results.trials[-1]
    context = best.params["input_context"]
    answer = place_in(_CONTEXTS, context)
    chart = loss_curve_chart(results, learner, "input_context")
    return Finding(
        answer,
        f"Validation chose **IC {context}**, where the test loss is **{results.loss(best, 'test'):.1%}**. "
        f"It is {results.loss(narrow, 'test'):.1%} at IC 0 and {results.loss(wide, 'test'):.1%} at "
        f"IC {_CONTEXTS[-1]}.",
        f"{_WHY[answer]}A window that is too narrow cannot tell the *c* of *cat* from that of *city*. Each "
        "added letter tells less than the last, and brings more ways to fit accidents. Naive Bayes must "
        "count every letter as separate evidence, while a tree can ignore one. So the best width belongs "
        "to the classifier as much as to the data, and has to be chosen on held-out sequences.",
        replace(chart, caption="The ring is validation's choice."),
    )


LESSON = Lesson(
    "How wide a window?",
    "To pronounce a letter, a **sliding window** shows an ordinary classifier that letter and some on each "
    "side. Their number is the **input context** (IC). A wider window holds all that a narrower one does, "
    "and more. We choose by **validation data**: words held out from training.",
    {
        "classifier": Parameter.among("Classifier", _CLASSIFIERS, "window-naive-bayes"),
        "size": size_control(100, 250, 450, default=450),
    },
    "Which window does best on the validation data?",
    {"first": "The letter alone", "between": "One in between", "last": "The widest, IC 7"},
    _spec,
    _explain,
    "Try the other classifiers. Would one's best window serve the others?",
    "windows",
)
