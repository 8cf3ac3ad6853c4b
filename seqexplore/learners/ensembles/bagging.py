"""Bagging of any sequence learner."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.data.groups import bootstrap
from seqexplore.data.inputs import Inputs
from seqexplore.learners.ensembles.committee import Committee, Member
from seqexplore.learners.parameters import Note


class Bagged(Committee):
    """Bagging: copies of a learner, each trained on a bootstrap of whole sequences, vote together.

    Given the `X` of a corpus that has groups, it draws whole groups.

    Parameters
    ----------
    learner : Learner
        The sequence learner to copy, such as `CRF()`. It is not itself trained.

    Attributes
    ----------
    classes_ : list
        The labels, in the order in which training first met them.
    members_ : list of Learner
        The trained copies.
    member_weights_ : list of float
        The weight of each one's vote.

    Examples
    --------
    >>> X = [["the", "dog", "runs"], ["a", "cat", "sleeps"], ["dogs", "run"]]
    >>> y = [["DET", "NOUN", "VERB"], ["DET", "NOUN", "VERB"], ["NOUN", "VERB"]]
    >>> model = sx.Bagged(sx.HMM(), n_members=5).fit(X, y)
    >>> model.predict([["the", "cat", "runs"]])
    [['DET', 'NOUN', 'VERB']]
    """

    title = "Bagged"
    note = Note(
        idea="Draws as many training sequences as there are, with replacement, and trains a copy of the "
        "learner on each such sample. The copies then vote, so that their chance differences cancel.",
        formula=r"\hat y = \mathrm{combine}\big(h_1(x), \ldots, h_M(x)\big),"
        r"\quad h_m \text{ trained on a bootstrap of the sequences}",
        knob="members: more of them remove more variance, and do not overfit. Each sees only about 63% of "
        "the sequences, so a few members can be worse than one learner trained on all.",
        wins="When the learner is unstable: little data, weak regularisation, or greedy decisions.",
    )
    revision = 1
    shade = 255

    def _recruit(self, inputs: Inputs, labels: Array, randoms: Iterator[Any]) -> Iterator[Member]:
        for random in randoms:
            drawn = bootstrap(len(inputs), inputs.groups, random)
            seen = len(np.unique(drawn)) / len(inputs)
            yield Member(self._trained(inputs, labels, drawn, random), 1.0, {"sequences_seen": seen})
