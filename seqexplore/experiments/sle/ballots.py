"""How an ensemble's members voted on single test sequences."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from seqexplore.analysis.combination import METHODS, combine_codes
from seqexplore.analysis.measures import count_by_sequence
from seqexplore.core.disk.arrays import Array
from seqexplore.core.reuse import reused
from seqexplore.experiments.comparing.mistakes import items_of, tokens_of
from seqexplore.experiments.derived import remembered
from seqexplore.experiments.sle.ensemble import Ensemble, require_ensemble


class Ballot(NamedTuple):
    """Positions count from 1."""

    items: pd.DataFrame  # position, token, true, and the label that each of METHODS gives
    labels: pd.DataFrame  # position, label, votes: the paper's U
    pairs: pd.DataFrame  # position, label, next, votes: the paper's T


def both_ways(chosen: Ensemble, step: int | None = None) -> Array:
    """The test labels that the same members give by each of METHODS, (2, items)."""

    def compute() -> Array:
        offsets = chosen.results.samples[chosen.sample].truth["test"].offsets
        labels, weights = chosen.selection.ballots(chosen.votes("test"), offsets, step)
        legal = chosen.selection.legal
        return np.stack([combine_codes(labels, offsets, method, weights, legal) for method in METHODS])

    return remembered((chosen.key, "both ways", step), compute)


@reused
def contested(chosen: Ensemble, step: int | None = None) -> pd.DataFrame:
    """The test sequences on which a plain vote and SLE's weighted transitions give different labels.

    Parameters
    ----------
    chosen : Ensemble
        What `ensemble` returned.
    step : int, optional
        A step of the selection, from 1; by default the one that validation chose.

    Returns
    -------
    DataFrame
        A row for each such `sequence`, numbered from 0 within the test data, with the number of wrong
        labels by `transition` and by `vote`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> chosen = sx.ensemble(results)
    >>> len(sx.contested(chosen, step=1))  # one member cannot disagree with itself
    0
    """
    require_ensemble(chosen)
    truth, paths = chosen.results.samples[chosen.sample].truth["test"], both_ways(chosen, step)
    wrong = {
        name: count_by_sequence(truth, path != truth.labels)
        for name, path in zip(METHODS, paths, strict=True)
    }
    frame = pd.DataFrame({"sequence": np.arange(len(truth)), **wrong})
    return frame[count_by_sequence(truth, paths[0] != paths[1]) > 0].reset_index(drop=True)


@reused
def ballot(chosen: Ensemble, sequence: int, step: int | None = None) -> Ballot:
    """The votes on one test sequence, numbered from 0 within the test data."""
    require_ensemble(chosen)
    truth = chosen.results.samples[chosen.sample].truth["test"]
    start, end, _ = items_of(truth, sequence).indices(len(truth.labels))
    names, offsets = np.array(truth.names, object), np.array([0, end - start])
    voters, weights = chosen.selection.ballots(
        [each[start:end] for each in chosen.votes("test")], offsets, step
    )
    labels: Counter[tuple[int, str]] = Counter()
    pairs: Counter[tuple[int, tuple[str, str]]] = Counter()
    for voter, weight in zip(voters, weights.tolist(), strict=True):
        labels.update(dict.fromkeys(enumerate(names[voter], 1), weight))
        pairs.update(dict.fromkeys(enumerate(pairwise(names[voter]), 1), weight))
    legal = chosen.selection.legal
    items = {
        "position": np.arange(1, end - start + 1),
        "token": tokens_of(chosen.results, chosen.sample, sequence),
        "true": names[truth.labels[start:end]],
        **{method: names[combine_codes(voters, offsets, method, weights, legal)] for method in METHODS},
    }
    return Ballot(
        pd.DataFrame(items),
        pd.DataFrame(
            [(*cell, n) for cell, n in sorted(labels.items())], columns=["position", "label", "votes"]
        ),
        pd.DataFrame(
            [(position, *pair, n) for (position, pair), n in sorted(pairs.items())],
            columns=["position", "label", "next", "votes"],
        ),
    )
