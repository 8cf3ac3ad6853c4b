"""Taskar, Guestrin and Koller's max-margin Markov network."""

from seqexplore.core.disk.arrays import Array
from seqexplore.data.inputs import Inputs
from seqexplore.learners.linear.chain import ChainLearner
from seqexplore.learners.linear.margin import C_GRID, KNOB, OBJECTIVE, MarginLearner, c_parameter
from seqexplore.learners.looks import DASH_DOT, GREEN, Look
from seqexplore.learners.parameters import Note
from seqexplore.learners.solvers.margin.factored_smo import FactoredSolver
from seqexplore.learners.solvers.margin.problem import Problem
from seqexplore.learners.solvers.weighting import in_pieces


class M3N(MarginLearner, ChainLearner):
    """A max-margin Markov network: the structured SVM's problem, solved in the factored dual.

    Nguyen and Guo stopped it early, as `max_passes=10` does.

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
    >>> model = sx.M3N(C=1).fit(X, y)
    >>> model.predict([["the", "cat", "runs"]])
    [['DET', 'NOUN', 'VERB']]
    """

    title = "M3N"
    look = Look(GREEN, DASH_DOT, "up")
    note = Note(
        idea="A max-margin Markov network solves the structured SVM's problem by another road. Instead of "
        "weighing whole labellings it weighs each label and each pair of neighbouring labels, and shifts "
        "that weight from the least violated path to the most violated.",
        formula=OBJECTIVE,
        knob=KNOB,
        wins="Wherever the structured SVM does, since both reach the same optimum. The paper's M3N differs "
        "because it was stopped after ten passes.",
    )
    plain_passes = 10  # so that `max_passes=10` is the method that Nguyen and Guo stopped early

    C: float = c_parameter(positional=True, grid=C_GRID)

    def memory_needed(self, inputs: Inputs, n_labels: int) -> int:
        edges = (min(n_labels**2, 12) + 5) * inputs.n_items
        return super().memory_needed(inputs, n_labels) + 2 * 16 * edges

    def _fit(self, inputs: Inputs, labels: Array) -> None:
        weighted = in_pieces(self._encode(inputs), labels, self._class_weights(labels))
        self._train(FactoredSolver(Problem(*weighted, len(self.classes_), self.C, self._switches)))
