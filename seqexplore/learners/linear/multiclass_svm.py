"""Crammer and Singer's multiclass support vector machine."""

from seqexplore.core.disk.arrays import Array
from seqexplore.data.inputs import Inputs
from seqexplore.learners.linear.margin import C_GRID, KNOB, MarginLearner, c_parameter
from seqexplore.learners.looks import DOTTED, ORANGE, Look
from seqexplore.learners.parameters import Note
from seqexplore.learners.solvers.margin.problem import Problem
from seqexplore.learners.solvers.margin.simplex import NO_LINKS, SimplexSolver
from seqexplore.learners.solvers.weighting import by_item


class MulticlassSVM(MarginLearner):
    """A support vector machine that labels each item alone, with no regard to the labels around it.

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
    >>> model = sx.MulticlassSVM(C=1).fit(X, y)
    >>> model.predict([["the", "cat", "runs"]])
    [['DET', 'NOUN', 'VERB']]
    """

    title = "Multiclass SVM"
    look = Look(ORANGE, DOTTED, "down")
    note = Note(
        idea="Labels each item on its own. It learns small weights under which the true label outscores "
        "every other by a margin of 1, and pays for each item where it does not.",
        formula=r"\min_w \; \tfrac12 \lVert w \rVert^2 + C \sum_t \max_k "
        r"\big[\mathbb{1}(k \ne y_t) - (w_{y_t} - w_k) \cdot x_t\big]",
        knob=KNOB,
        wins="When an item's features already describe its neighbours, as they do in tagging. Elsewhere it "
        "is the baseline that shows what modelling the sequence is worth.",
    )

    C: float = c_parameter(positional=True, grid=C_GRID)

    def memory_needed(self, inputs: Inputs, n_labels: int) -> int:
        return super().memory_needed(inputs, n_labels) + (10 * n_labels + 40) * inputs.n_items

    def _fit(self, inputs: Inputs, labels: Array) -> None:
        weighted = by_item(self._encode(inputs), labels, self._class_weights(labels))
        self._train(SimplexSolver(Problem(*weighted, len(self.classes_), self.C, NO_LINKS)))
