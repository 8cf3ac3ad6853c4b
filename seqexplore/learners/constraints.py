"""Decoding that keeps to the scheme of labels which mark spans."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from seqexplore.analysis.spans import is_bio, legal_transitions
from seqexplore.core.disk.arrays import Array, State
from seqexplore.core.disk.stored import flags
from seqexplore.core.errors import InputError
from seqexplore.data.inputs import Inputs
from seqexplore.learners.base import Learner, Watcher
from seqexplore.learners.parameters import parameter


class Constrainable(Learner):
    """Reads the scheme off the training labels. A subclass adds `link_penalties` when it decodes."""

    constrained: bool = parameter(
        False,
        "legal transitions only",
        "With labels that mark spans, such as B-PER, I-PER and O, decoding never gives a labelling that "
        "their scheme forbids, such as I-PER after O. It changes no training, and nothing for other labels.",
        choices=(True, False),
    )

    def link_penalties(self) -> Array | None:
        """What `constrained` adds to the score of one label following another.

        Returns
        -------
        ndarray of shape (labels + 2, labels), or None
            0 for a legal transition and −∞ for a forbidden one. Row j has the labels after label j, and
            the last two rows the start and the end. None if decoding is not constrained.

        Examples
        --------
        >>> model = sx.HMM(constrained=True).fit([["in", "New", "York"]], [["O", "B", "I"]])
        >>> model.link_penalties()[0].tolist()  # after O
        [0.0, 0.0, -inf]
        """
        self._require_fitted()
        if not self.constrained or not is_bio(self._names):
            return None
        if self._legal is None:
            raise InputError(
                "This model was saved without the scheme of its labels. Train it again to use constrained."
            )
        return np.where(self._legal, np.float32(0), np.float32(-np.inf))

    def get_state(self) -> State:
        return super().get_state() | ({} if self._legal is None else {"legal": self._legal})

    def set_state(self, state: Mapping[str, Array]) -> Self:
        super().set_state(state)
        self._legal = stored_legal(state, len(self.classes_))
        return self

    @property
    def _names(self) -> tuple[str, ...]:
        return tuple(map(str, self.classes_))

    def _begin(self, X: Any, y: Any, watch: Watcher | None) -> tuple[Inputs, Array]:
        inputs, labels = super()._begin(X, y, watch)
        # Even when it is off, so that `constrained` can change after training.
        self._legal = legal_transitions(labels, inputs.offsets, self._names) if is_bio(self._names) else None
        return inputs, labels


def stored_legal(state: Mapping[str, Array], n_labels: int) -> Array | None:
    """The legal transitions in a saved state, if it has any."""
    return flags(state["legal"], n_labels + 2, n_labels) if "legal" in state else None
