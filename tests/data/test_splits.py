from dataclasses import replace

import numpy as np
import pytest

from seqexplore.core.errors import InputError
from seqexplore.data.corpus import Corpus
from seqexplore.data.splits import PROTOCOLS, Protocol, Sizes, split
from seqexplore.engine.plan import draw_samples
from seqexplore.engine.spec import Spec


def corpus_of(count, distinct=None):
    words = [list(f"{number % (distinct or count):04d}") for number in range(count)]
    return Corpus.from_lists(words, words)


def counts(drawn):
    return len(drawn.train), len(drawn.validation), len(drawn.test)


@pytest.mark.parametrize("method", [name for name, each in PROTOCOLS.items() if each.count != "groups"])
@pytest.mark.parametrize("group_equal", [False, True])
def test_parts_never_share_a_sequence_nor_a_group(method, group_equal):
    corpus = corpus_of(300, distinct=30)
    for drawn in split(corpus, Protocol(method, repeats=2, k=3, group_equal=group_equal), Sizes()):
        parts = [set(part % 30 if group_equal else part) for part in drawn[2:]]
        assert all(parts)
        assert sum(map(len, parts)) == len(set.union(*parts))
        left_out = method == "known-and-new" and not group_equal  # the new words' training sequences
        assert sum(counts(drawn)) < 300 if left_out else sum(counts(drawn)) == 300


def test_known_and_new_is_the_standard_split_without_a_quarter_of_the_words():
    corpus = corpus_of(1000, distinct=20)
    usual, both = (
        split(corpus, Protocol(each, repeats=2), Sizes()) for each in ("standard", "known-and-new")
    )
    new = [set(each.test % 20) - set(each.train % 20) for each in both]
    assert [len(each) for each in new] == [5, 5] and new[0] != new[1]
    for standard, drawn, words in zip(usual, both, new, strict=True):
        assert drawn.test.tolist() == standard.test.tolist()
        kept = {each for each in (*standard.train, *standard.validation) if each % 20 not in words}
        assert {*drawn.train, *drawn.validation} == kept
    assert PROTOCOLS["known-and-new"].applies(corpus) and not PROTOCOLS["known-and-new"].applies(
        corpus_of(50)
    )


def test_k_fold_tests_each_sequence_once_and_one_fold_trains_is_its_mirror():
    corpus = corpus_of(103)
    usual, mirrored = (
        split(corpus, Protocol(method, k=4), Sizes()) for method in ("k-fold", "one-fold-trains")
    )
    assert sorted(np.concatenate([each.test for each in usual])) == list(range(103))
    assert {len(each.test) for each in usual} == {25, 26}
    for one, other in zip(usual, mirrored, strict=True):
        assert set(one.test) == {*other.train, *other.validation}


def test_cross_validation_keeps_one_test_set_and_validates_on_each_training_sequence_once():
    splits = split(corpus_of(100), Protocol("cross-validation", k=4), Sizes())
    assert len({each.test.tobytes() for each in splits}) == 1
    validated = np.concatenate([each.validation for each in splits])
    assert sorted(validated) == sorted({*range(100)} - {*splits[0].test})


def test_smaller_samples_lie_inside_larger_ones_and_share_the_test_set():
    small, large = split(corpus_of(200), Protocol(train_sizes=(100, 40)), Sizes())
    assert (counts(small), counts(large)) == ((34, 6, 40), (85, 15, 40))
    assert {*small.train, *small.validation} < {*large.train, *large.validation}
    assert np.array_equal(small.test, large.test)


def test_a_source_s_own_parts_are_kept():
    parts = {"train": np.arange(10), "validation": np.arange(10, 13), "test": np.arange(13, 20)}
    [drawn] = split(replace(corpus_of(20), parts=parts), Protocol(), Sizes())
    assert [list(part) for part in drawn[2:]] == [list(part) for part in parts.values()]


@pytest.mark.parametrize(
    ("dataset", "expected"),
    [
        ("ocr", (526, 100, 6251)),
        ("pos", (450, 50, 2077)),
        ("nettalk", (1000,) * 3),
        ("protein", (89, 22, 17)),
    ],
)
def test_named_datasets_follow_their_papers(real_data, dataset, expected):
    assert counts(draw_samples(Spec(dataset))[0].split) == expected


@pytest.mark.parametrize(
    ("count", "options", "message"),
    [
        (2, {}, "too few sequences"),
        (50, {"train_sizes": [41]}, "at most 40"),
        (4, {"method": "k-fold"}, "fewer folds"),
        (50, {"k": 1}, "k is 1"),
        (50, {"method": "loo"}, "Use one of"),
    ],
)
def test_what_cannot_be_split_is_refused_with_the_remedy(count, options, message):
    with pytest.raises(InputError, match=message):
        split(corpus_of(count), Protocol(**options), Sizes())
