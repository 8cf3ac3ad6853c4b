"""The structured support vector machine of Tsochantaridis, Joachims, Hofmann and Altun."""

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.data.inputs import Inputs
from seqexplore.learners.linear.chain import ChainLearner
from seqexplore.learners.linear.margin import C_GRID, KNOB, OBJECTIVE, MarginLearner, c_parameter
from seqexplore.learners.looks import DASHED, VERMILION, Look
from seqexplore.learners.parameters import Note
from seqexplore.learners.solvers.margin.cutting_planes import CuttingPlaneSolver
from seqexplore.learners.solvers.margin.problem import Problem
from seqexplore.learners.solvers.weighting import in_pieces


class StructuredSVM(MarginLearner, ChainLearner):
    """A support vector machine over whole labellings, trained by n-slack cutting planes.

    The true labelling should outscore every other by as much as the other has wrong labels.

    Attributes
    ----------
    classes_ : list
        The labels, in the order in which training first met them.
    objective_ : float
        The value of the objective when training stopped.
    duality_gap_ : float
        At most this share of `objective_` lies above the optimum.
    converged_ : bool
        Whether the gap fell to `tolerance` within `max_passes`.
    history_ : list of dict
        The bounds on the optimum after each pass.

    Examples
    --------
    >>> X = [["the", "dog", "runs"], ["a", "cat", "sleeps"], ["dogs", "run"]]
    >>> y = [["DET", "NOUN", "VERB"], ["DET", "NOUN", "VERB"], ["NOUN", "VERB"]]
    >>> model = sx.StructuredSVM(C=1).fit(X, y)
    >>> model.predict([["the", "cat", "runs"]])
    [['DET', 'NOUN', 'VERB']]
    """

    title = "Structured SVM"
    look = Look(VERMILION, DASHED, "square")
    note = Note(
        idea="Wants the true labelling to outscore every other by as much as the other has wrong labels. "
        "There are too many labellings to list, so it keeps a few for each sequence, and adds the worst "
        "offender that Viterbi can find: a cutting plane.",
        formula=OBJECTIVE,
        knob=KNOB,
        wins="With many overlapping features, when you need labels but not probabilities. It aims at the "
        "count of wrong labels itself.",
    )

    C: float = c_parameter(positional=True, grid=C_GRID)

    def memory_needed(self, inputs: Inputs, n_labels: int) -> int:
        # Each sequence keeps up to about two labellings for each of its items, and seldom over 200.
        sizes = np.minimum(2 * inputs.lengths + 5, 200)
        sets = int(np.sum(sizes * (2 * inputs.lengths + 4 * sizes + 24)))
        return super().memory_needed(inputs, n_labels) + 2 * sets

    def _fit(self, inputs: Inputs, labels: Array) -> None:
        weighted = in_pieces(self._encode(inputs), labels, self._class_weights(labels))
        self._train(CuttingPlaneSolver(Problem(*weighted, len(self.classes_), self.C, self._switches)))
