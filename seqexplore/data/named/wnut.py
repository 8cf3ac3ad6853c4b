"""The WNUT 2017 shared task on emerging and rare entities."""

import io
from dataclasses import replace

from seqexplore.data.corpus import About, Corpus
from seqexplore.data.download import GITHUB, RemoteFile
from seqexplore.data.named.dataset import Dataset
from seqexplore.data.reading.reader import read

_ABOUT = About(
    "Named entities (WNUT 2017)",
    "Each item is a word of English from social media. Its label says whether it begins (B-) or continues "
    "(I-) the name of a person, location, corporation, product, creative work or group, or is outside any "
    "(O). The test names were chosen to be new, so every learner misses most of them.",
    credit="The WNUT 2017 shared task of Leon Derczynski, Eric Nichols, Marieke van Erp and Nut "
    "Limsopatham, labelled by its crowd workers and adjudicators.",
    terms="Licensed under CC BY 4.0.",
    sequence_noun="sentence",
    item_noun="word",
)


def parse(train: bytes, validation: bytes, test: bytes) -> Corpus:
    corpus = read(io.BytesIO(train), validation=io.BytesIO(validation), test=io.BytesIO(test))
    return replace(corpus, about=_ABOUT)


def _file(name: str, sha256: str) -> RemoteFile:
    folder = f"{GITHUB}/leondz/emerging_entities_17/e52a2d2a71ac1a051ca2d532eef28653c5c02603"
    return RemoteFile("wnut", name, sha256, (f"{folder}/{name}",))


_FILES = (
    _file("wnut17train.conll", "731820e13f71af324c6b55a1575ec2ce59fbaa2a0806f8f0400b98d56cd6a7a5"),
    _file("emerging.dev.conll", "e053b752b8155113ca66e7db08af5f2f5f43ab993694e4774f1ec5bad42312d8"),
    _file("emerging.test.annotated", "2aa79b764e56ec9264a1b30fdd9b70195bd00ff400b62edd8f399d5f13c178f0"),
)

DATASET: Dataset = Dataset(_ABOUT, parse, _FILES, train_sizes=(250, 500, 1_000, 2_000, 3_394))
