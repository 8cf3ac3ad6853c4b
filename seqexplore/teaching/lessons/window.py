"""How wide a window? Training and test loss against the input context."""

from seqexplore.core.parameters import Parameter
from seqexplore.data.splits import Protocol
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Spec
from seqexplore.teaching.lessons.lesson import Finding, Lesson, size_control
from seqexplore.teaching.lessons.tuning import tuning_finding

_CONTEXTS = [0, 1, 2, 3, 4, 5, 6, 7]
_CLASSIFIERS = {
    "window-naive-bayes": "Naive Bayes",
    "window-c45": "Decision tree",
    "window-bagged-c45": "Bagged trees",
}


def _spec(classifier: str, size: int) -> Spec:
    return Spec("sample-sounds", Protocol(train_sizes=(size,)), {classifier: {"input_context": _CONTEXTS}})


def _explain(results: Results) -> Finding:
    return tuning_finding(
        results,
        lambda _, context: f"IC {context}",
        "A window that is too narrow cannot tell the *c* of *cat* from that of *city*. Far letters tend to "
        "tell less than near ones, and bring more ways to fit accidents. Naive Bayes must count every letter "
        "as separate evidence, so far ones can drown the near, while a tree can ignore them. So the best "
        "width depends on the classifier as well as the data, and has to be chosen on held-out sequences.",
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
