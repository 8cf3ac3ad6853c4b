"""Words that start alike and end differently: the label bias problem of Lafferty, McCallum and Pereira."""

from dataclasses import replace
from typing import Any

import numpy as np

from seqexplore.core.parameters import Parameter
from seqexplore.data.corpus import About, Corpus
from seqexplore.data.named.dataset import Dataset, seed_option, sequences_option

# The common word, then the rare one. They part at the seventh or eighth letter, past a window's reach.
_PAIRS = (("contract", "contrast"), ("internet", "internal"), ("community", "communion"))

_ABOUT = About(
    "Label bias (synthetic)",
    "Every letter is labelled with the word that it belongs to. The words come in pairs, such as contract "
    "and contrast, which only their endings tell apart; one of each pair is rarer. A labeller must let the "
    "ending overrule the guess that it made at the start.",
    credit="Generated here, after an example of Lafferty, McCallum and Pereira (2001).",
    sequence_noun="word",
    item_noun="letter",
)

_OPTIONS = {
    "rare_share": Parameter(
        0.3, "Share of rare words", "How often a word is the rarer of its pair.", 0.05, 0.5
    ),
    "noise": Parameter(
        0.05, "Misprints", "The chance that a word is printed with its twin's ending.", 0.0, 0.5
    ),
    "sequences": sequences_option(2_000),
    "seed": seed_option(),
}


def generate(rare_share: float, noise: float, sequences: int, seed: int) -> Corpus:
    random = np.random.RandomState(seed)  # its stream is frozen across numpy's versions
    pairs = [_PAIRS[number] for number in random.randint(len(_PAIRS), size=sequences)]
    meant = random.rand(sequences) < rare_share
    printed = meant ^ (random.rand(sequences) < noise)
    letters = [list(pair[rare]) for pair, rare in zip(pairs, printed.tolist(), strict=True)]
    labels = [[pair[rare]] * len(pair[rare]) for pair, rare in zip(pairs, meant.tolist(), strict=True)]
    return replace(Corpus.from_lists(letters, labels), about=_ABOUT)


def best_error(rare_share: float, noise: float, **_: Any) -> float:
    """For each of the two endings, the chance of the less likely word behind it."""
    common = 1 - rare_share
    return min(common * (1 - noise), rare_share * noise) + min(common * noise, rare_share * (1 - noise))


DATASET: Dataset = Dataset(
    _ABOUT,
    generate,
    options=_OPTIONS,
    best_error=best_error,
    train_size=500,
    train_sizes=(20, 50, 100, 200, 500),
    test_size=400,
)
