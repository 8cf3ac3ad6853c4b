"""Generative or discriminative? Learning curves of the HMM and the CRF."""

import pandas as pd

from seqexplore.core.parameters import Parameter
from seqexplore.data.datasets import DATASETS, load
from seqexplore.data.splits import Protocol
from seqexplore.engine.results import Results
from seqexplore.engine.spec import Spec
from seqexplore.teaching.lessons.figures import learning_curve_chart
from seqexplore.teaching.lessons.lesson import CLOSE, Finding, Lesson, data_control

_DRAWS = 3
_UNKNOWN_WORDS = (
    " But do not blame generative models for all that the plain HMM loses on text. Its story has no place "
    "for spelling, so to it all unknown words look alike, and a better story mends some of that."
)


def _spec(data: str, features: str) -> Spec:
    same = {"features": ["symbols"], "input_context": [0]} if features == "same" else {}
    protocol = Protocol(train_sizes=DATASETS[data].train_sizes, repeats=_DRAWS)
    hmms = ["hmm", "suffix-hmm"] if load(data).X.kind == "words" else ["hmm"]
    grids = {name: {"alpha": [0.1, 0.5]} for name in hmms}
    return Spec(data, protocol, {**grids, "crf": {"sigma": [1, 4], **same}})


def _with_suffixes(loss: float | None, last: pd.Series) -> str:
    """The HMM with suffixes against the other two, where it ran."""
    if loss is None:
        return ""

    def against(other: float) -> str:
        if abs(loss - other) < CLOSE:
            return "within one point of"
        return f"{100 * abs(loss - other):.1f} points {'less' if loss < other else 'more'} than"

    return (
        f" The HMM with suffixes, which is just as generative but guesses at an unknown word from its ending "
        f"and capital, loses **{loss:.1%}**: {against(last['hmm'])} the plain HMM, and "
        f"{against(last['crf'])} the CRF."
    )


def _explain(results: Results) -> Finding:
    losses = results.best().pivot_table("test_loss", "size", "learner")
    (few, first), (many, last) = ((losses.index[at], losses.iloc[at]) for at in (0, -1))
    lead, suffixes = last["hmm"] - last["crf"], last.get("suffix-hmm")
    mended = suffixes is not None and last["hmm"] - suffixes >= CLOSE
    return Finding(
        "neither" if abs(lead) < CLOSE else "crf" if lead > 0 else "hmm",
        f"With {few} training sequences the HMM loses {first['hmm']:.1%} on test data and the CRF "
        f"{first['crf']:.1%}. With {many}, the HMM loses **{last['hmm']:.1%}** and the CRF "
        f"**{last['crf']:.1%}**.{_with_suffixes(suffixes, last)} "
        f"These are means over {_DRAWS} random draws of the data.",
        "Neither kind always wins. The HMM's story is an assumption: where it is nearly true, as one cloud "
        "of pixels per digit is, it saves data; where it is false, no amount of data mends it. The CRF "
        "assumes less, so it must learn more from examples, but it can use overlapping clues, such as a "
        "word's ending and its neighbours, without counting the same evidence twice."
        + (_UNKNOWN_WORDS if mended else ""),
        learning_curve_chart(results),
    )


LESSON = Lesson(
    "Generative or discriminative?",
    "A hidden Markov model (HMM) is **generative**: it learns how labels produce inputs, and reasons "
    "backwards. A conditional random field (CRF) is **discriminative**: it only learns to tell the labels "
    "apart. We give both more and more training sequences. On sentences, an HMM that also reads a word's "
    "ending runs beside the plain one.",
    {
        "data": data_control("digits", "sample-tagging", "sample-sounds"),
        "features": Parameter.among(
            "The CRF sees",
            {"same": "What the plain HMM sees", "usual": "Its usual features"},
            "same",
            "The plain HMM sees the item alone. The usual features add a word's affixes and neighbours, or a "
            "letter's neighbours; for images they add nothing.",
        ),
    },
    "Of the plain HMM and the CRF, which has the lower test loss with the most training data?",
    {"hmm": "The plain HMM", "crf": "The CRF", "neither": "They are within one point"},
    _spec,
    _explain,
    "On the tagged sentences, compare the two HMMs, and try the CRF with each set of features. Which matters "
    "more: the kind of model, or what it sees?",
    "compare",
)
