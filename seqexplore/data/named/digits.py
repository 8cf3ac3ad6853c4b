"""scikit-learn's handwritten digits, strung into dates."""

from dataclasses import replace
from datetime import date, timedelta
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from seqexplore.core.disk.arrays import Array, offsets_of
from seqexplore.data.column import Column
from seqexplore.data.corpus import About, Corpus
from seqexplore.data.inputs import Inputs
from seqexplore.data.named.dataset import Dataset

_FIRST_DAY, _N_DAYS = date(1930, 1, 1), 25_567  # to the end of 1999
_DARKEST = 16
_SIDE, _BLOT = 8, 3  # of an image and of a blot, in pixels

_ABOUT = About(
    "Handwritten dates (digits)",
    "Each item is a real 8 by 8 image of a handwritten digit. The order is synthetic: the images are strung "
    "into dates from 1930 to 1999 (DDMMYYYY), so that a digit's neighbours say something about it. "
    "The least typical images are used, and none twice.",
    credit="Images by Ethem Alpaydin and Cenk Kaynak (UCI Machine Learning Repository), as scikit-learn "
    "ships them.",
    terms="The images come with scikit-learn, and need no download.",
    sequence_noun="date",
    item_noun="digit",
    image_shape=(_SIDE, _SIDE),
)
_BLOTTED = replace(
    _ABOUT,
    title="Blotted dates (digits)",
    description=f"{_ABOUT.description} A synthetic blot of {_BLOT} by {_BLOT} pixels covers a random part of "
    "each image, so that every learner makes mistakes, and not the same ones.",
)


def build() -> Corpus:
    images, digits = _shipped()
    random = np.random.RandomState(0)  # its stream is frozen across numpy's versions
    dates = _dates(np.bincount(digits), random)
    written = np.array([int(digit) for digit in "".join(dates)])
    chosen = np.empty_like(written)
    for digit in range(10):
        # Typical images are so easy to read that every learner would tie at no mistakes.
        own = np.flatnonzero(digits == digit)
        oddness = ((images[own] - images[own].mean(axis=0)) ** 2).sum(axis=1)
        oddest = own[np.argsort(-oddness, kind="stable")[: np.sum(written == digit)]]
        chosen[written == digit] = random.permutation(oddest)
    inputs = Inputs(offsets_of(map(len, dates)), numbers=images[chosen] / _DARKEST)
    return Corpus(inputs, Column.of("label", "".join(dates)), _ABOUT)


def build_blotted() -> Corpus:
    clean = build()
    images = np.array(clean.X.numbers).reshape(-1, _SIDE, _SIDE)
    corners = np.random.RandomState(0).randint(_SIDE - _BLOT + 1, size=(len(images), 2))
    for image, (top, left) in zip(images, corners, strict=True):
        image[top : top + _BLOT, left : left + _BLOT] = 1
    return Corpus(Inputs(clean.X.offsets, numbers=images.reshape(len(images), -1)), clean.labels, _BLOTTED)


def _shipped() -> tuple[Array, Array]:
    """The images and their digits. Reading scikit-learn's file takes far less time than importing it."""
    package = find_spec("sklearn")
    file = Path((package and package.origin) or "").parent / "datasets" / "data" / "digits.csv.gz"
    if not file.is_file():
        from sklearn.datasets import load_digits

        return load_digits(return_X_y=True)
    table = np.loadtxt(file, delimiter=",")
    return table[:, :-1], table[:, -1].astype(int)


def _dates(supply: Array, random: np.random.RandomState) -> list[str]:
    """Distinct random dates, for as long as there are images left to write one."""
    calendar = [f"{_FIRST_DAY + timedelta(day):%d%m%Y}" for day in range(_N_DAYS)]
    # Ones run out first, then zeros and nines, so dates that need few of them are favoured.
    scarce = np.array([sum(map(text.count, "0119")) for text in calendar])
    left = supply.tolist()
    dates = []
    for day in np.argsort(4 * scarce - random.gumbel(size=_N_DAYS)).tolist():
        text = calendar[day]
        if all(text.count(digit) <= left[int(digit)] for digit in text):
            dates.append(text)
            for digit in text:
                left[int(digit)] -= 1
    return [dates[number] for number in random.permutation(len(dates))]


DATASET: Dataset = Dataset(
    _ABOUT, build, train_sizes=(15, 30, 50, 75, 100), validation_size=0.25, test_size=55
)
BLOTTED: Dataset = replace(DATASET, about=_BLOTTED, build=build_blotted)
