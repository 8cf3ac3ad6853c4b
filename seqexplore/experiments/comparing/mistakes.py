"""Where learners go wrong and where they disagree, down to the test sequences behind a count.

A sequence is numbered from 0 within its sample's test data; positions count from 1.
"""

from collections.abc import Mapping
from itertools import permutations

import numpy as np
import pandas as pd

from seqexplore.analysis.measures import confusion, count_by_sequence
from seqexplore.analysis.truth import Truth
from seqexplore.core.disk.arrays import Array
from seqexplore.core.errors import InputError, require_in
from seqexplore.core.reuse import reused
from seqexplore.data.corpus import Corpus
from seqexplore.engine.results import Results, require_results
from seqexplore.experiments.comparing.comparison import finished_answers


def confusion_cells(truth: Truth, predicted: Array) -> pd.DataFrame:
    """The cells that are not empty, the fullest first. `share` is of the true label's items."""
    counts = confusion(truth, predicted)
    true, found = np.nonzero(counts)
    names, items = np.array(truth.names, object), counts[true, found]
    cells = {"true": names[true], "predicted": names[found], "items": items}
    frame = pd.DataFrame({**cells, "share": items / counts.sum(axis=1)[true]})
    return frame.sort_values("items", ascending=False, kind="stable", ignore_index=True)


def confusion_table(
    results: Results, learner: str, sample: int = 0, measure: str | None = None
) -> pd.DataFrame:
    """Count which labels a learner gives to the test items of each true label.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    learner : str
        A learner's name in the results, or "sle", or "baseline".
    sample : int, default 0
        Which split of the data, from 0: there is one for each training size and fold.
    measure : str, optional
        The measure that chooses the models; by default the experiment's own.

    Returns
    -------
    DataFrame
        A row for each pair of a `true` and a `predicted` label that occurs, the commonest first: its
        `items`, and their `share` of the true label's items.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> sx.confusion(results, "baseline")["predicted"].nunique()
    1
    """
    predicted = finished_answers(results, sample, measure, [learner])[learner]
    return confusion_cells(results.samples[sample].truth["test"], predicted)


def in_cell(truth: Truth, predicted: Array, true: str, found: str) -> Array:
    """Marks the items behind a cell of the confusion matrix."""
    names = np.array(truth.names, object)
    return (names == true)[truth.labels] & (names == found)[predicted]


def sequences_with(truth: Truth, marked: Array) -> Array:
    """The sequences that hold a marked item, shuffled so that the first few are a fair sample."""
    return np.random.default_rng(0).permutation(np.flatnonzero(count_by_sequence(truth, marked)))


@reused
def disagreements(results: Results, sample: int = 0, measure: str | None = None) -> pd.DataFrame:
    """How often each pair of learners labels a test item differently, and which is then right.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    sample : int, default 0
        Which split of the data, from 0: there is one for each training size and fold.
    measure : str, optional
        The measure that chooses the models; by default the experiment's own.

    Returns
    -------
    DataFrame
        A row for each ordered pair, `first` and `second`: the `items` on which they differ, their `share`
        of all items, and on how many of them each is right, `first_right` and `second_right`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> pairs = sx.disagreements(results)
    >>> bool((pairs["first_right"] + pairs["second_right"] <= pairs["items"]).all())
    True
    """
    predictions, truth = finished_answers(results, sample, measure), results.samples[sample].truth["test"]
    right = {name: predicted == truth.labels for name, predicted in predictions.items()}
    rows = []
    for first, second in permutations(predictions, 2):
        differ = predictions[first] != predictions[second]
        counts = (np.count_nonzero(each) for each in (differ, differ & right[first], differ & right[second]))
        rows.append((first, second, differ.mean(), *counts))
    return pd.DataFrame(rows, columns=["first", "second", "share", "items", "first_right", "second_right"])


def side_by_side(
    results: Results, sequence: int, sample: int = 0, predictions: Mapping[str, Array] | None = None
) -> pd.DataFrame:
    """One test sequence, with every learner's labels beside the true ones.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    sequence : int
        A sequence's number within the test data, from 0.
    sample : int, default 0
        Which split of the data, from 0: there is one for each training size and fold.
    predictions : dict, optional
        Columns to show in place of the learners', as in `{"mine": trial.predictions["test"]}`.

    Returns
    -------
    DataFrame
        A row for each `position`, from 1: its `token` if it has one, its `true` label, and a column for
        each learner.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> sx.side_by_side(results, 0).columns[:3].tolist()
    ['position', 'token', 'true']
    """
    predictions = finished_answers(results, sample) if predictions is None else predictions
    require_results(results)
    if not isinstance(predictions, Mapping):
        raise InputError("predictions must map names to stored test predictions. Leave it out for them all.")
    truth = results.truth(sample)
    items, names = items_of(truth, sequence), np.array(truth.names, object)
    labels = {name: names[each[items]] for name, each in {"true": truth.labels, **predictions}.items()}
    positions = np.arange(1, truth.lengths[sequence] + 1)
    return pd.DataFrame({"position": positions, "token": tokens_of(results, sample, sequence), **labels})


def items_of(truth: Truth, sequence: int) -> slice:
    require_in(sequence, range(len(truth)), "test sequence")
    return slice(*truth.offsets[sequence : sequence + 2].tolist())


def source_of(results: Results, sample: int, sequence: int) -> Corpus | None:
    """A test sequence with its inputs; None for a study that is opened without its data."""
    try:
        return results.corpus.take([results.samples[sample].sequences("test")[sequence]])
    except InputError:
        return None


def tokens_of(results: Results, sample: int, sequence: int) -> list[str] | None:
    source = source_of(results, sample, sequence)
    return source.tokens[0] if source is not None and source.tokens else None
