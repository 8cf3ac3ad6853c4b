"""The data that both sides of a race are given."""

from functools import cache
from typing import NamedTuple

import numpy as np

import seqexplore as sx

POS, WNUT, OCR = "2,000 POS sentences", "`wnut`", "OCR fold 0"
_SOURCES = {POS: ("pos", 2000), WNUT: ("wnut", None), OCR: ("ocr", None)}


class Workload(NamedTuple):
    """Plain lists, as a user would have them."""

    X: list
    y: list
    held_out_X: list
    held_out_y: list

    def error(self, predicted):
        """The share of the held-out items that are wrong."""
        return float(np.mean(np.hstack(predicted) != np.hstack(self.held_out_y)))


def sample(name, size=None):
    """Training and held-out sequences: OCR's folds 0 and 1, or else a seeded draw of `size`."""
    corpus = sx.load(name)
    if corpus.folds is not None:
        return [corpus.take(np.flatnonzero(corpus.folds == fold)) for fold in (0, 1)]
    pool = np.random.default_rng(0).permutation(corpus.parts.get("train", len(corpus)))
    return corpus.take(pool[:size]), corpus.take(corpus.parts.get("test", pool[::-1][:size]))


def word_features(words, place):
    """The kind of dict that people write for CRFsuite: a word, its endings, its case and its neighbours."""
    word = words[place]
    features = {
        "bias": 1.0,
        "lower": word.lower(),
        "last3": word[-3:],
        "last2": word[-2:],
        "upper": word.isupper(),
        "title": word.istitle(),
        "digits": word.isdigit(),
    }
    if place > 0:
        before = words[place - 1]
        features |= {"-1:lower": before.lower(), "-1:title": before.istitle(), "-1:upper": before.isupper()}
    else:
        features["first"] = True
    if place < len(words) - 1:
        after = words[place + 1]
        features |= {"+1:lower": after.lower(), "+1:title": after.istitle(), "+1:upper": after.isupper()}
    else:
        features["last"] = True
    return features


def _dicts_of(corpus):
    if corpus.X.kind == "numbers":
        names = [f"pixel {number}" for number in range(corpus.X.numbers.shape[1])]
        return [
            [{"bias": 1.0} | {names[pixel]: 1.0 for pixel in np.flatnonzero(image)} for image in word]
            for word in corpus.X
        ]
    return [[word_features(words, place) for place in range(len(words))] for words in corpus.tokens]


@cache
def as_dicts(title):
    train, held_out = sample(*_SOURCES[title])
    return Workload(_dicts_of(train), train.y, _dicts_of(held_out), held_out.y)


def as_arrays(title):
    train, held_out = sample(*_SOURCES[title])
    return Workload(list(train.X), train.y, list(held_out.X), held_out.y)
