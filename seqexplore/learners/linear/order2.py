"""What a linear chain learner needs in order to take `order=2`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from seqexplore.core import limits
from seqexplore.core.disk.arrays import Array, State
from seqexplore.core.jit.lanes import padded
from seqexplore.core.parameters import Parameter
from seqexplore.data.inputs import Inputs
from seqexplore.inference.triples import Triples, count_triples
from seqexplore.learners.linear.chain import ChainLearner
from seqexplore.learners.parameters import order_parameter

_USUAL_FOLLOWERS = (
    32  # different labels after one label: a guess, for an estimate that has no labels to count
)


class Order2Learner(ChainLearner):
    """At order 2 it adds a weight for each triple of labels that training shows.

    `_fit` finds them in `_triples`, all 0, and writes their `weights`.
    """

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        # Declaring `order` again would put it before the learner's main knob.
        return super().parameters() | {"order": order_parameter(highest=2).metadata["parameter"]}

    @property
    def triple_features_(self) -> pd.DataFrame:
        """The weights of order 2 that are not 0, largest first. They add to those of the transitions.

        Returns
        -------
        DataFrame
            The `earlier`, `previous` and `next` label, and the `weight`. `earlier` is None at the start
            of a sequence. There are no rows below order 2.

        Examples
        --------
        >>> model = sx.CRF(order=2, boundaries=False).fit([["the", "dog", "runs"]], [["DET", "NOUN", "VERB"]])
        >>> model.triple_features_.loc[0, ["earlier", "previous", "next"]].tolist()
        ['DET', 'NOUN', 'VERB']
        """
        triples = self.triple_scores()
        codes, weights = (np.empty((0, 3), int), np.empty(0)) if triples is None else triples.listed()
        names = pd.Series([*self.classes_, None], dtype=object).to_numpy()
        frame = pd.DataFrame(names[codes], columns=["earlier", "previous", "next"], dtype=object)
        frame = frame.assign(weight=weights.astype(float))[weights != 0]
        return frame.sort_values("weight", ascending=False, kind="stable", ignore_index=True)

    def memory_needed(self, inputs: Inputs, n_labels: int) -> int:
        n_pairs = min(inputs.n_items, n_labels * min(n_labels + 1, _USUAL_FOLLOWERS))
        more = self._memory_for_pairs(inputs, n_labels, n_pairs) if self.order == 2 else 0
        return super().memory_needed(inputs, n_labels) + more

    def _memory_for_pairs(self, inputs: Inputs, n_labels: int, n_pairs: int) -> int:
        """The bytes that order 2 adds, if training shows this many different pairs of labels."""
        return 4 * padded(n_labels) * ((self.weight_copies + 8) * n_pairs + 8 * n_labels)

    @property
    def _triples(self) -> Triples | None:
        return self._learnt_triples

    def _start_triples(self, inputs: Inputs, labels: Array) -> Triples | None:
        self._learnt_triples: Triples | None = None
        if self.order == 2:
            n_labels = len(self.classes_)
            codes, _ = count_triples(labels, inputs.offsets, n_labels)
            needed = self._memory_for_pairs(inputs, n_labels, len(np.unique(codes[:, :2] @ [n_labels, 1])))
            limits.check_memory(f"Fitting {type(self).__name__} at order 2", needed)
            self._learnt_triples = Triples.of(codes[self.boundaries | (codes[:, 0] < n_labels)], 0, n_labels)
        return self._learnt_triples

    def _state(self) -> State:
        if self._triples is None:
            return super()._state()
        codes, weights = self._triples.listed()
        return super()._state() | {"triples": codes, "triple_weights": weights}

    def _restore(self, state: Mapping[str, Array]) -> None:
        super()._restore(state)
        self._learnt_triples = None
        if "triples" in state or self.order == 2:
            self._learnt_triples = Triples.of(state["triples"], state["triple_weights"], len(self.classes_))
