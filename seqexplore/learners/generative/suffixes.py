"""What a word's spelling says about its label, after Brants's tagger TnT (2000).

A guess at P(label | word) starts from the labels' shares, and is refined by ever closer evidence: rare words
of the same kind, those with the same last letter, the same last two and so on, then the word in its other
cases, and last the word itself. Each step adds its counts to some imaginary words that follow the guess:

    new guess = (count of each label + strength × old guess) / (count of all labels + strength)

So a step without counts changes nothing. By Bayes' rule, P(word | label) is the last guess divided by
P(label), times P(word), which is the same for every label and is left out.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from seqexplore.core.cancellation import checkpoint
from seqexplore.core.disk.arrays import Array, State, pack_json, unpack_json
from seqexplore.core.disk.stored import check_held, places, require
from seqexplore.data.column import Column

RARE = 10  # an unknown word is like the words seen at most this often, and unlike "the"
LONGEST_ENDING = 6
# The strengths were chosen on the validation sentences of pos.
ENDING_STRENGTH = 10.0
CASE_STRENGTH = 0.5


class Suffixes:
    """Made from each training word's count of each label. `alpha` is the strength of the last step."""

    def __init__(self, column: str, words: Sequence[str], counts: csr_array, alpha: float) -> None:
        self.column, self.words, self.counts, self.alpha = column, words, counts, alpha
        self.prior = counts.sum(axis=0) / counts.sum()
        rare = np.flatnonzero(counts.sum(axis=1) <= RARE)
        endings = _endings([words[number] for number in rare.tolist()])
        self._by_ending = [_Tally(keys, counts[rare]) for keys in endings]
        self._by_lower_case = _Tally([word.lower() for word in words], counts)
        self._by_word = _Tally(words, counts)

    @classmethod
    def fit(cls, words: Column, labels: Array, alpha: float) -> "Suffixes":
        return cls(words.name, words.values, csr_array((np.ones(len(labels)), (words.codes, labels))), alpha)

    def state(self) -> State:
        cells = self.counts.tocoo()
        about = pack_json([self.column, self.words, self.alpha])
        return {"about": about, "counts": np.array([cells.data, *cells.coords], np.int64)}

    @classmethod
    def restore(cls, state: Mapping[str, Array], n_labels: int) -> "Suffixes":
        column, words, alpha = unpack_json(state["about"])
        check_held(words, list[str])
        counts, rows, labels = places(state["counts"], 3, None)
        # SciPy checks the indices as it builds this.
        table = csr_array((counts.astype(float), (rows, labels)), (len(words), n_labels))
        require(0 < float(alpha) == alpha < np.inf and table.sum(axis=0).all())
        return cls(column, words, table, alpha)

    def scores(self, words: Sequence[str]) -> Array:
        """log P(label | word) − log P(label), as (words, K)."""
        return np.log(self._guesses(words)[-1] / self.prior)

    def terms(self, word: str) -> dict[str, Array]:
        """How each kind of evidence changes the word's scores. Together they are its `scores`."""
        steps = np.diff(np.log([self.prior, *(guess[0] for guess in self._guesses([word]))]), axis=0)
        levels = zip(_endings([word]), self._by_ending, strict=True)
        seen = [key for [key], tally in levels if key and tally.of([key]).any()]
        kind, ending = seen[-1] if seen else (_kind(word), "")
        own, any_case = self._by_word.of([word]).sum(), self._by_lower_case.of([word.lower()]).sum()
        names = [
            f"rare {kind}" + f" that end in “{ending}”" * bool(ending),
            f"“{word}” in other cases (seen {any_case - own:,.0f}×)",
            f"“{word}” itself (seen {own:,.0f}×)",
        ]
        counted = (seen, any_case - own, own)
        terms = {name: step for name, step, used in zip(names, steps, counted, strict=True) if used}
        return terms or {f"nothing like “{word}” was seen": steps[0]}

    def _guesses(self, words: Sequence[str]) -> tuple[Array, Array, Array]:
        """P(label | word) after its ending, after its other cases, and after its own counts."""
        by_ending = self.prior
        for keys, tally in zip(_endings(words), self._by_ending, strict=True):
            by_ending = smoothed(tally.of(keys), by_ending, ENDING_STRENGTH)
        own = self._by_word.of(words)
        others = self._by_lower_case.of([word.lower() for word in words]) - own
        by_case = smoothed(others, by_ending, CASE_STRENGTH)
        return by_ending, by_case, smoothed(own, by_case, self.alpha)


def smoothed(counts: Array, guess: Array, strength: float) -> Array:
    """Each row of counts as probabilities, once `strength` more cases are shared out as `guess` says."""
    return (counts + strength * guess) / (counts.sum(axis=-1, keepdims=True) + strength)


class _Tally:
    """The counts of labels, added up over the words that have the same key. None is no key."""

    def __init__(self, keys: Sequence[Hashable], counts: csr_array) -> None:
        column = Column.of("key", keys)
        self._rows = {key: row for row, key in enumerate(column.values) if key is not None}
        shape = (len(column.values) + 1, len(keys))  # the last row is empty, for a key that was never seen
        self._counts = csr_array((np.ones(len(keys)), (column.codes, np.arange(len(keys)))), shape) @ counts

    def of(self, keys: Sequence[Hashable]) -> Array:
        return self._counts[np.array([self._rows.get(key, -1) for key in keys], np.int64)].toarray()


def _endings(words: Sequence[str]) -> Iterator[list[tuple[str, str] | None]]:
    """For each length from 0, every word's kind and ending, or None for a word that is shorter."""
    spelt = [(_kind(word), word.lower()) for word in words]
    for length in range(LONGEST_ENDING + 1):
        checkpoint()
        yield [(kind, word[len(word) - length :]) if len(word) >= length else None for kind, word in spelt]


def _kind(word: str) -> str:
    if any(map(str.isdigit, word)):
        return "words with digits"
    if not any(map(str.isalpha, word)):
        return "punctuation marks"
    return "capitalised words" if word[0].isupper() else "uncapitalised words"
