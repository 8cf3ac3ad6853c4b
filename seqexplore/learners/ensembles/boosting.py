"""Boosting of any sequence learner, by resampling."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.data.inputs import Inputs
from seqexplore.learners.ensembles.committee import Committee, Member, codes_from
from seqexplore.learners.parameters import Note


class Boosted(Committee):
    """Boosting: copies of a learner, each trained mostly on what the earlier ones got wrong.

    This is AdaBoost.M1 with each sequence's share of wrong labels in place of its 0/1 loss. That is a
    heuristic: AdaBoost's bound on the training error holds only for sequences of length 1.
    The first member trains on all the data. Boosting stops at a member whose weighted loss is 0 or at
    least a half, and drops it unless it is the first.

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
    >>> model = sx.Boosted(sx.HMM(), n_members=5).fit(X, y)
    >>> model.predict([["the", "cat", "runs"]])
    [['DET', 'NOUN', 'VERB']]
    >>> len(model.members_)  # the first makes no mistake
    1
    """

    title = "Boosted"
    note = Note(
        idea="Trains copies of the learner in turn, each on a sample that favours the sequences which the "
        "earlier ones labelled badly. It is a heuristic: AdaBoost's rule, with a sequence's share of "
        "wrong labels ℓ in place of right or wrong, and without AdaBoost's guarantee.",
        formula=r"\varepsilon = \sum_i D_i \ell_i,\quad "
        r"D_i \propto D_i \Big(\frac{1 - \varepsilon}{\varepsilon}\Big)^{\ell_i},\quad "
        r"\text{vote weight } \log \frac{1 - \varepsilon}{\varepsilon}",
        knob="members: the most rounds. It stops early when a member makes no mistake on the training "
        "data, or loses half of the weight.",
        wins="When the learner underfits. One that fits its training data perfectly is left as it is.",
    )
    revision = 1
    capabilities = frozenset({"boosting"})
    shade, dash = 0, (9, 2, 2, 2, 2, 2)

    def _recruit(self, inputs: Inputs, labels: Array, randoms: Iterator[Any]) -> Iterator[Member]:
        n = len(inputs)
        chances = np.full(n, 1 / n)
        for index, random in enumerate(randoms):
            drawn = random.choice(n, size=n, p=chances) if index else np.arange(n)
            model = self._trained(inputs, labels, drawn, random)
            wrong = codes_from(model, inputs, self._member_labels) != labels
            losses = np.add.reduceat(wrong, inputs.offsets[:-1], dtype=np.int64) / inputs.lengths
            error = float(chances @ losses)
            if not 0 < error < 0.5:
                if not index:
                    yield Member(model, 1.0, {"weighted_loss": error})
                return
            weight = math.log1p(-error) - math.log(error)
            yield Member(model, weight, {"weighted_loss": error})
            chances = chances * np.exp(weight * (losses - 1))
            chances /= chances.sum()
