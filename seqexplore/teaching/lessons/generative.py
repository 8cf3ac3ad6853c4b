"""Generative or discriminative? Learning curves of the HMM and the CRF."""

from seqexplore.core.parameters import Parameter
from seqexplore.data.datasets import DATASETS
from seqexplore.data.splits import Protocol
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Spec
from seqexplore.teaching.lessons.figures import learning_curve_chart
from seqexplore.teaching.lessons.lesson import Finding, Lesson, data_control

_DRAWS = 3
_CLOSE = 0.01


def _spec(data: str, features: str) -> Spec:
    same = {"features": ["symbols"], "input_context": [0]} if features == "same" else {}
    protocol = Protocol(train_sizes=DATASETS[data].train_sizes, repeats=_DRAWS)
    return Spec(data, protocol, {"hmm": {"alpha": [0.1, 0.5]}, "crf": {"sigma": [1, 4], **same}})


def _explain(results: Results) -> Finding:
    losses = results.best().pivot_table("test_loss", "size", "learner")
    (few, first), (many, last) = ((losses.index[at], losses.iloc[at]) for at in (0, -1))
    lead = last["hmm"] - last["crf"]
    return Finding(
        "neither" if abs(lead) < _CLOSE else "crf" if lead > 0 else "hmm",
        f"With {few} training sequences the HMM loses {first['hmm']:.1%} on test data and the CRF "
        f"{first['crf']:.1%}. With {many}, the HMM loses **{last['hmm']:.1%}** and the CRF "
        f"**{last['crf']:.1%}**. These are means over {_DRAWS} random draws of the data.",
        "Neither kind always wins. The HMM's story is an assumption: where it is nearly true, as one cloud "
        "of pixels per digit is, it saves data; where it is false, no amount of data mends it. The CRF "
        "assumes less, so it must learn more from examples, but it can use overlapping clues, such as a "
        "word's ending and its neighbours, without counting the same evidence twice.",
        learning_curve_chart(results),
    )


LESSON = Lesson(
    "Generative or discriminative?",
    "A hidden Markov model (HMM) is **generative**: it learns how labels produce inputs, and reasons "
    "backwards. A conditional random field (CRF) is **discriminative**: it only learns to tell the labels "
    "apart. We give both more and more training sequences.",
    {
        "data": data_control("digits", "sample-tagging", "sample-sounds"),
        "features": Parameter.among(
            "The CRF sees",
            {"same": "What the HMM sees", "usual": "Its usual features"},
            "same",
            "The HMM sees the item alone. The usual features add a word's affixes and neighbours, or a "
            "letter's neighbours; for images they add nothing.",
        ),
    },
    "Which has the lower test loss with the most training data?",
    {"hmm": "The HMM", "crf": "The CRF", "neither": "They are within one point"},
    _spec,
    _explain,
    "On the tagged sentences, try the CRF with each set of features. Which matters more: the kind of model, "
    "or what it sees?",
    "compare",
)
