"""Whole entities on the test data: what became of each, and scores by type, length and novelty."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from seqexplore.analysis.measures import MEASURES, SPAN_F1, span_scores
from seqexplore.analysis.spans import OUTCOMES, Grouping, Spans, find_spans, judged, overlapping, span_types
from seqexplore.analysis.truth import Truth
from seqexplore.core.disk.arrays import Array, item_indices
from seqexplore.core.errors import InputError
from seqexplore.core.reuse import reused
from seqexplore.engine.results import Results, require_sweep
from seqexplore.experiments.comparing.comparison import finished_answers

BREAKDOWNS = {"type": "type", "length": "length", "seen": "whether training saw them"}
_LENGTHS = ("1 item", "2 items", "3 items", "4 or more")


class _Words(NamedTuple):
    test: list[str]
    trained: set[str]  # the text of each entity in the training data

    def seen(self, spans: Spans) -> Array:
        return np.array([text in self.trained for text in _texts(self.test, spans)], bool)


def has_entities(results: Results, sample: int = 0) -> bool:
    return MEASURES[SPAN_F1].applies(results.truth(sample))


@reused
def entities(results: Results, learner: str, sample: int = 0, measure: str | None = None) -> pd.DataFrame:
    """List the entities of the test data, with what a learner made of each.

    A true entity is "right", or has the "wrong type" between the right edges, or has a "wrong edge"
    (a prediction overlaps it, of any type), or is "missed". A prediction that overlaps no true entity
    is "spurious".

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned, on labels such as B-PER, I-PER and O.
    learner : str
        A learner's name in the results, that of outside predictions, "sle" or "baseline".
    sample : int, default 0
        Which split of the data, from 0: there is one for each training size and fold.
    measure : str, optional
        The measure that chooses the models; by default the experiment's own.

    Returns
    -------
    DataFrame
        A row for each true entity and each spurious one, in the order of the text: the `sequence`'s number
        in the test data (from 0), the entity's `first` and `last` positions (from 1), its `text`, `type`
        and `outcome`, the type that was `predicted` there, and whether that text was `seen` as an entity
        in training. Without the data's words, `text` and `seen` are left out.

    Examples
    --------
    >>> results = sx.sweep("sample-entities", ["hmm"], progress=False)
    >>> sx.entities(results, "baseline")["outcome"].unique().tolist()
    ['missed']
    """
    truth = _test_truth(results, sample)
    predicted = finished_answers(results, sample, measure, [learner])[learner]
    true, found = (find_spans(each, truth.offsets, truth.names) for each in (truth.labels, predicted))
    spans, outcomes = judged(true, found)
    sequences = np.searchsorted(truth.offsets, spans.first, side="right") - 1
    types, words = np.array(span_types(truth.names), object), _words(results, sample)
    columns = {
        "sequence": sequences,
        "first": spans.first - truth.offsets[sequences] + 1,
        "last": spans.last - truth.offsets[sequences] + 1,
        **({"text": _texts(words.test, spans)} if words else {}),
        "type": types[spans.kind],
        "outcome": np.array(OUTCOMES, object)[outcomes],
        "predicted": np.append(types[found.kind], [None])[overlapping(spans, found)],
        **({"seen": words.seen(spans)} if words else {}),
    }
    return pd.DataFrame(columns).sort_values(["sequence", "first"], ignore_index=True)


@reused
def entity_scores(
    results: Results, by: str = "type", sample: int = 0, measure: str | None = None
) -> pd.DataFrame:
    """Precision, recall and F1 of whole entities on the test data, with a count of each kind of mistake.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned, on labels such as B-PER, I-PER and O.
    by : str, default "type"
        What groups the entities: "type", "length", or "seen" for whether the same words are an entity in
        the training data. A predicted entity is grouped by its own type, length or words.
    sample : int, default 0
        Which split of the data, from 0: there is one for each training size and fold.
    measure : str, optional
        The measure that chooses the models; by default the experiment's own.

    Returns
    -------
    DataFrame
        A row for each `learner` and `group`, "All entities" first. It counts the true `entities`, the
        `predicted` ones, and those that are `right`, `wrong_type`, `wrong_edge`, `missed` and `spurious`
        (see `entities`). `precision`, `recall` and `f1` are NaN where there is nothing to count.

    Examples
    --------
    >>> results = sx.sweep("sample-entities", ["hmm"], progress=False)
    >>> sx.entity_scores(results, "seen")["group"].unique().tolist()
    ['All entities', 'Seen in training', 'New']
    """
    truth, grouping = _test_truth(results, sample), _grouping(results, sample, by)
    answers = finished_answers(results, sample, measure)
    frames = {name: span_scores(truth, predicted, grouping) for name, predicted in answers.items()}
    return pd.concat(frames, names=["learner"]).reset_index("learner").reset_index(drop=True)


def items_within(truth: Truth, listed: pd.DataFrame) -> Array:
    """Marks the test items of some rows of `entities`."""
    marked = np.zeros(len(truth.labels), bool)
    for start, first, last in zip(
        truth.offsets[listed["sequence"]], listed["first"], listed["last"], strict=True
    ):
        marked[start + first - 1 : start + last] = True
    return marked


def _test_truth(results: Results, sample: int) -> Truth:
    require_sweep(results)
    if not has_entities(results, sample):
        raise InputError(
            f"The test data of {results.spec.data.title} has no entities: those need "
            f"{MEASURES[SPAN_F1].needs}. Score its labels one by one instead."
        )
    return results.truth(sample)


def _grouping(results: Results, sample: int, by: str) -> Grouping | None:
    if by not in list(BREAKDOWNS):
        raise InputError(f"Entities cannot be grouped by {by!r}. Use one of: {', '.join(BREAKDOWNS)}.")
    if by == "type":
        return None
    if by == "length":
        return Grouping(_LENGTHS, lambda spans: np.minimum(spans.last - spans.first, len(_LENGTHS) - 1))
    if (words := _words(results, sample)) is None:
        lack = "its items are not words" if results.truth(sample).unseen is None else "that data is not here"
        raise InputError(
            f"To tell which entities training saw takes the words of {results.spec.data.title}, and {lack}. "
            "Group them by type or by length instead."
        )
    return Grouping(("Seen in training", "New"), lambda spans: np.where(words.seen(spans), 0, 1))


def _words(results: Results, sample: int) -> _Words | None:
    """None where the items are not words, and for a study that is opened without its data."""
    try:
        inputs = results.corpus.X
    except InputError:
        return None
    if inputs.text is None:
        return None
    train, test = (
        inputs.text.take(item_indices(inputs.offsets, results.samples[sample].sequences(part))[0]).tolist()
        for part in ("train", "test")
    )
    truth = results.truth(sample, "train")
    return _Words(test, set(_texts(train, find_spans(truth.labels, truth.offsets, truth.names))))


def _texts(words: list[str], spans: Spans) -> list[str]:
    return [" ".join(words[first : last + 1]) for first, last in zip(spans.first, spans.last, strict=True)]
