"""Splits error into bias and three kinds of variance (Joshi and Dietterich 2003, section 4).

For one test unit, y is the right answer, m the answer that the replicates give most often, and
h one replicate's answer. A unit is an item or a whole sequence.
"""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from seqexplore.analysis.estimates import Estimate
from seqexplore.analysis.tallies import count_votes, number_sequences
from seqexplore.analysis.truth import Truth
from seqexplore.core.disk.arrays import Array, offsets_of
from seqexplore.core.errors import InputError, require_in
from seqexplore.data.column import Column
from seqexplore.data.conversion import as_labels

Unit = Literal["item", "sequence"]

TERMS = {
    "error": "error",
    "bias": "bias",
    "unbiased_variance": "unbiased variance",
    "biased_variance": "biased variance",
    "unlucky_variance": "unlucky variance",
    "net_variance": "net variance",
}
_RESAMPLES = 64
_NORMAL_95 = 1.96


class Decomposition(NamedTuple):
    """Shares of all the models' answers: error = bias + unbiased - biased + unlucky variance.

    Attributes
    ----------
    error : float
        The answer is wrong.
    bias : float
        The main prediction, which the models give most often, is wrong.
    unbiased_variance : float
        The main prediction is right, and the answer strays from it.
    biased_variance : float
        The main prediction is wrong, and the answer strays from it.
    unlucky_variance : float
        The part of the biased variance where the answer is wrong too.
    """

    error: float  # h != y
    bias: float  # m != y
    unbiased_variance: float  # m == y, h != m
    biased_variance: float  # m != y, h != m
    unlucky_variance: float  # m != y, h != m, h != y

    @property
    def net_variance(self) -> float:
        """What variance adds to the error: error minus bias. It can be negative."""
        return self.unbiased_variance - self.biased_variance + self.unlucky_variance


@dataclass(frozen=True, eq=False)
class VoteCounts:
    """How the replicates voted on each unit. Every term is a sum over its `counts`."""

    truth: Truth
    unit: Unit
    n_replicates: int
    counts: Array  # (units, terms) replicates in each case of `TERMS`, as exact integers
    tied: Array  # (units,) whether several answers shared the most votes
    resampled: Array  # (resamples, terms) the terms again, with the replicates drawn anew

    @property
    def sizes(self) -> Array:
        """The units in each sequence."""
        return self.truth.lengths if self.unit == "item" else np.ones(len(self.truth), np.int64)

    def terms(self) -> Decomposition:
        shares = self.counts.sum(axis=0) / (len(self.counts) * self.n_replicates)
        return Decomposition(*shares[:-1].tolist())

    def by_sequence(self) -> pd.DataFrame:
        """A row per test sequence: its length and the terms within it."""
        starts = offsets_of(self.sizes)[:-1]
        shares = np.add.reduceat(self.counts, starts) / (self.sizes[:, None] * self.n_replicates)
        return pd.DataFrame(
            {"sequence": np.arange(len(starts)), "length": self.truth.lengths}
            | dict(zip(TERMS, shares.T, strict=True))
        )

    def by_label(self) -> pd.DataFrame:
        """A row per true label, most frequent first: its items and the terms among them."""
        if self.unit != "item":
            raise InputError("Only items have a label each. Use unit='item' for the terms per label.")
        groups = pd.DataFrame(self.counts / self.n_replicates, columns=list(TERMS)).groupby(self.truth.labels)
        frame = groups.mean()
        frame.insert(0, "items", groups.size())
        frame.insert(0, "label", [self.truth.names[label] for label in frame.index])
        return frame.sort_values("items", ascending=False, kind="stable").reset_index(drop=True)

    def estimate(self, term: str) -> Estimate:
        """A term with its uncertainty from the test sequences and, in the last shifts, the replicates."""
        column = list(TERMS).index(term)
        counted = np.add.reduceat(self.counts[:, column], offsets_of(self.sizes)[:-1])
        found = Estimate.ratio(counted, self.sizes * self.n_replicates, self.truth.groups)
        # Measured from the estimate, not from the resamples' mean: with few replicates the two differ,
        # and the interval should cover that gap too.
        shifts = (self.resampled[:, column] - found.value) * _small_sample_factor(self.n_replicates)
        return replace(found, shifts=np.concatenate([found.shifts, shifts / np.sqrt(_RESAMPLES)]))

    def intervals(self) -> pd.DataFrame:
        """A row per term: its value and the half-widths of two 95% intervals.

        `replicate_margin` is what more replicates could change on this test set. `margin` adds what
        other test sequences could, or other groups where there are any. Each is NaN where there are too
        few replicates, sequences or groups to tell.
        """
        rows = []
        for term in TERMS:
            found = self.estimate(term)
            replicate_margin = _NORMAL_95 * np.linalg.norm(found.shifts[-_RESAMPLES:])
            rows.append((term, found.value, replicate_margin, found.margin))
        frame = pd.DataFrame(rows, columns=["term", "value", "replicate_margin", "margin"])
        return frame if self.n_replicates > 1 else frame.assign(replicate_margin=np.nan, margin=np.nan)


def decompose(predictions: Any, y: Any, unit: Unit = "item") -> Decomposition:
    """Split the error of models trained on different samples into bias and variance.

    The main prediction is the answer that the models give most often. A tie goes to the label that
    `predictions` holds first, whatever `y` says.

    Parameters
    ----------
    predictions : nested lists
        Labels, as `predictions[model][sequence][position]`.
    y : list of lists
        The true labels, as `y[sequence][position]`.
    unit : "item" or "sequence"
        What counts as one answer.

    Returns
    -------
    Decomposition
        A named tuple of shares: error, bias, unbiased_variance, biased_variance and unlucky_variance. It
        also has net_variance, which is error minus bias.

    Examples
    --------
    >>> terms = sx.decompose([[["a", "b"]], [["a", "b"]], [["b", "b"]], [["a", "b"]]], [["a", "a"]])
    >>> terms.error, terms.bias, terms.net_variance
    (0.625, 0.5, 0.125)
    """
    return tally(*_flatten(predictions, y), unit).terms()


def tally(predictions: Array, truth: Truth, unit: Unit = "item") -> VoteCounts:
    """Count the votes of flat predictions, (replicates, items). Ties go to the lowest labels."""
    if unit not in ("item", "sequence"):
        raise InputError(f"unit is {unit!r}. It must be 'item' or 'sequence'.")
    predictions = np.array(predictions, np.int32, order="C", ndmin=2)
    if not predictions.size or predictions.shape[1:] != truth.labels.shape or predictions.min() < 0:
        raise InputError(
            f"predictions has shape {predictions.shape}. Give a row for each replicate, "
            f"with a label's number for each of the {len(truth.labels):,} items."
        )
    right = np.array(truth.labels, np.int32)
    if unit == "item":
        answers = np.array(predictions.T, order="C")
    else:
        answers, right = number_sequences(predictions, right, np.array(truth.offsets, np.int64))
    n_replicates = len(predictions)
    votes, tied, totals = count_votes(
        answers, right, _resampling_weights(n_replicates), int(answers.max()) + 1
    )
    biased, main_votes, right_votes = votes.T
    strays = n_replicates - main_votes
    counts = _cases(biased * n_replicates, strays * (1 - biased), strays * biased, right_votes * biased)
    return VoteCounts(truth, unit, n_replicates, counts, tied, _cases(*totals) / (len(right) * n_replicates))


def one_against_rest(predictions: Array, truth: Truth, label: str) -> tuple[Array, Truth]:
    """The same predictions as answers to a question with two labels: is it `label` or not?"""
    if label not in truth.names:
        raise InputError(f"There is no label {label!r}. Pick one of the data's labels.")
    number = truth.names.index(label)
    binary = replace(truth, labels=(truth.labels != number).astype(np.int32), names=(label, f"not {label}"))
    return (np.asarray(predictions) != number).astype(np.int32), binary


def case_tree(terms: Decomposition, two_labels: bool = False) -> pd.DataFrame:
    """The paper's Figure 13 (two labels) or 14: a row per case, with its share of all predictions.

    `of_parent` is its share of the case above it. `outcome` is empty except at the leaves.
    """
    _, bias, unbiased, biased, unlucky = terms
    rows = [
        ("all predictions", "", "", "", 1.0),
        ("unbiased", "all predictions", "m = y", "", 1 - bias),
        ("biased", "all predictions", "m ≠ y", "", bias),
        ("steadily right", "unbiased", "h = m", "right", 1 - bias - unbiased),
        ("unbiased variance", "unbiased", "h ≠ m", "wrong", unbiased),
        ("steadily wrong", "biased", "h = m", "wrong", bias - biased),
        ("biased variance", "biased", "h ≠ m", "right" if two_labels else "", biased),
    ]
    if not two_labels:
        rows += [
            ("lucky variance", "biased variance", "h = y", "right", biased - unlucky),
            ("unlucky variance", "biased variance", "h ≠ y", "wrong", unlucky),
        ]
    tree = pd.DataFrame(rows, columns=["case", "parent", "condition", "outcome", "share"])
    return tree.assign(of_parent=tree["share"] / tree["parent"].map(tree.set_index("case")["share"]))


def extreme_sequences(votes: VoteCounts, kind: str, count: int = 10) -> pd.DataFrame:
    """The test sequences that are most "biased", "unstable" or "unlucky", the most so first."""
    frame = votes.by_sequence()
    scores = {
        "biased": frame["bias"],
        "unstable": frame["unbiased_variance"] + frame["biased_variance"],
        "unlucky": frame["unlucky_variance"],
    }
    if kind not in scores:
        raise InputError(f"kind is {kind!r}. It must be one of: {', '.join(scores)}.")
    # Among equally biased sequences, the steadiest shows bias at its purest.
    frame = frame.assign(score=scores[kind]).sort_values(
        ["score", "biased_variance", "length"], ascending=[False, True, False], kind="stable"
    )
    return frame[frame["score"] > 0].head(count).reset_index(drop=True)


def vote_spread(predictions: Array, truth: Truth, sequence: int) -> pd.DataFrame:
    """A row for each label that some replicate gave at each position of one test sequence.

    Positions count from 1. `case` names the leaf of the case tree that those votes fall in.
    """
    require_in(sequence, range(len(truth)), "test sequence")
    rows = []
    for position, item in enumerate(range(truth.offsets[sequence], truth.offsets[sequence + 1]), 1):
        counts = np.bincount(predictions[:, item])
        main, right = int(counts.argmax()), int(truth.labels[item])
        for label in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist():
            share = counts[label] / len(predictions)
            rows.append((position, truth.names[right], truth.names[label], share, _leaf(right, main, label)))
    return pd.DataFrame(rows, columns=["position", "true_label", "label", "share", "case"])


def _leaf(right: int, main: int, answer: int) -> str:
    if main == right:
        return "steadily right" if answer == main else "unbiased variance"
    if answer == main:
        return "steadily wrong"
    return "lucky variance" if answer == right else "unlucky variance"


def _cases(bias: Array, unbiased: Array, biased: Array, lucky: Array) -> Array:
    """The columns of `TERMS`, from the four counts that determine them."""
    net = unbiased - lucky
    return np.column_stack([bias + net, bias, unbiased, biased, biased - lucky, net])


def _resampling_weights(n_replicates: int) -> Array:
    """(replicates, 1 + resamples): how often each replicate counts; once each in the first column."""
    draws = np.random.default_rng(0).multinomial(n_replicates, [1 / n_replicates] * n_replicates, _RESAMPLES)
    return np.array(np.vstack([np.ones(n_replicates), draws]).T, np.int32, order="C")


def _small_sample_factor(n: int) -> float:
    """Widens a bootstrap's spread to that of Student's t."""
    return float(stdtrit(n - 1, 0.975) / _NORMAL_95 * np.sqrt(n / (n - 1))) if n > 1 else 1.0


def _flatten(predictions: Any, y: Any) -> tuple[Array, Truth]:
    try:
        models, y = list(predictions), list(y)
        offsets = offsets_of(map(len, y))
    except TypeError as error:
        raise InputError(
            "Give predictions as [model][sequence][position] and y as [sequence][position]."
        ) from error
    if not models or not offsets[-1]:
        raise InputError("There is nothing to decompose. Give at least one model and one labelled item.")
    right = as_labels(y, offsets)
    columns = [_model_labels(model, number, offsets) for number, model in enumerate(models)]
    # The true labels are numbered last, so that they decide no tie.
    names = Column.of("label", chain.from_iterable(each.values for each in [*columns, right])).values
    truth = Truth(right.codes_in(names), np.unique(offsets), tuple(map(str, names)))
    return np.array([column.codes_in(names) for column in columns]), truth


def _model_labels(model: Any, number: int, offsets: Array) -> Column:
    try:
        return as_labels(model, offsets)
    except InputError as error:
        raise InputError(
            f"predictions[{number}] must be like y: a list with a label for each item of each sequence, "
            "and none missing."
        ) from error
