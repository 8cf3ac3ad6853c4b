from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal, norm

import seqexplore as sx
from seqexplore.data.conversion import as_inputs
from seqexplore.data.datasets import load
from seqexplore.learners.generative.hmm import HMM

X = [["a", "b", "a"], ["b", "b"]]
Y = [["P", "Q", "Q"], ["P", "Q"]]


def emissions(model, sequence):
    return np.exp(model.item_scores(as_inputs([sequence])))


def test_the_counts_worked_by_hand():
    model = HMM(alpha=0.5).fit(X, Y)
    np.testing.assert_allclose(model.start_, [3 / 4, 1 / 4])
    np.testing.assert_allclose(model.transitions_, [[1 / 4, 3 / 4], [1 / 3, 2 / 3]])
    by_hand = np.array([[1.5, 1.5], [1.5, 2.5], [0.5, 0.5]]) / [2 + 1.5, 3 + 1.5]
    np.testing.assert_allclose(emissions(model, ["a", "b", "never seen"]), by_hand)


def test_order_0_is_naive_bayes():
    model = HMM(order=0).fit(X, Y)
    joint = emissions(model, ["a", "b"]) * [3 / 7, 4 / 7]
    np.testing.assert_allclose(
        model.item_marginals(as_inputs([["a", "b"]])), joint / joint.sum(1)[:, None], 1e-5
    )


def test_columns_and_named_features_multiply():
    other = [["u", "u", "v"], ["w", "v"]]
    product = emissions(HMM().fit(X, Y), ["a", "c"]) * emissions(HMM().fit(other, Y), ["z", "v"])
    frames = [
        pd.DataFrame({"x": x, "o": o}) for x, o in zip([*X, ["a", "c"]], [*other, ["z", "v"]], strict=True)
    ]
    for form in (frames, [frame.to_dict("records") for frame in frames]):
        np.testing.assert_allclose(emissions(HMM().fit(form[:2], Y), form[2]), product)


def test_the_features_of_a_neighbour_are_one_bag_of_symbols():
    items = [{"-1:word": "The", "-1:title": True}, {"-1:word": "a", "-1:title": False}, {}]
    model = HMM(alpha=0.5).fit([items], [list("PQQ")])
    # Each label has two sightings, of which one of Q's is of nothing. α goes to three symbols and nothing.
    the, a, title, nothing = np.array([[1.5, 0.5], [0.5, 1.5], [1.5, 0.5], [0.5, 1.5]]) / (2 + 4 * 0.5)
    np.testing.assert_allclose(emissions(model, items), [the * title, a, nothing])


def test_real_valued_dict_features_are_gaussian():
    model = HMM(alpha=0.25).fit([[{"v": -1.0}, {"v": 3.0}, {"v": 5.0}, {}]], [list("PQQP")])
    by_hand = [norm.pdf(2, -0.5, np.sqrt(0.5)), norm.pdf(2, 4, np.sqrt(1.25))]
    np.testing.assert_allclose(emissions(model, [{"v": 2.0}])[0], by_hand)


def test_hmmlearn_decodes_symbols_alike():
    hmm = pytest.importorskip("hmmlearn.hmm")
    data = load("sample-sounds")
    model = HMM().fit(data.X[:100], data.y[:100])
    letters = list(dict.fromkeys(letter for word in data.X[:100] for letter in word))
    peer = hmm.CategoricalHMM(len(model.classes_))
    peer.startprob_, peer.transmat_ = model.start_, model.transitions_
    peer.emissionprob_ = emissions(model, [*letters, "unknown"]).T
    for word in data.X[100:140]:
        coded = np.array([[letters.index(each) if each in letters else len(letters)] for each in word])
        assert model.predict([word])[0] == [model.classes_[state] for state in peer.predict(coded)]
        np.testing.assert_allclose(
            model.item_marginals(as_inputs([word])), peer.predict_proba(coded), atol=1e-5
        )


def test_hmmlearn_decodes_gaussians_alike():
    hmm = pytest.importorskip("hmmlearn.hmm")
    data = load("digits")
    train, test = data.take(range(30)), data.take(range(30, 60))
    model = HMM(alpha=0.3).fit(train.X, train.y)
    own = [train.X.numbers[train.labels.codes_in(model.classes_) == label] for label in range(10)]
    peer = hmm.GaussianHMM(10, "full")
    peer.startprob_, peer.transmat_ = model.start_, model.transitions_
    peer.means_ = np.array([rows.mean(axis=0) for rows in own])
    peer.covars_ = covariances = np.array([np.cov(rows.T, bias=True) + 0.3 * np.eye(64) for rows in own])
    assert model.predict_codes(test.X).tolist() == peer.predict(test.X.numbers, test.X.lengths).tolist()
    density = multivariate_normal.logpdf(test.X.numbers, peer.means_[3], covariances[3])
    np.testing.assert_allclose(model.item_scores(test.X)[:, 3], density, rtol=1e-5)


def test_an_outlier_leaves_the_rest_of_its_sequence_alone():
    model = HMM().fit([np.array([[0.0], [0.1], [0.2], [1.0], [1.1], [1.3]])] * 5, [list("PPPQQQ")] * 5)
    assert model.predict([np.array([[1e6], [1.0], [0.0], [0.1]])]) == [list("QQPP")]


WORDS = [["the"] * 11 + ["ring", "sing", "sing", "dog", "Ring", "42"]]
TAGS = [["D"] * 11 + ["N", "V", "V", "N", "N", "D"]]


def test_the_suffix_model_worked_by_hand():
    model = HMM(alpha=2, unknown="suffix").fit(WORDS, TAGS)
    prior = np.array([12, 3, 2]) / 17  # D, N, V
    small = ([0, 2, 2] + 10 * prior) / 14  # "the" is not rare, and "Ring" and "42" are of other kinds
    g = ([0, 2, 2] + 10 * small) / 14
    ng = ([0, 1, 2] + 10 * g) / 13
    ing = ([0, 1, 2] + 10 * ng) / 13
    ring = ([0, 1, 0] + 10 * ing) / 11
    capital = ([0, 1, 0] + 10 * prior) / 11
    capital_g = ([0, 1, 0] + 10 * capital) / 11
    by_hand = {
        "cat": small,
        "king": ing,
        "bring": ring,
        "ring": ([0, 1, 0] + 2 * ([0, 1, 0] + 0.5 * ring) / 1.5) / 3,  # once as "Ring", and once itself
        "the": ([11, 0, 0] + 2 * small) / 13,
        "Bag": capital_g,
        "The": ([11, 0, 0] + 0.5 * capital) / 11.5,
        "7": ([1, 0, 0] + 10 * prior) / 11,
        "?": prior,
    }
    np.testing.assert_allclose(emissions(model, list(by_hand)), np.array(list(by_hand.values())) / prior)


def test_a_words_terms_name_its_evidence_and_add_up():
    model = HMM(unknown="suffix").fit(WORDS, TAGS)
    inputs = as_inputs([["king", "ring", "The", "?", ""]])
    terms = [model.item_terms(inputs, item) for item in range(5)]
    assert [each.names for each in terms[:4]] == [
        ["rare uncapitalised words that end in “ing”"],
        [
            "rare uncapitalised words that end in “ring”",
            "“ring” in other cases (seen 1×)",
            "“ring” itself (seen 1×)",
        ],
        ["rare capitalised words", "“The” in other cases (seen 11×)"],
        ["nothing like “?” was seen"],
    ]
    sums = [each.scores.sum(axis=0) for each in terms]
    np.testing.assert_allclose(sums, model.item_scores(inputs), atol=1e-12)


def test_the_suffix_model_takes_the_place_of_the_words_column_alone():
    def table(words, marks):
        frame = pd.DataFrame({"mark": marks, "size": np.arange(len(words)) % 3.0, "word": words})
        frame.attrs["text"] = ["word"]
        return frame

    train, test = table(WORDS[0], list("ab" * 9)[:17]), table(["king", "dog"], ["a", "b"])
    whole = emissions(HMM(unknown="suffix").fit([train], TAGS), test)
    rest = emissions(HMM(columns="mark, size").fit([train], TAGS), test)
    np.testing.assert_allclose(
        whole, rest * emissions(HMM(unknown="suffix").fit(WORDS, TAGS), ["king", "dog"])
    )


def test_the_suffix_model_needs_no_rare_word():
    model = HMM(unknown="suffix").fit([["dogs", "run"]] * 11, [["N", "V"]] * 11)
    assert model.predict([["cats", "run"], ["Run"]]) == [["N", "V"], ["V"]]


@pytest.mark.parametrize("dataset", ["digits", "sample-sounds"])
def test_the_suffix_model_is_idle_where_items_are_not_words(dataset):
    data = load(dataset).take(range(30))
    plain, suffix = (
        HMM(unknown=each).fit(data.X, data.y).item_scores(data.X) for each in ("plain", "suffix")
    )
    np.testing.assert_array_equal(plain, suffix)


def test_suffixes_and_triples_are_saved(tmp_path):
    data = load("sample-tagging")
    model = HMM(unknown="suffix", order=2, input_context=1).fit(data.X[:50], data.y[:50])
    sx.save_model(model, tmp_path / "model.seqmodel")
    loaded = sx.load_model(tmp_path / "model.seqmodel")
    np.testing.assert_array_equal(loaded.item_marginals(data.X[50:80]), model.item_marginals(data.X[50:80]))


def test_order_2_matches_enumeration_of_hand_counted_probabilities():
    labels = [list(each) for each in ("PQQP", "PQQ", "QP", "PQR")]
    model = HMM(alpha=0.5, order=2).fit([list(each) for each in ("abba", "aab", "bb", "aba")], labels)
    start = np.array([4, 2, 1]) / 7
    pair = {"P": np.array([1, 4, 1]) / 6, "Q": np.array([3, 3, 2]) / 8, "R": np.array([1, 1, 1]) / 3}
    # ^ is the start. Each different label that followed a pair makes the shorter history worth 3 more.
    triple = {
        "^P": ([0, 3, 0] + 3 * pair["P"]) / (3 + 3),
        "^Q": ([1, 0, 0] + 3 * pair["Q"]) / (1 + 3),
        "PQ": ([0, 2, 1] + 6 * pair["Q"]) / (3 + 6),
        "QQ": ([1, 0, 0] + 3 * pair["Q"]) / (1 + 3),
    }
    emitted = {"a": [4.5, 1.5, 1.5], "b": [1.5, 5.5, 0.5], "c": [0.5, 0.5, 0.5]}
    totals = np.array([5, 6, 1]) + 1.5

    def joint(word, path):
        probability, history = 1.0, "^"
        for letter, label in zip(word, path, strict=True):
            following = start if history == "^" else triple.get(history[-2:], pair[history[-1]])
            probability *= (following * emitted[letter] / totals)["PQR".index(label)]
            history += label
        return probability

    for word in ("a", "ba", "abc", "abab", "bbcaa"):
        paths = {path: joint(word, path) for path in product("PQR", repeat=len(word))}
        assert joint(word, model.predict([list(word)])[0]) == pytest.approx(max(paths.values()))
        marginals = [
            [sum(each for path, each in paths.items() if path[place] == label) for label in "PQR"]
            for place in range(len(word))
        ]
        expected = np.array(marginals) / sum(paths.values())
        np.testing.assert_allclose(model.item_marginals(as_inputs([list(word)])), expected, atol=1e-6)


def test_order_2_learns_what_order_1_cannot():
    y = [list("PPQPPQPPQ")] * 20
    X = [["a"] * 9] * 20
    assert HMM(order=2).fit(X, y).score(X, y) == 1 > HMM(order=1).fit(X, y).score(X, y)


def test_order_2_without_any_triple_is_order_1():
    alone = [["a"], ["b"]], [["P"], ["Q"]]
    first, second = (HMM(order=order).fit(*alone).item_marginals(as_inputs(X)) for order in (1, 2))
    np.testing.assert_allclose(first, second, atol=1e-6)
