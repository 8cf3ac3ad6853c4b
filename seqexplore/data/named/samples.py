"""The small files of `sample_data/`, read as a user's own would be."""

from dataclasses import replace
from functools import partial

from seqexplore.core.disk.folders import app_folder
from seqexplore.data.corpus import About, Corpus
from seqexplore.data.named.dataset import Dataset
from seqexplore.data.reading.reader import read

_CREDIT = "Written and labelled by a language model for this project (model-labelled), so expect a few slips."
_TERMS = "MIT licence, like the code."

_TAGGING = About(
    "Sample: tagged sentences",
    "Each item is a word of a short English sentence, and its label is its part of speech as a Penn-style "
    "tag (NN is a noun, VB a verb). Many words, such as book and left, change their tag with the context.",
    _CREDIT,
    _TERMS,
    sequence_noun="sentence",
    item_noun="word",
)
_SOUNDS = About(
    "Sample: letters to sounds",
    "Each item is a letter of an English word, and its label is the sound that it makes in American speech "
    "(ey as in cake, ax as in about). A silent letter is _, and k+s is one letter that makes two sounds.",
    _CREDIT,
    _TERMS,
    sequence_noun="word",
    item_noun="letter",
)
_ENTITIES = About(
    "Sample: named entities",
    "Each item is a word of a short English sentence. Its label says whether it begins (B-) or continues "
    "(I-) the name of a person (PER), place (LOC), organisation (ORG) or work of art (WORK), or is outside "
    "any (O). Most names occur once, so a learner must go by their look and their context.",
    _CREDIT,
    _TERMS,
    sequence_noun="sentence",
    item_noun="word",
)


def _read(name: str, about: About) -> Corpus:
    return replace(read(app_folder() / "sample_data" / name), about=about)


TAGGING: Dataset = Dataset(
    _TAGGING, partial(_read, "tagging.conll", _TAGGING), train_sizes=(25, 50, 100, 150, 220), test_size=80
)
SOUNDS: Dataset = Dataset(
    _SOUNDS, partial(_read, "sounds.csv", _SOUNDS), train_sizes=(50, 100, 200, 300, 450), test_size=150
)
ENTITIES: Dataset = Dataset(
    _ENTITIES, partial(_read, "entities.conll", _ENTITIES), train_sizes=(25, 50, 100, 150, 220), test_size=80
)
