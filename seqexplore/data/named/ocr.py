"""Kassel and Taskar's handwritten words."""

import numpy as np

from seqexplore.data.column import Column
from seqexplore.data.corpus import About, Corpus
from seqexplore.data.download import GITHUB, RemoteFile
from seqexplore.data.inputs import Inputs
from seqexplore.data.named.dataset import Dataset

_PIXELS = 128

_ABOUT = About(
    "Handwritten words (OCR)",
    "Each item is a 16 by 8 image of a handwritten letter, and its label is that letter. Each word lacks its "
    "first letter, which was a capital. The words come in ten folds. Only 55 different words occur, "
    "so a learner that sees many earlier labels can memorise them.",
    credit="Collected by Rob Kassel and rasterised by Ben Taskar.",
    terms="The source states no licence.",
    sequence_noun="word",
    item_noun="letter",
    image_shape=(16, 8),
)


def parse(content: bytes) -> Corpus:
    """A line is: id, letter, next id (-1 ends a word), word id, position, fold, then the pixels."""
    rows = [line.split(b"\t", 6) for line in content.splitlines()]
    # Every pixel is one character and a tab, so the text is already an array.
    digits = np.frombuffer(b"".join(row[6][: 2 * _PIXELS : 2] for row in rows), np.uint8)
    pixels = (digits == ord("1")).reshape(len(rows), _PIXELS).astype(np.float64)
    ends = [number + 1 for number, row in enumerate(rows) if row[2] == b"-1"]
    return Corpus(
        Inputs(np.array([0, *ends], np.int64), numbers=pixels),
        Column.of("label", (row[1].decode() for row in rows)),
        _ABOUT,
        folds=np.array([int(rows[end - 1][5]) for end in ends]),
    )


_FILE = RemoteFile(
    "ocr",
    "letter.data.gz",
    "535363d0b7bc34246b1f8731719540f526b6807b12dda5d430d011d160bc7882",
    (
        "https://ai.stanford.edu/~btaskar/ocr/letter.data.gz",
        f"{GITHUB}/nowshin-tabassum-neha/CSE753-DAgger/b1c789525309f20e9f738a7ec9f059889a224e1e/letter.data",
    ),
)

DATASET: Dataset = Dataset(
    _ABOUT, parse, (_FILE,), train_sizes=(150, 200, 300, 450, 600), validation_size=100
)
