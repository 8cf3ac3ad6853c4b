"""What the margin learners share: the meaning of C, and when to stop."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, ClassVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from seqexplore.learners.class_weights import ClassWeighted
from seqexplore.learners.linear.chain import FeatureLearner, max_passes_parameter, tolerance_parameter
from seqexplore.learners.parameters import parameter
from seqexplore.learners.solvers.margin.passes import Bounds, passes
from seqexplore.learners.solvers.margin.problem import Solver

OBJECTIVE = (
    r"\min_w \; \tfrac12 \lVert w \rVert^2 + C \sum_i \max_y "
    r"\big[\Delta(y_i, y) - w \cdot (\phi(x_i, y_i) - \phi(x_i, y))\big]"
)
KNOB = "C: the price of a violated margin. A small C underfits; a large one overfits, and trains slowly."
C_GRID = (0.01, 0.03, 0.1, 0.3, 1.0)  # the best C lies inside, on pixels, words and symbols alike


def c_parameter(**details: Any) -> Any:
    return parameter(
        0.1,
        "C",
        "The price of violating a margin, against keeping the weights small. It multiplies the sum of the "
        "violations, not their mean.",
        low=1e-6,
        high=1e6,
        log=True,
        role="regulariser",
        **details,
    )


class MarginLearner(ClassWeighted, FeatureLearner):
    """After `fit`, `duality_gap_` bounds how far `objective_` is above the optimum, as a share of it."""

    revision = 2
    weight_copies: ClassVar[int] = 4
    plain_passes: ClassVar[int] = 0  # before the momentum starts

    tolerance: float = tolerance_parameter(
        0.01,
        "Training stops when the duality gap proves the objective to be within this share of its optimum.",
    )
    max_passes: int = max_passes_parameter("Nguyen and Guo stopped M3N after 10.")

    def _train(self, solver: Solver) -> None:
        self.weights_ = solver.weights
        for bounds in self._descend(solver, [np.random.SeedSequence(self.random_state).entropy]):
            self._end_pass(**bounds._asdict())

    def _descend(self, solver: Solver, seed: Sequence[Any]) -> Iterator[Bounds]:
        """Each pass's bounds, until the gap is small enough or the passes run out."""
        for bounds in islice(passes(solver, seed, self.plain_passes), self.max_passes):
            self.objective_, self.duality_gap_ = bounds.objective, bounds.gap
            yield bounds
            if bounds.gap <= self.tolerance:
                return
        self.converged_ = False
        warnings.warn(
            f"{type(self).__name__} stopped after {self.max_passes} passes with a duality gap of "
            f"{100 * self.duality_gap_:.3g}%, above its tolerance of {100 * self.tolerance:g}%. "
            "Raise max_passes, lower C or scale the features down.",
            ConvergenceWarning,
            stacklevel=5,
        )
