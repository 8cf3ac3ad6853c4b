"""Collins's averaged structured perceptron."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled
from seqexplore.data.inputs import Inputs
from seqexplore.inference.order2.viterbi import Bounds, enlarged, scratch_for, widen
from seqexplore.inference.order2.viterbi import viterbi as pair_viterbi
from seqexplore.inference.triples import Triples
from seqexplore.inference.viterbi import viterbi
from seqexplore.learners.class_weights import ClassWeighted
from seqexplore.learners.linear.order2 import Order2Learner
from seqexplore.learners.looks import LONG_DASH, PINK, Look
from seqexplore.learners.parameters import Note, parameter
from seqexplore.learners.solvers.weighting import Weighted, hold_fixed, in_pieces
from seqexplore.learners.solvers.weights import Switches, batches, move_path, score_items, zero_weights


class AveragedPerceptron(ClassWeighted, Order2Learner):
    """The structured perceptron, which corrects its weights after each sequence that it labels wrongly.

    It predicts with the mean of the weights after every sequence of every pass.

    Attributes
    ----------
    classes_ : list
        The labels, in the order in which training first met them.
    history_ : list of dict
        For each pass, the share of sequences that had a mistake.

    Examples
    --------
    >>> X = [["the", "dog", "runs"], ["a", "cat", "sleeps"], ["dogs", "run"]]
    >>> y = [["DET", "NOUN", "VERB"], ["DET", "NOUN", "VERB"], ["NOUN", "VERB"]]
    >>> model = sx.AveragedPerceptron(iterations=5).fit(X, y)
    >>> model.predict([["the", "cat", "runs"]])
    [['DET', 'NOUN', 'VERB']]
    """

    title = "Averaged perceptron"
    look = Look(PINK, LONG_DASH, "diamond")
    note = Note(
        idea="Labels one sequence at a time. After a mistake it moves the weights towards the true labels "
        "and away from its own, and in the end it uses the mean of all the weights that it has held.",
        formula=r"w \leftarrow w + \phi(x_i, y_i) - \phi(x_i, \hat y),"
        r"\quad \hat y = \arg\max_y w \cdot \phi(x_i, y)",
        knob="iterations: the passes over the data. Stopping early is its only guard against overfitting.",
        wins="When time is short: it is the quickest discriminative learner, and seldom far behind.",
    )
    staged = "iterations"

    iterations: int = parameter(
        10,
        "iterations",
        "Passes over the training data. One run gives every smaller number too.",
        positional=True,
        low=1,
        high=10_000,
        log=True,
        role="regulariser",
        grid=(1, 2, 3, 5, 10, 20, 40),
    )

    def _fit_stages(self, inputs: Inputs, labels: Array, values: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
        weighted = in_pieces(self._encode(inputs), labels, self._class_weights(labels), max(self.order, 1))
        triples = self._start_triples(inputs, labels)
        lengths, n_labels = np.diff(weighted.items.offsets), len(self.classes_)
        current, lagged = (zero_weights(len(self.weights_), n_labels) for _ in range(2))
        learning = None if triples is None else _Learning.of(triples)
        scratch = tuple(zero_weights(int(lengths.max()), n_labels) for _ in range(2))
        seed: Any = np.random.SeedSequence(self.random_state).entropy
        visits = 0

        def publish() -> None:
            # mean = current − lagged / visits, where `lagged` sums each update times the visits it missed.
            np.multiply(lagged, np.float32(-1 / visits), out=self.weights_)
            self.weights_ += current
            if triples is not None and learning is not None:
                triples.weights[:] = learning.current.weights + learning.lagged * np.float32(-1 / visits)

        for iteration in range(1, max(values) + 1):
            order = np.random.default_rng([seed, iteration]).permutation(len(lengths))
            mistakes = 0
            for first, last in batches(lengths[order], n_labels, weighted.items.row_size):
                run = order[first:last]
                if learning is not None:  # updates only ever widen the bounds, and tight ones are quicker
                    learning = learning._replace(bounds=Bounds.of(learning.current))
                mistakes += _visit(
                    weighted, run, visits, self._switches, (current, lagged), learning, scratch
                )
                visits += len(run)
            self._end_pass(publish, mistakes=mistakes / len(lengths))
            if iteration in values:
                publish()
                self.iterations = iteration
                yield iteration, self


class _Learning(NamedTuple):
    """The triples during training."""

    current: Triples
    lagged: Array
    bounds: Bounds

    @classmethod
    def of(cls, zeros: Triples) -> "_Learning":
        current, lagged = (zero_weights(*zeros.weights.shape) for _ in range(2))
        return cls(zeros._replace(weights=current), lagged, Bounds.of(zeros))


@compiled(allocates=False)
def _move_triples(learning: _Learning, towards: Array, away: Array, step: float, visits: int) -> None:
    """Add `step` to the triples of one path and take it from another's, if they have a weight."""
    (rows, seen, weights), lagged, bounds = learning
    start = rows.shape[1]
    for t in range(1, len(towards)):
        right = (towards[t - 2] if t > 1 else start, towards[t - 1], towards[t])
        wrong = (away[t - 2] if t > 1 else start, away[t - 1], away[t])
        for (first, second, third), change in ((right, step), (wrong, -step)):
            row = rows[first, second]
            if right != wrong and seen[row, third]:
                weights[row, third] += change
                lagged[row, third] += change * visits
                widen(bounds, first, second, third, weights[row, third])


@compiled
def _visit(
    weighted: Weighted,
    sequences: Array,
    visits: int,
    switches: Switches,
    weights: tuple[Array, Array],
    learning: _Learning | None,
    scratch: tuple[Array, ...],
) -> int:
    """Update on each sequence in turn, and count those labelled wrongly."""
    (items, labels, counts, fixed), (current, lagged), (scores, lattice) = weighted, weights, scratch
    links = current[items.n_features :]
    paths = np.empty(len(scores), np.int32)
    mistakes = 0
    if learning is not None:
        room = scratch_for(links, len(scores))
    for number in range(len(sequences)):
        start, end = items.offsets[sequences[number]], items.offsets[sequences[number] + 1]
        truth, path = labels[start:end], paths[: end - start]
        score_items(items, start, end, current, scores)
        hold_fixed(fixed, labels, start, end, scores)
        if learning is None:
            viterbi(scores, links, lattice, path)
        else:
            while not pair_viterbi(scores, links, learning.current, learning.bounds, room, path):
                room = enlarged(room)
        wrong = False
        for t in range(end - start):
            wrong |= path[t] != truth[t]
        if wrong:
            mistakes += 1
            move_path(items, start, truth, path, counts[start], switches, current)
            move_path(items, start, truth, path, counts[start] * (visits + number), switches, lagged)
            if learning is not None:
                _move_triples(learning, truth, path, counts[start], visits + number)
    return mistakes
