"""Lafferty, McCallum and Pereira's linear-chain conditional random field."""

from seqexplore.core.arrays import Array
from seqexplore.inference.marginals import forward_backward
from seqexplore.learners.base import Note
from seqexplore.learners.linear.likelihood import Batch, Expected, Likelihood, LikelihoodLearner
from seqexplore.learners.looks import BLUE, SOLID, Look


class GlobalLikelihood(Likelihood):
    """Normalised over all the label sequences at once."""

    def expect(self, scores: Array, links: Array, batch: Batch) -> Expected:
        return Expected(*forward_backward(scores, links, batch.offsets))


class CRF(LikelihoodLearner):
    """P(y | x) ∝ exp(w · φ(x, y)), with a Gaussian prior of standard deviation `sigma` on w."""

    title = "CRF"
    look = Look(BLUE, SOLID, "circle")
    note = Note(
        idea="A conditional random field gives every possible labelling of a sequence a probability, and "
        "learns weights that make the true labellings probable.",
        formula=r"\min_w \; -\sum_i \log \frac{e^{w \cdot \phi(x_i, y_i)}}{\sum_y e^{w \cdot \phi(x_i, y)}}"
        r" + \frac{\lVert w \rVert^2}{2\sigma^2}",
        knob="sigma: how large the weights may grow. A small σ underfits and a large one overfits. "
        "The paper tunes σ², its square.",
        wins="With many overlapping features, and whenever you need probabilities as well as labels.",
    )
    likelihood = GlobalLikelihood
