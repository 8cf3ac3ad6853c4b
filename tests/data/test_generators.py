from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pytest

from seqexplore.data.datasets import DATASETS, load

FOUR_CASES = DATASETS["four-cases"]


def joint(label_dependence, input_dependence, noise, labels, length):
    """The chance of every pair of symbols and labels, straight from the rules."""
    paths = {("", ""): 1.0}
    names = "ABC"[:labels]
    for _ in range(length):
        longer = defaultdict(float)
        for ((x, y), chance), label in product(paths.items(), names):
            if not y:
                chance /= labels
            elif x[-1].isdigit():
                chance *= label == names[int(x[-1]) - 1]
            else:
                chance *= label_dependence * (label == y[-1]) + (1 - label_dependence) / labels
            longer[x + "?", y + label] += chance * (1 - input_dependence) * noise
            longer[x + label.lower(), y + label] += chance * (1 - input_dependence) * (1 - noise)
            for digit, named in enumerate(names, 1):
                shown = noise / labels + (1 - noise) * (named == label)
                longer[x + str(digit), y + label] += chance * input_dependence * shown
        paths = {pair: chance for pair, chance in longer.items() if chance}
    return paths


@pytest.mark.parametrize(
    ("b", "d", "noise"), [*product([0, 0.7, 1], [0, 0.3, 1], [0.6]), (0.5, 0.2, 0), (0.9, 0.4, 1)]
)
@pytest.mark.parametrize(("labels", "length"), [(2, 1), (3, 3), (2, 5)])
def test_the_best_error_is_that_of_enumeration(b, d, noise, labels, length):
    posterior = defaultdict(Counter)
    for (x, y), chance in joint(b, d, noise, labels, length).items():
        for position, label in enumerate(y):
            posterior[x, position][label] += chance
    right = sum(max(chances.values()) for chances in posterior.values()) / length
    assert FOUR_CASES.best_error(b, d, noise, labels, length) == pytest.approx(1 - right, abs=1e-12)


def test_the_generator_follows_the_enumerated_rules():
    rules = {"label_dependence": 0.7, "input_dependence": 0.3, "noise": 0.6, "labels": 2, "length": 3}
    corpus = load("four-cases", sequences=20_000, **rules)
    seen = Counter(zip(map("".join, corpus.tokens), map("".join, corpus.y), strict=True))
    expected = {pair: chance * len(corpus) for pair, chance in joint(**rules).items()}
    assert set(seen) <= set(expected)
    chi_squared = sum((seen[pair] - count) ** 2 / count for pair, count in expected.items())
    assert chi_squared < len(expected) + 4 * np.sqrt(2 * len(expected))


def test_dependence_lowers_the_best_error():
    best = {case: FOUR_CASES.best_error(**FOUR_CASES.checked(it)) for case, it in FOUR_CASES.presets.items()}
    assert best["00"] == pytest.approx(0.6 * 3 / 4)
    assert best["10"] < best["00"] and best["11"] < best["01"] < best["00"]


@pytest.mark.parametrize("options", [{}, {"rare_share": 0.1, "noise": 0.3}])
def test_the_best_error_on_label_bias_is_that_of_a_lookup_table(options):
    corpus = load("label-bias", sequences=20_000, **options)
    meanings = defaultdict(Counter)
    for letters, labels in zip(corpus.tokens, corpus.y, strict=True):
        meanings["".join(letters)][labels[0]] += 1
    error = 1 - sum(max(counts.values()) for counts in meanings.values()) / len(corpus)
    dataset = DATASETS["label-bias"]
    assert dataset.best_error(**dataset.checked(options)) == pytest.approx(error, abs=0.007)
