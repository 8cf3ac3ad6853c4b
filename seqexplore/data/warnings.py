"""What in a corpus would spoil a comparison of learners."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
import scipy.sparse

from seqexplore.core.disk.arrays import Array, item_indices
from seqexplore.core.wording import counted, listed, shown
from seqexplore.data.corpus import Corpus
from seqexplore.data.groups import LEAST_GROUPS, STRETCH, described, divided, equal_sequences
from seqexplore.data.inputs import Inputs

FEW_SEQUENCES = 30
FEW_GROUPS = 10  # a fifth of fewer is a single group

_LEAST_ITEMS = 20  # with fewer, a column can match the labels by chance
_MOST_ALIKE = 6  # sets of labels that a warning names
_MOST_ITEMS = 200_000  # enough to see a leak
_LEAK_REMEDY = "Every learner will look perfect. Leave it out, unless it is known before the label is."


def warnings_about(corpus: Corpus) -> list[str]:
    """Each is plain text that says what is wrong and what to do."""
    checks = (
        _about_labels,
        _about_sizes,
        _about_groups,
        _divided_groups,
        _leaks,
        _numbers_as_names,
        _repeats,
        _unseen_labels,
    )
    return [warning for check in checks for warning in check(corpus)]


def needs_cutting(corpus: Corpus) -> bool:
    return len(corpus) < FEW_SEQUENCES and corpus.X.n_items >= 50 * len(corpus)


def _about_labels(corpus: Corpus) -> Iterator[str]:
    values = [str(value) for value in corpus.labels.compact().values]
    if len(values) == 1:
        yield (
            f"Every item has the label {shown(values[0])}, so there is nothing to learn. "
            "Check the label column."
        )
    fractions = sum(bool(re.fullmatch(r"[-+]?\d*[.,]\d+", value)) for value in values)
    if len(values) > max(3 if fractions > len(values) / 2 else 50, corpus.X.n_items / 5):
        yield (
            f"There are {len(values):,} labels for {corpus.X.n_items:,} items. "
            "Check that the label column is not an id, a word or a measurement."
        )
    spellings: dict[str, list[str]] = {}
    for value in values:
        plain = re.sub(r"(?<=\w)\.$", "", unicodedata.normalize("NFKC", value).strip())
        # Short labels differ by case on purpose, as phonemes do.
        spellings.setdefault(plain.casefold() if len(plain) > 2 else plain, []).append(value)
    if alike := [same for same in spellings.values() if len(same) > 1]:
        counts = dict(zip(values, np.bincount(corpus.labels.compact().codes).tolist(), strict=True))
        kinds = [" and ".join(f"{shown(value)} ({counts[value]:,})" for value in same) for same in alike]
        more = f"; and {len(kinds) - _MOST_ALIKE:,} more" * (len(kinds) > _MOST_ALIKE)
        yield (
            f"Some labels look alike, but count as different: {'; '.join(kinds[:_MOST_ALIKE])}{more}. "
            "If they mean the same, correct the rarer spelling in the file."
        )


def _about_sizes(corpus: Corpus) -> Iterator[str]:
    if len(corpus) < FEW_SEQUENCES:
        remedy = "Cut the recordings into pieces (the option cut)" if needs_cutting(corpus) else "Add more"
        yield (
            f"With only {counted(len(corpus), 'sequence')}, too few are left for validation and test to tell "
            f"learners apart. {remedy}, to have at least {FEW_SEQUENCES}."
        )
    if corpus.X.lengths.max() == 1 < len(corpus):
        yield "Every sequence has one item, so context cannot help. Check what divides the sequences."


def _about_groups(corpus: Corpus) -> Iterator[str]:
    if (groups := corpus.X.groups) is None:
        return
    count = len(np.unique(groups.codes))
    if groups.name == STRETCH:
        yield (
            "There are too few recordings to test on one that training has not seen, so unbroken stretches "
            "of time are held out instead. The results hold for more of the same recordings, and flatter "
            f"learners on a new person or device. For that, bring at least {LEAST_GROUPS} recordings."
        )
    elif count < LEAST_GROUPS and not corpus.parts:
        yield (
            f"With only {described(groups)}, training, validation and test cannot each have their own. "
            f"Add groups, to have at least {LEAST_GROUPS}, or read the data with none."
        )
    elif count < FEW_GROUPS and not corpus.parts:
        yield (
            f"With only {described(groups)}, one split tests on too few of them to tell learners apart. "
            "Use the protocol that leaves one group out, which tests on each in turn."
        )


def _divided_groups(corpus: Corpus) -> Iterator[str]:
    """The standard protocol follows the source's own split, whatever it does to the groups."""
    if (groups := corpus.X.groups) is None or (corpus.folds is None and not corpus.parts):
        return
    if corpus.folds is not None:
        side, shared = "fold", divided(groups.codes, corpus.folds)
    else:
        sides = np.repeat(np.arange(len(corpus.parts)), [len(part) for part in corpus.parts.values()])
        side, shared = "part", divided(groups.codes[np.concatenate(list(corpus.parts.values()))], sides)
    if len(shared):
        yield (
            f"The data's own split puts {len(shared):,} of its {described(groups)} in more than one {side}: "
            f"{listed(str(groups.values[code]) for code in shared)}. That flatters learners on new groups. "
            "The standard protocol follows that split; choose hold-out or k-fold to keep each group whole."
        )


def _leaks(corpus: Corpus) -> Iterator[str]:
    step = corpus.X.n_items // _MOST_ITEMS + 1
    inputs, labels = corpus.X, corpus.labels.take(slice(None, None, step)).compact().codes
    if len(labels) < _LEAST_ITEMS or labels.max() == 0:
        return
    for column in inputs.columns:
        codes = column.take(slice(None, None, step)).compact().codes
        # Words may well decide their tags; a token is suspect only as another spelling of the label.
        is_suspect = column.kind == "nominal" or codes.max() <= labels.max()
        if is_suspect and _determines(codes, labels):
            yield f"The column {shown(column.name)} gives the label away. {_LEAK_REMEDY}"
    for place, name in enumerate(inputs.number_names or ()):
        assert inputs.numbers is not None
        if _separates(inputs.numbers[::step, place], labels):
            yield f"The column {shown(name)} gives the label away. {_LEAK_REMEDY}"
    if inputs.sparse is not None and (found := _telltale_features(inputs.sparse[::step], labels)):
        telltales = listed((inputs.sparse_names[at] for at in found), 3)
        yield f"The features {telltales} give the label away. Remove them."


def _determines(codes: Array, labels: Array) -> bool:
    """Whether the other items with an item's value nearly always tell its label."""
    pairs, counts = np.unique(codes.astype(np.int64) * (labels.max() + 1) + labels, return_counts=True)
    commonest = pd.Series(counts).groupby(pairs // (labels.max() + 1)).max().to_numpy()
    recurring = np.bincount(codes) > 1
    judged = np.bincount(codes)[recurring].sum()
    guessing_error = 1 - np.bincount(labels).max() / len(labels)
    return bool(judged > 0.8 * len(labels) and 1 - commonest[recurring].sum() / judged <= guessing_error / 50)


def _separates(numbers: Array, labels: Array) -> bool:
    """Whether each label has a range of the numbers to itself, or a few values tell it."""
    ranges = pd.Series(numbers).groupby(labels).agg(["min", "max"]).sort_values("min").to_numpy()
    codes = pd.factorize(numbers, use_na_sentinel=False)[0]
    is_code = codes.max() < len(labels) / 10 and _determines(codes, labels)
    return is_code or bool((ranges[1:, 0] > ranges[:-1, 1]).all())


def _telltale_features(features: scipy.sparse.csr_array, labels: Array) -> list[int]:
    """For every label, a feature that all its items have and no other item has; else nothing."""
    present = (features != 0).astype(np.int32)
    by_label = scipy.sparse.csr_array((np.ones(len(labels), np.int32), (labels, np.arange(len(labels)))))
    together = (by_label @ present).tocoo()
    totals = np.bincount(labels)
    exact = (together.data == totals[together.row]) & (together.data == present.sum(axis=0)[together.col])
    return together.col[exact].tolist() if len(set(together.row[exact])) == len(totals) else []


def _numbers_as_names(corpus: Corpus) -> Iterator[str]:
    for column in corpus.X.columns:
        values = pd.Series(column.values[:500], dtype="str")
        if column.kind == "nominal" and len(values) > 20 and values.str.match(r"[-+]?\d*[.,]\d").mean() > 0.5:
            yield (
                f"The column {shown(column.name)} is read as names, but holds values such as "
                f"{shown(values[0])}. If they are measurements, remove their units and make it numeric."
            )


def _repeats(corpus: Corpus) -> Iterator[str]:
    kinds = _kinds_of_sequence(corpus.X)
    overlaps = [
        f"{shared:,} of the {len(corpus.parts[later]):,} {later} sequences also stand in the {earlier} data"
        for earlier, later in combinations(corpus.parts, 2)
        if (shared := np.isin(kinds[corpus.parts[later]], kinds[corpus.parts[earlier]]).sum())
    ]
    if overlaps:
        yield (
            f"{'; '.join(overlaps)}. That flatters learners that memorise. "
            "Remove the repeats, unless new data would repeat them too."
        )
    repeated = len(corpus) - int(kinds.max()) - 1
    if not corpus.parts and repeated > len(corpus) / 50:
        yield (
            f"{repeated:,} of the {len(corpus):,} sequences repeat an earlier one, so a random split can put "
            "the same in training and test data. Remove the repeats, unless new data would repeat them too."
        )


def _kinds_of_sequence(inputs: Inputs) -> Array:
    """A number for each sequence, the same where the inputs are."""
    parts = [column.codes for column in inputs.columns]
    if inputs.numbers is not None:
        parts += list(inputs.numbers.T)
    if inputs.sparse is not None:
        parts.append(inputs.sparse @ np.random.default_rng(0).random(inputs.sparse.shape[1]))
    items = pd.util.hash_pandas_object(
        pd.DataFrame(dict(enumerate(parts)), copy=False), index=False
    ).to_numpy()
    return equal_sequences(items, inputs.offsets)


def _unseen_labels(corpus: Corpus) -> Iterator[str]:
    def labels_of(part: str) -> list[str]:
        return list(
            corpus.labels.take(item_indices(corpus.X.offsets, corpus.parts[part])[0]).compact().values
        )

    known = set(labels_of("train")) if "train" in corpus.parts else None
    for part in corpus.parts if known else ():
        if unseen := [label for label in labels_of(part) if label not in (known or ())]:
            yield (
                f"The {part} data has labels that the training data lacks, so no learner can get them right: "
                f"{listed(unseen)}. Check that both spell their labels alike."
            )
