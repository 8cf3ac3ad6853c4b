"""Qian and Sejnowski's globular proteins."""

import re
from dataclasses import replace

import numpy as np

from seqexplore.data.corpus import About, Corpus
from seqexplore.data.download import GITHUB, RemoteFile
from seqexplore.data.named.dataset import Dataset

_RESIDUE = re.compile(r"^([A-Z]) ([he_])\s*$", re.MULTILINE)

_ABOUT = About(
    "Protein secondary structure",
    "Each item is one of 20 amino acids in a protein's chain. Its label is the shape that the chain takes "
    "there: h for helix, e for sheet and _ for coil.",
    credit="Ning Qian and Terrence Sejnowski, through the UCI Machine Learning Repository.",
    terms="For non-commercial research only.",
    sequence_noun="protein",
    item_noun="residue",
)


def parse(train: bytes, test: bytes) -> Corpus:
    training = _proteins(train)
    proteins = training + _proteins(test)
    corpus = Corpus.from_lists(
        [[acid for acid, _ in protein] for protein in proteins],
        [[shape for _, shape in protein] for protein in proteins],
    )
    parts = {"train": np.arange(len(training)), "test": np.arange(len(training), len(proteins))}
    return replace(corpus, about=_ABOUT, parts=parts)


def _proteins(content: bytes) -> list[list[tuple[str, str]]]:
    # Only the start marker can be trusted: many proteins have no end marker.
    return [_RESIDUE.findall(block) for block in content.decode("ascii").split("<>")[1:]]


def _file(part: str, sha256: str) -> RemoteFile:
    name = f"protein-secondary-structure.{part}"
    folders = (
        "https://archive.ics.uci.edu/ml/machine-learning-databases/molecular-biology/protein-secondary-structure",
        f"{GITHUB}/graingert/PyPred/d870270735eecbb440dead5d588a4b4c926d18a7/dstordy",
    )
    return RemoteFile("protein", name, sha256, tuple(f"{folder}/{name}" for folder in folders))


_FILES = (
    _file("train", "3aed9b9a6c7fde4f791021c0c454b153fda4845301a945ba9d6f4f70b7a2005c"),
    _file("test", "b794c73169bc50c88826b72332653db79415d8cca234ceb7a05232cffb5f2f9d"),
)

DATASET: Dataset = Dataset(_ABOUT, parse, _FILES, train_sizes=(15, 30, 60, 111))
