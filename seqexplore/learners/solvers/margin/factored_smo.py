"""M3N by sequential minimal optimisation of the factored dual (Taskar, Guestrin and Koller, 2003).

A step moves mass δ from y⁻, which minimises v among the paths whose edges all hold mass, to y⁺,
which maximises v:

    δ = min(the least marginal along y⁻, (v(y⁺) − v(y⁻)) / (C‖φ(y⁺) − φ(y⁻)‖²))

Wherever the two paths meet, what comes before is independent of what follows. So each stretch on
which they differ takes its own δ, and one edge with little mass does not hold back a long sequence.
"""

from typing import NamedTuple

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled
from seqexplore.features.items import Items
from seqexplore.inference.viterbi import viterbi
from seqexplore.learners.solvers.margin.marginals import Marginals, add_mass, find_edge, wrong_mass
from seqexplore.learners.solvers.margin.problem import SETTLED, Problem, chain_hinge_loss, score_with_loss
from seqexplore.learners.solvers.weights import batches, move_path, zero_weights


class _Paths(NamedTuple):
    """One sequence's y⁺ and y⁻, and the scratch space that finds them."""

    best: Array
    worst: Array
    scores: Array
    lattice: Array
    lowest: Array  # (2, K + 1): the masked Viterbi's last two columns
    through: Array  # (length, K): its back pointers


class _Tally(NamedTuple):
    """Work space for adding up ‖φ(y⁺) − φ(y⁻)‖².

    Each use of a label by one of the two paths is a mention: number 2t is y⁺'s at t, and 2t + 1 is y⁻'s.
    """

    norms: Array  # ‖x‖² of every item
    links: Array  # (K + 1, K), zero between uses
    row: Array  # (features,), zero between uses
    latest: Array  # (K,): each label's last mention, −1 between uses
    earlier: Array  # for each mention, the one before it of the same label


class _Stretch(NamedTuple):
    """Positions `first:last` of the sequence that starts at item `start`."""

    start: int
    length: int
    first: int
    last: int


class FactoredSolver:
    sweeps_per_pass = 4

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        items, n_labels = problem.items, problem.n_labels
        self._lengths = np.diff(items.offsets)
        self.weights = zero_weights(items.n_features + n_labels + 2, n_labels)
        self.marginals = Marginals.of_truth(items.offsets, problem.labels, n_labels)
        self._unsettled = np.ones(len(self._lengths), np.bool_)
        longest = int(self._lengths.max())
        best, worst = np.zeros((2, longest), np.int32)
        scores, lattice = (zero_weights(longest, n_labels) for _ in range(2))
        through = np.zeros((longest, n_labels), np.int32)
        self._paths = _Paths(best, worst, scores, lattice, np.empty((2, n_labels + 1)), through)
        self._tally = _Tally(
            items.squared_norms(),
            np.zeros((n_labels + 1, n_labels)),
            np.zeros(items.n_features),
            np.full(n_labels, -1, np.int64),
            np.empty(2 * longest, np.int64),
        )

    def sweep(self, rng: np.random.Generator, starts_pass: bool) -> None:
        if starts_pass:
            self.marginals = self.marginals.with_room(self.sweeps_per_pass)
            self._unsettled[:] = True
        self.visit(rng.permutation(np.flatnonzero(self._unsettled)))

    def visit(self, order: Array) -> None:
        """One step on each of these sequences in turn. A step needs room for one more edge at each item."""
        problem, scratch = self.problem, (self._paths, self._tally)
        for first, last in batches(self._lengths[order], problem.n_labels, 3 * problem.items.row_size):
            _visit(problem, order[first:last], self.marginals, self._unsettled, self.weights, scratch)

    def expected_loss(self) -> float:
        return wrong_mass(self.marginals, self.problem.labels, self.problem.counts)

    def hinge_loss(self) -> float:
        return chain_hinge_loss(self.problem, self.weights)


@compiled(allocates=False)
def _visit(
    problem: Problem,
    order: Array,
    mu: Marginals,
    unsettled: Array,
    weights: Array,
    scratch: tuple[_Paths, _Tally],
) -> None:
    (paths, tally), links = scratch, weights[problem.items.n_features :]
    for sequence in order:
        start, end = problem.items.offsets[sequence], problem.items.offsets[sequence + 1]
        best, worst = paths.best[: end - start], paths.worst[: end - start]
        score_with_loss(problem, start, end, weights, paths.scores)
        viterbi(paths.scores, links, paths.lattice, best)
        _masked_viterbi(mu, start, links, paths, worst)
        t, moved = 0, False
        while t < end - start:
            first = t
            while t < end - start and best[t] != worst[t]:
                t += 1
            if t > first:
                if moved:
                    score_with_loss(problem, start + first, start + t, weights, paths.scores[first:])
                moved |= _step(problem, _Stretch(start, end - start, first, t), mu, weights, paths, tally)
            t += 1
        unsettled[sequence] = moved


@compiled
def _masked_viterbi(mu: Marginals, start: int, links: Array, paths: _Paths, worst: Array) -> None:
    """Write y⁻: the lowest-scoring path over the edges that hold mass."""
    n_labels, length, lowest = len(links) - 2, len(worst), paths.lowest
    lowest[1, n_labels] = 0
    for t in range(length):
        now, before = t & 1, 1 - (t & 1)
        for label in range(n_labels):
            lowest[now, label] = np.inf
        for edge in range(np.uint64(mu.starts[start + t]), np.uint64(mu.ends[start + t])):
            source, target = np.uint64(mu.sources[edge]), np.uint64(mu.targets[edge])
            score = lowest[before, source] + links[source, target] + paths.scores[t, target]
            if score < lowest[now, target]:
                lowest[now, target], paths.through[t, target] = score, source
    label, least = 0, np.inf
    for other in range(n_labels):
        if lowest[(length - 1) & 1, other] + links[n_labels + 1, other] < least:
            label, least = other, lowest[(length - 1) & 1, other] + links[n_labels + 1, other]
    for t in range(length - 1, -1, -1):
        worst[t] = label
        label = paths.through[t, label]


@compiled
def _step(
    problem: Problem, stretch: _Stretch, mu: Marginals, weights: Array, paths: _Paths, tally: _Tally
) -> bool:
    """Move mass from y⁻ to y⁺ on a stretch where they differ, if that raises the dual."""
    start, length, first, last = stretch
    best, worst, links = paths.best, paths.worst, weights[problem.items.n_features :]
    stop = min(last + 1, length)  # the edge that leaves the stretch changes too
    entry = best[first - 1] if first else problem.n_labels
    slope, cap, up, down = 0.0, 1.0, entry, entry
    for t in range(first, stop):
        cap = min(cap, mu.masses[find_edge(mu, start + t, down, worst[t])])
        slope += np.float64(paths.scores[t, best[t]]) - paths.scores[t, worst[t]]
        slope += np.float64(links[up, best[t]]) - links[down, worst[t]]
        up, down = best[t], worst[t]
    slope += np.float64(links[len(links) - 1, up]) - links[len(links) - 1, down]
    if not slope > SETTLED:
        return False

    distance = _link_distance(problem, stretch, paths, tally.links)
    C = problem.C * problem.counts[start]
    curvature = C * (distance + _item_distance(problem.items, stretch, paths, tally))
    delta = cap if slope >= cap * curvature else slope / curvature
    up = down = entry
    for t in range(first, stop):
        add_mass(mu, start + t, down, worst[t], -delta)
        add_mass(mu, start + t, up, best[t], delta)
        up, down = best[t], worst[t]
    first, step = max(first - 1, 0), C * delta
    towards, away = worst[first:stop], best[first:stop]
    move_path(problem.items, start + first, towards, away, step, problem.switches, weights)
    return True


@compiled
def _link_distance(problem: Problem, stretch: _Stretch, paths: _Paths, counts: Array) -> float:
    """The links' part of ‖φ(y⁺) − φ(y⁻)‖²."""
    best, worst, distance = paths.best, paths.worst, 0.0
    if problem.switches.boundaries:
        distance += 2.0 * (stretch.first == 0) + 2.0 * (stretch.last == stretch.length)
    if problem.switches.transitions:
        positions = range(max(stretch.first, 1), min(stretch.last + 1, stretch.length))
        for t in positions:
            distance += 2 * (counts[best[t - 1], best[t]] - counts[worst[t - 1], worst[t]] + 1)
            counts[best[t - 1], best[t]] += 1
            counts[worst[t - 1], worst[t]] -= 1
        for t in positions:
            counts[best[t - 1], best[t]] = counts[worst[t - 1], worst[t]] = 0
    return distance


@compiled
def _item_distance(items: Items, stretch: _Stretch, paths: _Paths, tally: _Tally) -> float:
    """The item features' part, label by label. Most labels are mentioned once, and add ‖x‖²."""
    mentions, distance = range(2 * stretch.first, 2 * stretch.last), 0.0
    for mention in mentions:
        label = paths.worst[mention >> 1] if mention & 1 else paths.best[mention >> 1]
        tally.earlier[mention], tally.latest[label] = tally.latest[label], mention
    for mention in mentions:
        label = paths.worst[mention >> 1] if mention & 1 else paths.best[mention >> 1]
        if tally.latest[label] == mention:
            tally.latest[label] = -1
            if tally.earlier[mention] < 0:
                distance += tally.norms[stretch.start + (mention >> 1)]
            else:
                distance += _label_distance(items, stretch.start, mention, tally)
    return distance


@compiled(exact=True)
def _label_distance(items: Items, start: int, latest: int, tally: _Tally) -> float:
    """‖Σ ±x‖² over one label's mentions."""
    row, mention, distance = tally.row, latest, 0.0
    while mention >= 0:
        item, sign = start + (mention >> 1), 1.0 - 2 * (mention & 1)
        for feature in range(items.dense.shape[1]):
            row[feature] += sign * items.dense[item, feature]
        for entry in range(np.uint64(items.indptr[item]), np.uint64(items.indptr[item + 1])):
            row[np.uint64(items.indices[entry])] += sign * items.values[entry]
        mention = tally.earlier[mention]
    for feature in range(items.dense.shape[1]):
        distance += row[feature] * row[feature]
        row[feature] = 0
    mention = latest
    while mention >= 0:
        item = start + (mention >> 1)
        for entry in range(np.uint64(items.indptr[item]), np.uint64(items.indptr[item + 1])):
            place = np.uint64(items.indices[entry])
            distance += row[place] * row[place]
            row[place] = 0
        mention = tally.earlier[mention]
    return distance
