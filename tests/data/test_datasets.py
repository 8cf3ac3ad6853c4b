from collections import Counter
from datetime import datetime
from itertools import pairwise

import numpy as np
import pytest
from sklearn.datasets import load_digits

from seqexplore.core.errors import InputError
from seqexplore.data.datasets import DATASETS, load
from seqexplore.data.named import digits, nettalk
from seqexplore.engine.plan import draw_samples
from seqexplore.engine.spec import Spec


def counts(corpus):
    return len(corpus), corpus.X.n_items, len(corpus.labels.values)


def test_ocr(real_data):
    corpus = load("ocr")
    assert counts(corpus) == (6_877, 52_152, 26)
    sizes = np.bincount(corpus.folds)
    assert (len(sizes), sizes[0], sizes.max()) == (10, 626, 739)
    assert len({"".join(word) for word in corpus.y}) == 55
    by_numpy = np.loadtxt(real_data / "ocr" / "letter.data.gz", usecols=range(6, 134), max_rows=500)
    assert np.array_equal(corpus.X.numbers[:500], by_numpy)


def test_pos(real_data):
    corpus = load("pos")
    assert {part: len(numbers) for part, numbers in corpus.parts.items()} == {
        "train": 12_544,
        "validation": 2_001,
        "test": 2_077,
    }
    assert corpus.X.kind == "words" and corpus.groups is None
    assert len(corpus.labels.values) == 49 and "PRP$" in corpus.labels.values


def test_wnut_follows_its_own_three_files(real_data):
    corpus, [sample] = load("wnut"), draw_samples(Spec("wnut"))
    assert [len(part) for part in corpus.parts.values()] == [3_394, 1_009, 1_287]
    assert all(np.array_equal(sample.sequences(name), part) for name, part in corpus.parts.items())
    assert (corpus.X.kind, len(corpus.labels.values), corpus.groups) == ("words", 13, None)
    lines = (real_data / "wnut" / "emerging.test.annotated").read_text("utf-8").split("\n")
    test = corpus.take(corpus.parts["test"])
    read = zip(test.X.text.tolist(), test.labels.tolist(), strict=True)
    assert list(map("\t".join, read)) == [line for line in lines if line.strip()]


def test_nettalk_agrees_with_the_reference_split(real_data):
    corpus = load("nettalk")
    words = {(" ".join(word), " ".join(labels)) for word, labels in zip(corpus.tokens, corpus.y, strict=True)}
    lines = (real_data.parent / "reference" / "nettalk-split.train").read_text().splitlines()
    assert len(corpus) == 20_007
    assert {tuple(line.split("\t")) for line in lines} <= words


def test_nettalk_keeps_odd_words_and_drops_malformed_ones():
    corpus = nettalk.parse(b"\n" * 10 + b"null\tn^l-\t>1<<\t0\nbad\tb@d\t0\t\nax\t@#\t1<\t0\n")
    assert corpus.tokens == [list("null"), list("ax")]
    assert corpus.y[1] == ["@1", "#<"]


def test_protein(real_data):
    corpus = load("protein")
    assert counts(corpus.take(corpus.parts["train"])) == (111, 18_105, 3)
    assert counts(corpus.take(corpus.parts["test"])) == (17, 3_520, 3)


def test_digits_are_dates_and_no_image_is_used_twice():
    corpus = load("digits")
    images, shown = load_digits(return_X_y=True)
    supply = Counter(zip(map(tuple, images / 16), map(str, shown), strict=True))
    assert Counter(zip(map(tuple, corpus.X.numbers), corpus.labels.tolist(), strict=True)) <= supply
    assert len(np.unique(corpus.X.numbers, axis=0)) == corpus.X.n_items > 1_000
    assert {datetime.strptime("".join(date), "%d%m%Y").year // 100 for date in corpus.y} == {19}


def test_digits_are_the_same_if_scikit_learn_moves_its_file(monkeypatch):
    usual = digits.build().fingerprint
    monkeypatch.setattr(digits, "find_spec", lambda name: None)
    assert digits.build().fingerprint == usual == "14265192a4affefd0a3b41c1ae2e81e3"


def test_a_blot_inks_one_square_of_each_digit_and_changes_nothing_else():
    clean, blotted = load("digits"), load("blotted-digits")
    assert blotted.y == clean.y
    for before, after in zip(*(each.X.numbers.reshape(-1, 8, 8) for each in (clean, blotted)), strict=True):
        rows, columns = np.nonzero(before != after)
        assert np.ptp(rows) < 3 and np.ptp(columns) < 3
        assert np.lib.stride_tricks.sliding_window_view(after, (3, 3)).min(axis=(2, 3)).max() == 1


@pytest.mark.parametrize(
    ("name", "size", "kind"),
    [("sample-tagging", 300, "words"), ("sample-sounds", 600, "symbols"), ("sample-entities", 300, "words")],
)
def test_samples_are_read_with_no_options(name, size, kind):
    corpus = load(name)
    assert len(set(map(tuple, corpus.tokens))) == len(corpus) == size
    assert corpus.X.kind == kind
    assert "model-labelled" in corpus.about.credit


def test_the_entity_sample_is_legal_bio_and_most_test_names_are_new():
    for labels in load("sample-entities").y:
        assert all(label[0] != "I" or before[1:] == label[1:] for before, label in pairwise(["O", *labels]))
    test = draw_samples(Spec("sample-entities"))[0].truth["test"]
    assert test.unseen[test.labels != test.names.index("O")].mean() > 0.5


@pytest.mark.parametrize("name", [name for name, dataset in DATASETS.items() if not dataset.files])
def test_an_offline_dataset_has_room_for_its_protocol(name):
    dataset, corpus = DATASETS[name], load(name)
    assert dataset.is_local() and corpus.about == dataset.about
    assert max(dataset.train_sizes) + dataset.test_size <= len(corpus)


def test_equal_options_share_one_corpus():
    assert load("four-cases", noise=1, length=5.0) is load("four-cases", length=5, noise=1.0)
    assert load("four-cases", seed=1).fingerprint != load("four-cases").fingerprint


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("mnist", {}, "Choose from digits"),
        ("digits", {"noise": 0.1}, "takes none"),
        ("four-cases", {"nois": 0.1}, "It has: label_dependence"),
        ("four-cases", {"noise": 1.5}, r"from 0 to 1\.$"),
        ("four-cases", {"noise": float("nan")}, r"from 0 to 1\.$"),
        ("four-cases", {"labels": 2.5}, "whole number"),
        ("four-cases", {"labels": "3"}, "whole number"),
    ],
)
def test_bad_requests_name_the_remedy(name, options, message):
    with pytest.raises(InputError, match=message):
        load(name, **options)
