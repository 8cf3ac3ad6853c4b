"""C4.5's choice of a test for one node, by gain ratio.

With f(w) = w log₂ w, a set of weight W whose labels weigh wₖ holds f(W) - Σ f(wₖ) bits. A node's
rows are kept in order of label, so the weight of each pair of value and label is summed one label
at a time, in space for the values alone: a vocabulary of any size costs only what occurs.

A call copies every field of the tuples that it is given, so the busiest functions are inlined.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import int64

from seqexplore.core.disk.arrays import Array, offsets_of
from seqexplore.core.jit.decorator import compiled
from seqexplore.learners.solvers.trees.forest import BY_VALUE
from seqexplore.learners.solvers.trees.rows import SMALL, Levels, TrainingRows, add_and_list, sort_prefix

_WHOLE = np.arange(1024) * np.log2(np.maximum(np.arange(1024), 1))  # f of small whole weights
_INVALID = -1.0


class Node(NamedTuple):
    """The rows of the node in hand, gathered. A run is the rows of one label."""

    rows: Array
    starts: Array
    weights: Array
    run_ends: Array
    run_weights: Array


class Nominal(NamedTuple):
    """Work space for the nominal attributes, which are summed all at once.

    Every value of every attribute has a slot. Both arrays of weights by slot are zero between calls.
    """

    slots: Array  # (windows, attributes) those of each window's values
    owners: Array  # each slot's attribute
    in_run: Array
    in_node: Array
    run_slots: Array  # those that occur
    node_slots: Array
    pairs: Array  # by attribute: Σ f(weight) over values and labels
    branches: Array  # Σ f(weight) over values
    n_heavy: Array  # how many values weigh at least `min_leaf`

    @classmethod
    def sized(cls, sample: TrainingRows, reach: Array, arity: Array) -> "Nominal":
        owners = np.repeat(np.arange(len(arity), dtype=np.uint32), arity)
        slots = np.empty((len(sample.starts), len(arity)), np.uint32)
        _find_slots(sample, reach, offsets_of(arity), slots)
        return cls(
            slots,
            owners,
            *(np.zeros(len(owners)) for _ in range(2)),
            *_empty(len(owners) + 1, np.uint32, np.uint32),
            *_empty(len(arity), float, float, np.int64),
        )


class ValueWeights(NamedTuple):
    """Work space for a number, by value. The weights are zero between calls."""

    in_run: Array
    run_values: Array
    node_values: Array


class Sweep(NamedTuple):
    """Work space for a number: for each value, a linked list of the runs that hold it."""

    heads: Array  # -1 between calls
    links: Array
    runs: Array
    weights: Array
    below: Array  # by run: the weight at or under the cut
    bits: Array  # by run: f(weight below) + f(weight above)


class Binary(NamedTuple):
    """Work space for the numbers that have two levels, such as pixels, which are summed all at once."""

    reach: Array
    in_run: Array  # the weight at the upper level
    in_node: Array
    pairs: Array  # Σ f(weight) over levels and labels


class Chooser(NamedTuple):
    node: Node
    nominal: Nominal
    tally: ValueWeights
    sweep: Sweep
    binary: Binary
    levels: Levels
    in_mean: Array  # (attributes,) whether its gain counts toward the mean gain
    merits: Array  # (attributes, 3): gain, gain ratio and test
    min_leaf: float

    @classmethod
    def sized(
        cls, sample: TrainingRows, arity: Array, levels: Levels, n_labels: int, min_leaf: float
    ) -> "Chooser":
        n_rows, n_values = len(sample.starts), int(levels.sizes.max()) + 2
        many_valued, two_levels = arity >= 0.3 * n_rows, sample.reach[levels.sizes == 2]
        heads = np.full(n_values, -1)
        return cls(
            Node(*_empty(n_rows, np.uint32, np.int64, float), *_empty(n_labels, np.int64, float)),
            Nominal.sized(sample, sample.reach[arity > 0], arity[arity > 0]),
            ValueWeights(np.zeros(n_values), *_empty(n_values, np.uint32, np.int64)),
            Sweep(heads, *_empty(n_rows, np.int64, np.int64, float), *_empty(n_labels, float, float)),
            Binary(two_levels, *_empty(len(two_levels), float, float, float)),
            levels,
            ~many_valued | many_valued.all(),
            np.empty((len(arity), 3)),
            float(min_leaf),
        )


def _empty(size: int, *dtypes: type) -> list[Array]:
    return [np.empty(size, dtype) for dtype in dtypes]


@compiled
def _find_slots(sample: TrainingRows, reach: Array, first: Array, slots: Array) -> None:
    for row in range(len(slots)):
        for attribute in range(len(reach)):
            code = sample.codes[np.uint64(sample.starts[row] + reach[attribute])]
            slots[row, attribute] = first[attribute] + code


@compiled(exact=True)
def _f(weight: float) -> float:
    whole = int64(weight)
    if whole == weight and whole < len(_WHOLE):
        return _WHOLE[np.uint64(whole)]
    return weight * math.log2(weight) if weight > 0 else 0.0


@compiled(exact=True)
def gather(sample: TrainingRows, node: Node, start: int, end: int) -> int:
    """Fill `node` from `rows[start:end]`, and return its number of runs."""
    rows, size = sample.rows[start:end], np.uint64(end - start)
    place, n_runs = np.uint64(0), 0
    while place < size:
        label, run_weight = sample.labels[rows[place]], 0.0
        while place < size and sample.labels[rows[place]] == label:
            row, weight = rows[place], sample.weights[rows[place]]
            node.rows[place], node.starts[place], node.weights[place] = row, sample.starts[row], weight
            run_weight += weight
            place += np.uint64(1)
        node.run_ends[n_runs], node.run_weights[n_runs] = place, run_weight
        n_runs += 1
    return n_runs


@compiled(exact=True, inline=True)
def _tally_slots(node: Node, nominal: Nominal, begin: int, end: int) -> int:
    """Sum the weights of a run by slot, and return how many slots occur."""
    slots, in_run, listed, count = nominal.slots, nominal.in_run, nominal.run_slots, np.uint64(0)
    # After a long run, looking through all the slots is quicker than listing them as they are met.
    is_long = 4 * (end - begin) * slots.shape[1] > len(in_run)
    for place in range(np.uint64(begin), np.uint64(end)):
        row, weight = node.rows[place], node.weights[place]
        for attribute in range(slots.shape[1]):
            if is_long:
                in_run[slots[row, attribute]] += weight
            else:
                count = add_and_list(in_run, listed, count, slots[row, attribute], weight)
    for slot in range(len(in_run) if is_long else 0):
        listed[count] = slot
        count += np.uint64(in_run[slot] > 0)
    return int64(count)


@compiled(exact=True, inline=True)
def _tally_nominal(node: Node, nominal: Nominal, n_runs: int, min_leaf: float) -> None:
    """Fill `pairs`, `branches` and `n_heavy`.

    Most runs have only a few rows, and a processor loses time at the end of every short loop. So the inner
    loops go over all the attributes.
    """
    slots, owners, in_run, in_node, run_slots, node_slots, pairs, branches, n_heavy = nominal
    for attribute in range(len(pairs)):
        pairs[attribute], branches[attribute], n_heavy[attribute] = 0.0, 0.0, 0
    n_in_node, end = np.uint64(0), int64(0)
    for run in range(n_runs if len(pairs) else 0):
        begin, end = end, node.run_ends[run]
        if end - begin == 1:  # a lone row needs no summing
            row, weight, bits = node.rows[begin], node.weights[begin], _f(node.weights[begin])
            for attribute in range(len(pairs)):
                pairs[attribute] += bits
                n_in_node = add_and_list(in_node, node_slots, n_in_node, slots[row, attribute], weight)
            continue
        for place in range(_tally_slots(node, nominal, begin, end)):
            slot = run_slots[place]
            weight, in_run[slot] = in_run[slot], 0.0
            pairs[owners[slot]] += _f(weight)
            n_in_node = add_and_list(in_node, node_slots, n_in_node, slot, weight)
    for place in range(n_in_node):
        slot = node_slots[place]
        weight, in_node[slot] = in_node[slot], 0.0
        branches[owners[slot]] += _f(weight)
        n_heavy[owners[slot]] += weight > min_leaf - SMALL


@compiled(exact=True)
def _by_value(nominal: Nominal, place: int) -> tuple[float, float]:
    """For a branch per value: the bits left, and Σ f(branch weight).

    The first is _INVALID unless two branches hold at least `min_leaf`.
    """
    branches = nominal.branches[place]
    return (max(branches - nominal.pairs[place], 0.0) if nominal.n_heavy[place] >= 2 else _INVALID), branches


@compiled(exact=True)
def _tally_run(codes: Array, reach: int, node: Node, tally: ValueWeights, run: int) -> int:
    """Sum one label's weight by value, and return how many values occur."""
    count = np.uint64(0)
    for place in range(np.uint64(node.run_ends[run - 1] if run else 0), np.uint64(node.run_ends[run])):
        value = codes[np.uint64(node.starts[place] + reach)]
        count = add_and_list(tally.in_run, tally.run_values, count, value, node.weights[place])
    return int64(count)


@compiled(exact=True)
def _list_values(codes: Array, reach: int, node: Node, tally: ValueWeights, sweep: Sweep, n_runs: int) -> int:
    """Fill the linked lists and the sorted `node_values`, and return how many values occur."""
    n_pairs, n_values = 0, 0
    for run in range(n_runs):
        for place in range(_tally_run(codes, reach, node, tally, run)):
            value = tally.run_values[place]
            tally.node_values[n_values] = value
            n_values += sweep.heads[value] < 0
            sweep.links[n_pairs], sweep.heads[value] = sweep.heads[value], n_pairs
            sweep.runs[n_pairs], sweep.weights[n_pairs] = run, tally.in_run[value]
            tally.in_run[value] = 0.0
            n_pairs += 1
    sort_prefix(tally.node_values, n_values)
    return n_values


@compiled(exact=True)
def _best_cut(
    node: Node, values: Array, n_values: int, sweep: Sweep, n_runs: int, total: float, least: float
) -> tuple[float, float, int]:
    """For the best cut of a number: the bits left, Σ f(branch weight), and the last value's place under it.

    As in C4.5, log₂ of the number of possible cuts is added to the bits, as the cost of choosing one.
    """
    pairs, below, n_cuts = 0.0, 0.0, 0
    for run in range(n_runs):
        sweep.below[run], sweep.bits[run] = 0.0, _f(node.run_weights[run])
        pairs += sweep.bits[run]
    best, best_branches, best_place = math.inf, 0.0, 0
    for place in range(n_values):
        pair, sweep.heads[values[place]] = sweep.heads[values[place]], -1
        if place == n_values - 1:
            break
        while pair >= 0:
            run = sweep.runs[pair]
            below += sweep.weights[pair]
            sweep.below[run] += sweep.weights[pair]
            bits = _f(sweep.below[run]) + _f(node.run_weights[run] - sweep.below[run])
            pairs += bits - sweep.bits[run]
            sweep.bits[run], pair = bits, sweep.links[pair]
        if min(below, total - below) > least - SMALL:
            n_cuts += 1
            branches = _f(below) + _f(total - below)
            if branches - pairs < best - SMALL * total:
                best, best_branches, best_place = branches - pairs, branches, place
    return (max(best, 0.0) + math.log2(n_cuts) if n_cuts else _INVALID), best_branches, best_place


@compiled(exact=True)
def _tally_binary(codes: Array, node: Node, binary: Binary, n_runs: int) -> None:
    reach, in_run, in_node, pairs = binary
    for slot in range(len(reach)):
        in_run[slot] = in_node[slot] = pairs[slot] = 0.0
    for run in range(n_runs):
        for place in range(node.run_ends[run - 1] if run else 0, node.run_ends[run]):
            start, weight = node.starts[place], node.weights[place]
            for slot in range(len(reach)):
                in_run[slot] += weight * codes[np.uint64(start + reach[slot])]
        whole, unsplit = node.run_weights[run], _f(node.run_weights[run])
        for slot in range(len(reach)):
            upper, in_run[slot] = in_run[slot], 0.0
            in_node[slot] += upper
            pairs[slot] += _f(upper) + _f(whole - upper) if 0 < upper < whole else unsplit


@compiled(exact=True)
def _only_cut(binary: Binary, slot: int, total: float, least: float) -> tuple[float, float]:
    upper = binary.in_node[slot]
    if min(upper, total - upper) <= least - SMALL:
        return _INVALID, 0.0
    branches = _f(upper) + _f(total - upper)
    return max(branches - binary.pairs[slot], 0.0), branches


@compiled(exact=True)
def _threshold(levels: Array, first: int, low: int, high: int) -> int:
    """The rank of the greatest training value that is at most midway between two ranks."""
    middle = levels[first + low] / 2 + levels[first + high] / 2
    while high - low > 1:
        half = (low + high) // 2
        if levels[first + half] <= middle:
            low = half
        else:
            high = half
    return low


@compiled(exact=True)
def _best_ratio(merits: Array, in_mean: Array) -> int:
    """Among valid tests of at least average gain, the attribute with the best gain ratio, or -1."""
    gains, count = 0.0, 0
    for attribute in range(len(merits)):
        if merits[attribute, 0] != _INVALID and in_mean[attribute]:
            gains += merits[attribute, 0]
            count += 1
    best, best_ratio = -1, 0.0
    for attribute in range(len(merits) if count else 0):
        if merits[attribute, 0] >= gains / count - 1e-3 and merits[attribute, 1] > best_ratio + SMALL:
            best, best_ratio = attribute, merits[attribute, 1]
    return best


@compiled(exact=True, inline=True)
def choose(codes: Array, reach: Array, chooser: Chooser, n_runs: int, total: float) -> int:
    """The attribute to test at the gathered node, or -1. Its test is `merits[attribute, 2]`."""
    node, nominal, tally, sweep, binary, levels, in_mean, merits, min_leaf = chooser
    whole = before = _f(total)
    for run in range(n_runs):
        before -= _f(node.run_weights[run])
    least = max(min_leaf, min(25.0, 0.1 * total / len(node.run_weights)))
    if len(binary.reach):
        _tally_binary(codes, node, binary, n_runs)
    _tally_nominal(node, nominal, n_runs, min_leaf)
    n_nominal, slot, values = 0, 0, tally.node_values
    for attribute in range(len(reach)):
        n_levels, test = levels.sizes[attribute], 0
        if n_levels == 0:
            after, branches = _by_value(nominal, int64(n_nominal))
            test, n_nominal = BY_VALUE, n_nominal + 1
        elif n_levels == 2:
            after, branches = _only_cut(binary, int64(slot), total, least)
            slot += 1
        else:
            n_values = _list_values(codes, reach[attribute], node, tally, sweep, n_runs)
            after, branches, place = _best_cut(node, values, n_values, sweep, n_runs, total, least)
            if after != _INVALID and after < before:
                test = _threshold(levels.values, levels.first[attribute], values[place], values[place + 1])
        gained = before - after if before - after > SMALL else 0.0
        valid = after != _INVALID and (n_levels == 0 or gained >= SMALL * total)
        merits[attribute, 0] = gained / total if valid else _INVALID
        merits[attribute, 1] = gained / (whole - branches) if whole - branches > SMALL else 0.0
        merits[attribute, 2] = test
    return _best_ratio(merits, in_mean)
