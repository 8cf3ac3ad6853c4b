"""Ways to score predictions. Every measure is a loss from 0 to 1, though readers see 1 − F1 as F1."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import scipy.sparse

from seqexplore.analysis.scoring import Measure, Tally, count_by_sequence, one_ratio
from seqexplore.analysis.spans import (
    ALL_ENTITIES,
    OUTCOMES,
    Grouping,
    by_type,
    column_of,
    find_spans,
    is_bio,
    judged,
    matched,
)
from seqexplore.analysis.truth import Truth
from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import InputError

DEFAULT_MEASURE = "average_loss"
SPAN_F1 = "span_f1_loss"


def _average_loss(truth: Truth, predicted: Array) -> Tally:
    return one_ratio(count_by_sequence(truth, predicted != truth.labels) / truth.lengths, np.ones(len(truth)))


def _item_error(truth: Truth, predicted: Array) -> Tally:
    return one_ratio(count_by_sequence(truth, predicted != truth.labels), truth.lengths)


def _sequence_error(truth: Truth, predicted: Array) -> Tally:
    return one_ratio(count_by_sequence(truth, predicted != truth.labels) > 0, np.ones(len(truth)))


def _unseen_error(truth: Truth, predicted: Array) -> Tally:
    unseen = np.zeros(len(predicted), bool) if truth.unseen is None else truth.unseen
    wrong = count_by_sequence(truth, unseen & (predicted != truth.labels))
    return one_ratio(wrong, count_by_sequence(truth, unseen))


def _balanced_error(truth: Truth, predicted: Array) -> Tally:
    shape, counts = (len(truth), len(truth.names)), (predicted != truth.labels, np.ones(len(predicted)))
    rows = np.repeat(np.arange(len(truth)), truth.lengths)
    # Plain arrays are far quicker, unless most sequences lack most labels.
    if shape[0] * shape[1] <= 10 * len(predicted):
        cells = rows * shape[1] + truth.labels
        return Tally(*(np.bincount(cells, each, shape[0] * shape[1]).reshape(shape) for each in counts))
    return Tally(*(scipy.sparse.csr_array((1.0 * each, (rows, truth.labels)), shape) for each in counts))


# For both F1 measures: 1 - F1 = (missed + spurious) / (true + predicted).
def _macro_f1_loss(truth: Truth, predicted: Array) -> Tally:
    labels = np.column_stack([truth.labels, predicted]).astype(np.int32).ravel()
    wrong = np.repeat(predicted != truth.labels, 2).astype(np.float64)
    shape = (len(truth), len(truth.names))
    return Tally(
        scipy.sparse.csr_array((wrong, labels, 2 * truth.offsets), shape=shape),
        scipy.sparse.csr_array((np.ones(len(labels)), labels.copy(), 2 * truth.offsets), shape=shape),
    )


def _span_f1_loss(truth: Truth, predicted: Array) -> Tally:
    true, found = (find_spans(each, truth.offsets, truth.names) for each in (truth.labels, predicted))
    n_true, n_found, n_right = (
        np.diff(np.searchsorted(spans.first, truth.offsets)) for spans in (true, found, matched(true, found))
    )
    return one_ratio(n_true + n_found - 2 * n_right, n_true + n_found)


def _has_unseen(truth: Truth) -> bool:
    return truth.unseen is not None and bool(truth.unseen.any())


def _has_spans(truth: Truth) -> bool:
    return is_bio(truth.names) and len(find_spans(truth.labels, truth.offsets, truth.names).first) > 0


MEASURES: dict[str, Measure] = {
    measure.name: measure
    for measure in (
        Measure(
            "average_loss",
            "Average loss",
            "The share of wrong labels in each sequence, averaged so that every sequence counts alike.",
            _average_loss,
        ),
        Measure("item_error", "Item error", "Wrong labels over all labels.", _item_error),
        Measure(
            "sequence_error",
            "Sequence error",
            "The share of sequences with at least one wrong label.",
            _sequence_error,
        ),
        Measure(
            "unseen_error",
            "Error on unseen words",
            "Item error on the words that never occur in the training data.",
            _unseen_error,
            _has_unseen,
            needs="words that the training data lacks",
        ),
        Measure(
            "balanced_error",
            "Balanced error",
            "The share of each true label's items that are wrong, averaged so that every label counts "
            "alike. A learner cannot do well by ignoring the rare ones.",
            _balanced_error,
            additive=False,
        ),
        Measure(
            "macro_f1_loss",
            "Macro F1",
            "The mean F1 of the labels, so that a rare label counts as much as a common one. "
            "F1 is the harmonic mean of precision and recall.",
            _macro_f1_loss,
            additive=False,
            is_f1=True,
        ),
        Measure(
            SPAN_F1,
            "Span F1",
            "The F1 of whole spans, such as names, as conlleval computes it. "
            "A span is right only when its start, end and type all are.",
            _span_f1_loss,
            _has_spans,
            needs="labels that mark spans, such as B-PER, I-PER and O",
            additive=False,
            is_f1=True,
        ),
    )
}


def measure_named(measure: str | Measure) -> Measure:
    if isinstance(measure, Measure):
        return measure
    if not isinstance(measure, str) or measure not in MEASURES:
        raise InputError(f"There is no measure {measure!r}. Use one of: {', '.join(MEASURES)}.")
    return MEASURES[measure]


def applicable(truths: Iterable[Truth]) -> list[str]:
    """The names of the measures that make sense on all of these."""
    given = list(truths)
    return [name for name, measure in MEASURES.items() if all(map(measure.applies, given))]


def usual_measure(truths: Iterable[Truth]) -> str:
    """What the app chooses by until it is told otherwise: span F1 where all of these mark spans."""
    return SPAN_F1 if all(map(_has_spans, truths)) else DEFAULT_MEASURE


def require_applicable(measure: str | Measure, truth: Truth, place: str) -> Measure:
    chosen = measure_named(measure)
    if not chosen.applies(truth):
        raise InputError(f"{chosen.title} needs {chosen.needs}, and {place} has none. Use another measure.")
    return chosen


def tally(measure: str | Measure, truth: Truth, predicted: Array) -> Tally:
    if predicted.shape != truth.labels.shape:
        raise InputError(
            f"There are {predicted.size:,} predictions for {len(truth.labels):,} items. Give one for each."
        )
    return measure_named(measure).tally(truth, predicted)


def loss(measure: str | Measure, truth: Truth, predicted: Array) -> float:
    """The loss as a fraction, or NaN where the measure has nothing to count."""
    return tally(measure, truth, predicted).loss()


def label_scores(truth: Truth, predicted: Array) -> pd.DataFrame:
    """Precision, recall and F1 of each label that is true or predicted somewhere; 0/0 is NaN."""
    true, found, right = (
        np.bincount(labels, minlength=len(truth.names))
        for labels in (truth.labels, predicted, truth.labels[predicted == truth.labels])
    )
    with np.errstate(invalid="ignore"):
        scores = {"precision": right / found, "recall": right / true, "f1": 2 * right / (true + found)}
    frame = pd.DataFrame({"label": truth.names, "items": true, "predicted": found, **scores})
    return frame[true + found > 0].reset_index(drop=True)


def span_scores(truth: Truth, predicted: Array, grouping: Grouping | None = None) -> pd.DataFrame:
    """Precision, recall and F1 of whole spans: a row for them all, then one for each `group`; 0/0 is NaN.

    The groups are the types, unless given. `entities` counts the true spans and `predicted` the found
    ones, and each outcome has a count too.
    """
    true, found = (find_spans(each, truth.offsets, truth.names) for each in (truth.labels, predicted))
    titles, group_of = grouping or by_type(truth.names)
    spans, outcomes = judged(true, found)
    groups, counted = group_of(spans), {"entities": group_of(true), "predicted": group_of(found)}
    counted |= {column_of(name): groups[outcomes == place] for place, name in enumerate(OUTCOMES)}
    counts = pd.DataFrame({name: np.bincount(each, minlength=len(titles)) for name, each in counted.items()})
    each_group = counts.set_axis(list(titles))
    if grouping is None:  # only the types that occur here, and none where spans have no type
        each_group = each_group[each_group.any(axis=1) & (len(titles) > 1)]
    rows = pd.concat([counts.sum().to_frame(ALL_ENTITIES).T, each_group])
    return rows.assign(
        precision=rows["right"] / rows["predicted"],
        recall=rows["right"] / rows["entities"],
        f1=2 * rows["right"] / (rows["entities"] + rows["predicted"]),
    ).reset_index(names="group")


def span_summary(truth: Truth, predicted: Array) -> dict[str, float]:
    """Precision, recall and F1 over the spans of all types; nothing where the labels mark none."""
    if not MEASURES[SPAN_F1].applies(truth):
        return {}
    overall = span_scores(truth, predicted).iloc[0]
    return {f"span_{name}": float(overall[name]) for name in ("precision", "recall", "f1")}


def confusion(truth: Truth, predicted: Array) -> Array:
    """Counts of items: a row for each true label and a column for each predicted one."""
    n_labels = len(truth.names)
    cells = truth.labels.astype(np.int64) * n_labels + predicted
    return np.bincount(cells, minlength=n_labels**2).reshape(n_labels, n_labels)
