"""Mistyped words from a short list: a learner can correct them by English spelling, or by the list."""

from dataclasses import replace

import numpy as np

from seqexplore.core.parameters import Parameter
from seqexplore.data.corpus import About, Corpus
from seqexplore.data.named.dataset import Dataset, seed_option, sequences_option
from seqexplore.data.named.samples import SOUNDS

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
# For each key, the keys up to two places away in its row.
_NEAR = {
    key: row[max(place - 2, 0) : place] + row[place + 1 : place + 3]
    for row in _KEYBOARD
    for place, key in enumerate(row)
}
_SHORTEST = 4

_ABOUT = About(
    "Mistyped words (synthetic)",
    "Each item is a letter as it was typed, and its label is the letter that was meant. Some keys were "
    "missed for one nearby. The words come from a short list, so each occurs many times, and a learner that "
    "sees several earlier labels can memorise them.",
    credit="Generated here, from the words of the sample of letters to sounds.",
    sequence_noun="word",
    item_noun="letter",
)

_OPTIONS = {
    "words": Parameter(50, "Words in the list", "How many different words occur.", 10, 500, integer=True),
    "noise": Parameter(0.3, "Typos", "The chance that a key is missed.", 0.0, 0.6),
    "sequences": sequences_option(4_000),
    "seed": seed_option(),
}


def generate(words: int, noise: float, sequences: int, seed: int) -> Corpus:
    random = np.random.RandomState(seed)  # its stream is frozen across numpy's versions
    spelt = dict.fromkeys("".join(letters) for letters in SOUNDS.build().X)
    usable = [word for word in spelt if len(word) >= _SHORTEST and set(word) <= set(_NEAR)]
    listed = random.permutation(usable)[:words].tolist()
    meant = [list(listed[number]) for number in random.randint(len(listed), size=sequences)]

    def struck(key: str) -> str:
        return _NEAR[key][random.randint(len(_NEAR[key]))] if random.rand() < noise else key

    return replace(Corpus.from_lists([list(map(struck, word)) for word in meant], meant), about=_ABOUT)


DATASET: Dataset = Dataset(
    _ABOUT, generate, options=_OPTIONS, train_sizes=(100, 200, 500, 1_000, 2_000), test_size=1_000
)
