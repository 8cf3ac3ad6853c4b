"""Scores for predictions that were made elsewhere, and the files of a split to make them from."""

import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seqexplore.analysis import measures, significance
from seqexplore.analysis.truth import Truth, with_foreign
from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import InputError
from seqexplore.data.column import Column
from seqexplore.data.conversion import as_label_lists
from seqexplore.data.corpus import PARTS, Corpus
from seqexplore.data.lining_up import Expected, as_texts, lined_up
from seqexplore.data.reading.predictions import is_file, read_predictions
from seqexplore.data.reading.reader import read
from seqexplore.data.writing import corpus_file
from seqexplore.engine.results import Results, distinct_tests, submission
from seqexplore.engine.submission import Submission, checked_name


class Scored(NamedTuple):
    """Several sets of predictions for the same sequences, each under its name."""

    truth: Truth
    predictions: dict[str, Array]
    notes: dict[str, list[str]]

    def leaderboard(self, measure: str) -> pd.DataFrame:
        """The best first: `name`, `loss`, its interval from `low` to `high`, and all that `score` gives."""
        board = significance.intervals(measure, self.truth, self.predictions)
        board = board.join(pd.DataFrame([_scores(self.truth, each) for each in self.predictions.values()]))
        return board.sort_values("loss", kind="stable", ignore_index=True)

    def differences(self, measure: str) -> pd.DataFrame:
        """Every pair, as `sx.differences` has them. The better of the two is `first`."""
        order = sorted(
            self.predictions, key=lambda x: measures.loss(measure, self.truth, self.predictions[x])
        )
        return significance.compare(measure, self.truth, {name: self.predictions[name] for name in order})


def score(y_true: Any, y_pred: Any, **options: Any) -> pd.Series:
    """Score predictions by every measure that applies.

    Predictions that do not line up are refused at the first sequence that differs. Respelled tokens in a
    file give a warning.

    Parameters
    ----------
    y_true : list of lists, Corpus, path or DataFrame
        The true labels of each sequence.
    y_pred : list of lists, path, open file or DataFrame
        The predicted ones. A label that `y_true` lacks is simply wrong. A file may hold labels alone, or
        also tokens and the true labels.
    **options
        The keywords of `read`, for a file of predictions, such as `label` for their column.

    Returns
    -------
    Series
        The losses `average_loss`, `item_error`, `sequence_error`, `balanced_error` and `macro_f1_loss`.
        For labels that mark spans, also `span_f1_loss`, `span_precision`, `span_recall` and `span_f1`.
        All are fractions. Precision is NaN where no span was predicted.

    Examples
    --------
    >>> scores = sx.score([["B-PER", "O", "O", "B-LOC"]], [["B-PER", "O", "O", "O"]])
    >>> scores[["item_error", "span_precision", "span_recall"]].tolist()
    [0.25, 1.0, 0.5]
    """
    gold = read(y_true) if is_file(y_true) else y_true
    if isinstance(gold, Corpus):
        expected = Expected.of(gold, "y_true")
    else:
        labels, offsets = as_label_lists(gold, "y_true")
        expected = Expected("y_true", as_texts(labels), offsets)
    if not expected.n_items:
        raise InputError("y_true has no labels. Give a list of labels for each sequence.")
    found = scored(expected, {"y_pred": y_pred}, options)
    for note in found.notes["y_pred"] if is_file(y_pred) else ():
        warnings.warn(note, stacklevel=2)
    return pd.Series(_scores(found.truth, found.predictions["y_pred"]))


def scored(
    expected: Expected, sources: Mapping[str, Any], options: Mapping[str, Any], groups: Column | None = None
) -> Scored:
    """Read and check each set of predictions. With `groups`, those are the units of any test."""
    labels, notes = {}, {}
    for name, source in sources.items():
        given = read_predictions(source, expected, name, options)
        labels[name], notes[name] = lined_up(given, expected), given.report.notes
    names = with_foreign(expected.labels.values, (x for each in labels.values() for x in each.values))
    offsets = np.unique(expected.offsets)  # an empty sequence has nothing to score
    truth = Truth(expected.labels.codes, offsets, names, None, None if groups is None else groups.codes)
    return Scored(truth, {name: each.codes_in(names) for name, each in labels.items()}, notes)


def _scores(truth: Truth, predicted: Array) -> dict[str, float]:
    losses = {name: measures.loss(name, truth, predicted) for name in measures.applicable([truth])}
    return losses | measures.span_summary(truth, predicted)


def for_every_test(results: Results, name: str, test: Any, validation: Any) -> list[Submission]:
    """The same files, read for each test set in turn. They must hold the sequences of all of them."""
    name, samples = checked_name(name, list(results.spec.grids)), distinct_tests(results)
    found = []
    for sample in samples:
        try:
            found.append(submission(results, name, test, validation, sample, {}))
        except InputError as error:
            if len(samples) == 1:
                raise
            raise InputError(
                f"{error} That is on fold {results.samples[sample].fold}. Each fold here has its own test "
                "data, so give the tokens and predictions of the whole dataset, or use one fold. "
                "The Compare page and with_predictions() also take a file for each fold."
            ) from error
    return found


def split_files(results: Results, sample: int) -> dict[str, bytes]:
    """A sample's three parts as files by name, such as test.conll, in the order that predictions need."""
    files = {part: corpus_file(results.sequences(part, sample)) for part in PARTS}
    return {f"{part}{ending}": content for part, (ending, content) in files.items()}
