"""The English Web Treebank of Universal Dependencies."""

import io
from dataclasses import replace

from seqexplore.data.corpus import About, Corpus
from seqexplore.data.download import GITHUB, RemoteFile
from seqexplore.data.named.dataset import Dataset
from seqexplore.data.reading.reader import read

_ABOUT = About(
    "Parts of speech (POS)",
    "Each item is a word of English text from the web, and its label is its part of speech, one of 49 "
    "Penn-style tags (NN is a noun, VBD a verb in the past tense). It stands in for the Penn Treebank, which "
    "is not free, and it is harder: compare trends with Nguyen and Guo's, not levels.",
    credit="Universal Dependencies English Web Treebank, release 2.16, annotated by its contributors.",
    terms="The annotations are licensed under CC BY-SA 4.0.",
    sequence_noun="sentence",
    item_noun="word",
)


def parse(train: bytes, validation: bytes, test: bytes) -> Corpus:
    corpus = read(io.BytesIO(train), validation=io.BytesIO(validation), test=io.BytesIO(test), label="XPOS")
    return replace(corpus, about=_ABOUT)


def _file(part: str, sha256: str) -> RemoteFile:
    name = f"en_ewt-ud-{part}.conllu"
    return RemoteFile("pos", name, sha256, (f"{GITHUB}/UniversalDependencies/UD_English-EWT/r2.16/{name}",))


_FILES = (
    _file("train", "3fb78e2b55482c8ee00caa653af436c88c9e5bc9a73ce26e4ae3ddc79d2b7e7b"),
    _file("dev", "531a54ff90d6ab12201c5a50c3e78e6ddac4de69abc4bce5d275d3cd29efe2b6"),
    _file("test", "e266e515a0a7547657ed3d90d9ba46487d6bd251f27ad4269d4e8a427c8555cd"),
)

DATASET: Dataset = Dataset(
    _ABOUT, parse, _FILES, train_size=500, train_sizes=(500, 1_000, 2_000, 4_000, 8_000), validation_size=0.1
)
