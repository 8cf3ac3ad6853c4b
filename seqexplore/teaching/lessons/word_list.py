"""Did it learn spelling, or the word list? Orders 0 to 2, on known words and on new ones."""

from seqexplore.core.parameters import Parameter
from seqexplore.data.splits import Protocol
from seqexplore.engine.results import Results
from seqexplore.engine.source import Source
from seqexplore.engine.spec import Spec
from seqexplore.experiments.context.word_list import known_and_new
from seqexplore.teaching.lessons.figures import known_and_new_chart
from seqexplore.teaching.lessons.lesson import CLOSE, Finding, Lesson, number_control

_DRAWS = 5
_GRIDS = {"hmm": {}, "perceptron": {"iterations": [5], "input_context": [0]}}

_WHY = {
    "list": "The list holds only some of the triples of letters that English has, and order 2 takes the "
    "others for mistakes. So it pulls a mistyped word back to the list, and pulls a new word there too. ",
    "spelling": "Enough of the list's triples of letters recur in the new words for order 2 to gain there. ",
    "neither": "Some of the list's triples of letters recur in new words and others mislead, and here the "
    "two about cancel out. ",
}


def _spec(words: int, learner: str) -> Spec:
    grid = {"order": [0, 1, 2], **_GRIDS[learner]}
    data = Source("typos", options={"words": words})
    return Spec(data, Protocol("known-and-new", repeats=_DRAWS), {learner: grid})


def _explain(results: Results) -> Finding:
    losses = known_and_new(results).set_index("output_context")
    known, new = losses["known"], losses["new"]
    gain = new[1] - new[2]
    answer = "neither" if abs(gain) < CLOSE else "spelling" if gain > 0 else "list"
    usual = (
        f"A test on the list's own words would report {known[2]:.1%} for order 2, and hide that it loses "
        f"{new[2]:.1%} on others. "
        if new[2] - known[2] >= CLOSE
        else ""
    )
    return Finding(
        answer,
        f"On words that it was trained on, orders 0, 1 and 2 lose {known[0]:.1%}, {known[1]:.1%} and "
        f"**{known[2]:.1%}**. On new words they lose {new[0]:.1%}, {new[1]:.1%} and **{new[2]:.1%}**. These "
        f"are means over {_DRAWS} random draws of the new words.",
        f"{_WHY[answer]}{usual}Which figure matters depends on the use: the first for a fixed list, such as "
        "the names of towns, and the second for free text.",
        known_and_new_chart(results),
    )


LESSON = Lesson(
    "Did it learn spelling, or the word list?",
    "A learner corrects typing mistakes in words from a list. At **order** 0 it judges each letter alone, at "
    "order 1 with the letter before it, and at order 2 with the two before it. We keep a quarter of the list "
    "out of training, and test on freshly mistyped words: **known** ones, and those **new** ones.",
    {
        "words": number_control("Words in the list", 20, 50, 150, 500, default=50),
        "learner": Parameter.among("Learner", {"hmm": "HMM", "perceptron": "Perceptron"}, "hmm"),
    },
    "On new words, how does order 2 do against order 1?",
    {
        "spelling": "Better: it learnt spelling",
        "list": "Worse: it learnt the list",
        "neither": "Within one point",
    },
    _spec,
    _explain,
    "Compare the shortest list with the longest. How far apart are known and new words? The handwritten "
    "words (OCR) are a list of 55: try orders 0 to 2 on them with the protocol “Known and new label "
    "sequences”.",
    "compare",
)
