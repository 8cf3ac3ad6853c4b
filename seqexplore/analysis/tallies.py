"""The compiled counting behind the bias-variance decomposition."""

import numpy as np

from seqexplore.core.disk.arrays import Array
from seqexplore.core.jit.decorator import compiled


@compiled
def count_votes(answers: Array, right: Array, weights: Array, n_answers: int) -> tuple[Array, Array, Array]:
    """Find each unit's main answer under every weighting of the replicates, ties to the lowest.

    `answers` is (units, replicates) and `weights` (replicates, weightings). Under the first weighting,
    gives for each unit (whether it is biased, votes for the main answer, votes for the right one) and
    whether the main answer was a tie. Under the others, gives the totals (4, weightings - 1) of
    bias, unbiased variance, biased variance and lucky variance.
    """
    n_units, n_replicates = answers.shape
    n_weightings = weights.shape[1]
    per_unit = np.zeros((n_units, 3), np.int64)
    tied = np.zeros(n_units, np.bool_)
    totals = np.zeros((4, n_weightings - 1), np.int64)
    votes = np.zeros((n_answers, n_weightings), np.int32)
    given = np.zeros(n_answers, np.int32)
    for unit in range(n_units):
        n_given = 0
        for replicate in range(n_replicates):
            answer = answers[unit, replicate]
            if votes[answer, 0] == 0:
                given[n_given] = answer
                n_given += 1
            for weighting in range(n_weightings):
                votes[answer, weighting] += weights[replicate, weighting]
        for weighting in range(n_weightings):
            main, most, right_votes, tie = -1, 0, 0, False
            for place in range(n_given):
                answer = given[place]
                count = votes[answer, weighting]
                votes[answer, weighting] = 0
                if answer == right[unit]:
                    right_votes = count
                if count > most:
                    main, most, tie = answer, count, False
                elif count == most:
                    main, tie = min(main, answer), True
            if weighting == 0:
                per_unit[unit, 0] = main != right[unit]
                per_unit[unit, 1] = most
                per_unit[unit, 2] = right_votes
                tied[unit] = tie
            elif main == right[unit]:
                totals[1, weighting - 1] += n_replicates - most
            else:
                totals[0, weighting - 1] += n_replicates
                totals[2, weighting - 1] += n_replicates - most
                totals[3, weighting - 1] += right_votes
    return per_unit, tied, totals


@compiled
def number_sequences(predictions: Array, labels: Array, offsets: Array) -> tuple[Array, Array]:
    """Treat each whole label sequence as one answer, numbered in dictionary order.

    Gives (sequences, replicates) answers, and each sequence's right answer: -1 if no replicate gave it.
    """
    n_replicates, n_sequences = len(predictions), len(offsets) - 1
    answers = np.zeros((n_sequences, n_replicates), np.int32)
    right = np.zeros(n_sequences, np.int32)
    order = np.zeros(n_replicates, np.int64)
    for sequence in range(n_sequences):
        start, end = offsets[sequence], offsets[sequence + 1]
        for replicate in range(n_replicates):  # binary insertion sort
            low, high = 0, replicate
            while low < high:
                middle = (low + high) // 2
                if _compare(predictions[replicate], predictions[order[middle]], start, end) < 0:
                    high = middle
                else:
                    low = middle + 1
            for place in range(replicate, low, -1):
                order[place] = order[place - 1]
            order[low] = replicate
        number, right[sequence] = -1, -1
        for place in range(n_replicates):
            current = predictions[order[place]]
            if place == 0 or _compare(current, predictions[order[place - 1]], start, end) != 0:
                number += 1
                if _compare(current, labels, start, end) == 0:
                    right[sequence] = number
            answers[sequence, order[place]] = number
    return answers, right


@compiled
def _compare(first: Array, second: Array, start: int, end: int) -> int:
    for item in range(start, end):
        if first[item] != second[item]:
            return first[item] - second[item]
    return 0
