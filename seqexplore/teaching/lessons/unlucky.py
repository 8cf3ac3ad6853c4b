"""What is unlucky variance? Answers that leave a wrong majority for another wrong label."""

from seqexplore.charts.bias_variance import waterfall_chart
from seqexplore.data.splits import Protocol
from seqexplore.engine.results import Results
from seqexplore.engine.source import Source
from seqexplore.engine.spec import Spec
from seqexplore.experiments.bias_variance import setting
from seqexplore.teaching.lessons.lesson import Finding, Lesson, number_control, size_control

_REPLICATES = 50
_TREE = "window-c45"


def _spec(labels: int, size: int) -> Spec:
    source = Source("four-cases", options={"labels": labels})
    return Spec(source, Protocol(train_sizes=(size,)), {_TREE: {"input_context": [1]}}, _REPLICATES)


def _explain(results: Results) -> Finding:
    terms, labels = setting(results, _TREE).tally().terms(), results.spec.data.options["labels"]
    share = terms.unlucky_variance / terms.biased_variance if terms.biased_variance else 0.0
    return Finding(
        "none" if not share else "some" if share <= 0.5 else "most",
        f"With {labels} labels, **{share:.1%}** of the answers that leave a wrong majority are still wrong. "
        f"Of all answers, {terms.biased_variance:.1%} leave a wrong majority (**biased variance**), and "
        f"{terms.unlucky_variance:.1%} do so in vain (**unlucky variance**). The error is {terms.error:.1%}; "
        f"without the unlucky term, the others add up to {terms.error - terms.unlucky_variance:.1%}.",
        "**Bias** is the share of items whose majority answer is wrong. Leaving a right majority always "
        "costs (**unbiased variance**). With two labels, leaving a wrong one always pays, as the only other "
        "label is the right one. With more labels there are other ways to be wrong, so part of that gain "
        "must be handed back.",
        waterfall_chart(results, _TREE),
    )


LESSON = Lesson(
    "What is unlucky variance?",
    f"We train a decision tree {_REPLICATES} times, each on a resample of the same noisy synthetic data. "
    "On each test item, the answer that the trees give most often is the **majority**. Sometimes the "
    "majority is wrong, and a tree that disagrees with it has a chance to be right.",
    {
        "labels": number_control("Labels", 2, 3, 5, 9, default=5),
        "size": size_control(30, 100, 300, default=100),
    },
    "When a tree leaves a wrong majority, how often is it still wrong?",
    {"none": "Never", "some": "Up to half the time", "most": "More than half the time"},
    _spec,
    _explain,
    "Try 2 labels, then 9. Can you say beforehand what the unlucky term will be with 2?",
    "bias-variance",
)
