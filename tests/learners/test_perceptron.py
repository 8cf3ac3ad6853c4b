from itertools import product

import numpy as np

from seqexplore.learners.linear.perceptron import AveragedPerceptron

RANDOM = np.random.default_rng(0)
X = [RANDOM.normal(size=(length, 2)) for length in (3, 1, 4, 2, 4, 3)]
Y = [[0, 1, 2], [1], [2, 2, 0, 1], [0, 1], [1, 2, 0, 0], [2, 0, 1]]


def phi(x, path):
    counts = np.zeros((8, 3))
    counts[:3] = np.c_[x, np.ones(len(x))].T @ np.eye(3)[list(path)]
    np.add.at(counts[3:], ([3, *path[:-1], 4], [*path, path[-1]]), 1)
    return counts


def test_the_weights_are_the_mean_of_stored_snapshots():
    weights, snapshots = np.zeros((8, 3)), []
    for iteration in range(1, 5):
        for number in np.random.default_rng([7, iteration]).permutation(len(X)):
            paths = [path[::-1] for path in product(range(3), repeat=len(X[number]))]
            guess = paths[np.argmax([np.sum(weights * phi(X[number], path)).round(9) for path in paths])]
            weights = weights + phi(X[number], Y[number]) - phi(X[number], guess)
            snapshots.append(weights)
    model = AveragedPerceptron(iterations=4, random_state=7).fit(X, Y)
    np.testing.assert_allclose(model.weights_[:, :3], np.mean(snapshots, axis=0), atol=1e-5)


def test_one_run_yields_every_iteration_count():
    seen = []
    for iterations, staged in AveragedPerceptron().fit_stages(X, Y, [5, 1, 3]):
        alone = AveragedPerceptron(iterations).fit(X, Y)
        np.testing.assert_array_equal(staged.weights_, alone.weights_)
        assert staged.history_ == alone.history_
        seen.append(iterations)
    assert seen == [1, 3, 5]


def test_the_seed_decides_the_shuffles():
    first, second = (AveragedPerceptron(random_state=seed).fit(X, Y).weights_ for seed in (1, 2))
    assert not np.array_equal(first, second)
