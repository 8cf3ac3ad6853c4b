"""Sejnowski and Rosenberg's pronouncing dictionary."""

from dataclasses import replace

from seqexplore.data.corpus import About, Corpus
from seqexplore.data.download import GITHUB, RemoteFile
from seqexplore.data.named.dataset import Dataset

_HEADER_LINES = 10

_ABOUT = About(
    "Letters to sounds (NETtalk)",
    "Each item is a letter of an English word. Its label is two characters: the phoneme (a dash for a silent "
    "letter) and the stress (1, 2 or 0 on a syllable's vowel, > before the vowel and < after it).",
    credit="Terrence Sejnowski and Charles Rosenberg, through the UCI Machine Learning Repository.",
    terms="For non-commercial research only.",
    sequence_noun="word",
    item_noun="letter",
)


def parse(content: bytes) -> Corpus:
    """A line is a word, its phonemes and its stresses. One whose lengths disagree is left out."""
    words, labels = [], []
    for line in content.decode("ascii").splitlines()[_HEADER_LINES:]:
        word, phonemes, stresses, *_ = line.split("\t")
        if len(word) == len(phonemes) == len(stresses):
            words.append(list(word))
            labels.append([phoneme + stress for phoneme, stress in zip(phonemes, stresses, strict=True)])
    return replace(Corpus.from_lists(words, labels), about=_ABOUT)


_FILE = RemoteFile(
    "nettalk",
    "nettalk.data",
    "bf5628ee4368e5348e22189a9e2236bf86853363dd5832d07f6d7223b614f8ab",
    (
        "https://archive.ics.uci.edu/ml/machine-learning-databases/undocumented/connectionist-bench/nettalk/nettalk.data",
        f"{GITHUB}/dtingley/netwhisperer/1946a05eb58aee96419a90f2e618256f5d5fb700/dataset/nettalk.data",
    ),
)

DATASET: Dataset = Dataset(
    _ABOUT,
    parse,
    (_FILE,),
    train_size=1_000,
    train_sizes=(250, 500, 1_000, 2_000, 4_000),
    separate_validation=1_000,
    test_size=1_000,
)
