"""The idea of sequence labelling in the smallest model that shows it.

One classifier scores each image. Labelling item by item takes its favourite. Labelling as a whole adds
counts of which label follows which, and takes the best path. So the neighbours are the only difference.
It is plain NumPy, since it is the first thing on screen and must wait for no compiler.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from seqexplore.core.disk.arrays import Array, unflatten
from seqexplore.data.corpus import Corpus
from seqexplore.inference.plain import viterbi

_MOST_TRAINING, _MOST_TEST = 1_000, 500  # sequences
_STEPS = 60
_HANDY_LENGTH = 8


class TinyModel(NamedTuple):
    """A hidden Markov model whose emissions come from logistic regression, by Bayes' rule."""

    weights: Array  # (pixels + 1, labels); the last row is the bias
    log_prior: Array  # (labels,)
    log_start: Array  # (labels,)
    log_next: Array  # (labels, labels): at [i, j], log P(j follows | i)

    @classmethod
    def fit(cls, train: Corpus) -> "TinyModel":
        codes, count = train.labels.codes, len(train.labels.values)
        # Each count starts at one, so that nothing is impossible. The last row stands for the start.
        pairs = np.ones((count + 1, count))
        before = np.roll(codes, 1).astype(int)
        before[train.X.offsets[:-1]] = count
        np.add.at(pairs, (before, codes), 1)
        following = np.log(pairs / pairs.sum(axis=1, keepdims=True))
        seen = np.bincount(codes, minlength=count) + 1
        weights = _logistic_regression(_with_bias(train.X.numbers), np.eye(count)[codes])
        return cls(weights, np.log(seen / seen.sum()), following[-1], following[:-1])

    def item_by_item(self, images: Array) -> Array:
        return (_with_bias(images) @ self.weights).argmax(axis=1)

    def as_a_whole(self, images: Array) -> Array:
        # P(image | label) is in proportion to P(label | image) / P(label).
        return viterbi(_with_bias(images) @ self.weights - self.log_prior, self.log_next, self.log_start).path


@dataclass(frozen=True, eq=False)
class FirstLook:
    """The tiny model, trained on some sequences of images and tested on others."""

    model: TinyModel
    train: Corpus
    test: Corpus
    wrong_alone: Array  # for each test item, whether it is labelled wrongly item by item
    wrong_whole: Array  # and as a whole

    @classmethod
    def of(cls, corpus: Corpus) -> "FirstLook":
        order = np.random.RandomState(0).permutation(len(corpus))
        held = min(len(corpus) // 3, _MOST_TEST)
        test, train = corpus.take(order[:held]), corpus.take(order[held:][:_MOST_TRAINING])
        model = TinyModel.fit(train)
        alone = np.concatenate([model.item_by_item(images) for images in test.X])
        whole = np.concatenate([model.as_a_whole(images) for images in test.X])
        return cls(model, train, test, alone != test.labels.codes, whole != test.labels.codes)

    @cached_property
    def mended(self) -> list[int]:
        """The test sequences that are wrong item by item and right as a whole, the plainest cases first."""
        offsets = self.test.X.offsets
        alone, whole = (unflatten(each.tolist(), offsets) for each in (self.wrong_alone, self.wrong_whole))

        def clutter(number: int) -> tuple[int, bool, int]:
            wrong = alone[number]
            return sum(wrong), bool(wrong[0] or wrong[-1]), abs(len(wrong) - _HANDY_LENGTH)

        return sorted((n for n in range(len(alone)) if any(alone[n]) and not any(whole[n])), key=clutter)

    def overall(self) -> str:
        """The figures to set beside any example."""
        about, alone, whole = self.test.about, self.wrong_alone, self.wrong_whole
        return (
            f"Over all {len(self.test):,} test {about.sequence_noun}s, {alone.mean():.1%} of the "
            f"{about.item_noun}s are wrong item by item and {whole.mean():.1%} as a whole: neighbours mend "
            f"{(alone & ~whole).sum():,} and spoil {(~alone & whole).sum():,}."
        )


def _with_bias(images: Array | None) -> Array:
    assert images is not None
    return np.column_stack([images, np.ones(len(images))])


def _logistic_regression(inputs: Array, targets: Array) -> Array:
    """Approach the least of the log loss plus half the squared weights.

    The loss never curves more than XᵀX / 2 does, so a Newton step with that fixed matrix is safe.
    Nesterov's momentum speeds it up.
    """
    step = np.linalg.inv(inputs.T @ inputs / 2 + np.eye(inputs.shape[1])).astype(np.float32)
    inputs, targets = inputs.astype(np.float32), targets.astype(np.float32)
    weights = ahead = np.zeros((inputs.shape[1], targets.shape[1]), np.float32)
    for done in range(_STEPS):
        scores = inputs @ ahead
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        gradient = inputs.T @ (odds / odds.sum(axis=1, keepdims=True) - targets) + ahead
        weights, last = ahead - step @ gradient, weights
        ahead = weights + done / (done + 3) * (weights - last)
    return weights.astype(float)
