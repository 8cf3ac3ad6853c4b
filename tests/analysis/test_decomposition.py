from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqexplore.analysis.decomposition import (
    TERMS,
    case_tree,
    decompose,
    extreme_sequences,
    one_against_rest,
    tally,
    vote_spread,
)
from seqexplore.analysis.truth import Truth
from seqexplore.core.disk.arrays import offsets_of, unflatten
from seqexplore.core.errors import InputError

# Five models label the sequences "ab" and "ccab". Reading down each column:
#   truth  votes   main  biased  strays  of which wrong
#   a      aaaab   a     no      1
#   b      aaabc   a     yes     2       1
#   c      ccccc   c     no      0
#   c      bbbba   b     yes     1       1
#   a      aacab   a     no      2
#   b      bbabc   b     no      2
WORKED = [["aa", "cbab"], ["aa", "cbab"], ["aa", "cbca"], ["ab", "cbab"], ["bc", "cabc"]]
WORKED_TRUTH = Truth(np.array([0, 1, 2, 2, 0, 1]), np.array([0, 2, 6]), ("a", "b", "c"))
WORKED_CODES = np.array([["abc".index(label) for label in "".join(model)] for model in WORKED])


@st.composite
def cases(draw, max_labels=4):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    n_labels = draw(st.integers(2, max_labels))
    offsets = offsets_of(draw(st.lists(st.integers(1, 4), min_size=1, max_size=6)))
    predictions = rng.integers(n_labels, size=(draw(st.integers(1, 12)), offsets[-1]))
    return predictions, Truth(rng.integers(n_labels, size=offsets[-1]), offsets, tuple("abcd"[:n_labels]))


def by_definition(predictions, truth, unit):
    def units(flat):
        return list(flat) if unit == "item" else [tuple(each) for each in unflatten(flat, truth.offsets)]

    rights = units(truth.labels.tolist())
    totals = Counter()
    for y, *answers in zip(rights, *map(units, predictions.tolist()), strict=True):
        m = max(sorted(answers), key=answers.count)
        for h in answers:
            totals["error"] += h != y
            totals["bias"] += m != y
            totals["unbiased_variance"] += m == y and h != m
            totals["biased_variance"] += m != y and h != m
            totals["unlucky_variance"] += m != y and h != m and h != y
    return {term: Fraction(total, len(rights) * len(predictions)) for term, total in totals.items()}


def test_the_worked_case_pins_every_term():
    terms = decompose([[list(word) for word in model] for model in WORKED], [list("ab"), list("ccab")])
    assert terms._asdict() == {
        "error": 14 / 30,
        "bias": 10 / 30,
        "unbiased_variance": 5 / 30,
        "biased_variance": 3 / 30,
        "unlucky_variance": 2 / 30,
    }


@pytest.mark.parametrize("unit", ["item", "sequence"])
@given(cases())
def test_the_terms_match_their_definitions_and_add_up_exactly(unit, case):
    votes = tally(*case, unit)
    exact = by_definition(*case, unit)
    assert votes.terms()._asdict() == {term: float(share) for term, share in exact.items()}
    error, bias, unbiased, biased, unlucky, net = votes.counts.T
    assert np.array_equal(error, bias + unbiased - biased + unlucky)
    assert np.array_equal(net, error - bias)


@given(cases(max_labels=2))
def test_items_with_two_labels_have_no_unlucky_variance(case):
    assert tally(*case).terms().unlucky_variance == 0


@given(cases())
def test_one_label_against_the_rest_has_no_unlucky_variance(case):
    predictions, truth = case
    terms = tally(*one_against_rest(predictions, truth, "b")).terms()
    assert terms.unlucky_variance == 0
    assert terms.error == pytest.approx(np.mean((predictions == 1) != (truth.labels == 1)))


def test_whole_sequences_can_be_unlucky_with_two_labels():
    terms = decompose([[[0, 1]], [[0, 1]], [[1, 0]]], [[0, 0]], unit="sequence")
    assert (terms.bias, terms.unlucky_variance) == (1, 1 / 3)


@pytest.mark.parametrize("unit", ["item", "sequence"])
def test_a_tie_is_broken_without_looking_at_the_truth(unit):
    predictions = [[["x"]], [["z"]]]
    assert decompose(predictions, [["x"]], unit).bias + decompose(predictions, [["z"]], unit).bias == 1
    assert tally(np.array([[0], [1]]), Truth(np.array([1]), np.array([0, 1]), ("x", "z")), unit).tied.all()


def test_a_label_that_no_model_knows_is_bias_and_empty_sequences_are_skipped():
    assert decompose([[[], ["a"]], [[], ["a"]]], [[], ["new"]], "sequence") == (1, 1, 0, 0, 0)


@given(cases())
def test_labels_and_sequences_average_back_to_the_whole(case):
    votes = tally(*case)
    whole = votes.intervals()["value"].to_numpy()
    for frame, weights in [(votes.by_label(), "items"), (votes.by_sequence(), "length")]:
        assert np.average(frame[list(TERMS)], axis=0, weights=frame[weights]) == pytest.approx(whole)


@given(cases())
def test_the_leaves_of_the_case_tree_hold_every_vote(case):
    predictions, truth = case
    terms = tally(predictions, truth).terms()
    leaves = case_tree(terms).query("outcome != ''").set_index("case")
    assert leaves.groupby("outcome")["share"].sum().tolist() == pytest.approx([1 - terms.error, terms.error])
    shares = Counter()
    for sequence in range(len(truth)):
        shares.update(vote_spread(predictions, truth, sequence).groupby("case")["share"].sum().to_dict())
    assert [shares[leaf] / len(truth.labels) for leaf in leaves.index] == pytest.approx(
        leaves["share"].tolist()
    )


def test_with_two_labels_the_case_tree_ends_at_biased_variance():
    terms = decompose([[["a"]], [["a"]], [["b"]]], [["b"]])
    last = case_tree(terms, two_labels=True).iloc[-1]
    assert (last["case"], last["outcome"], last["of_parent"]) == ("biased variance", "right", 1 / 3)


def test_extreme_sequences_are_ranked_by_their_own_term():
    votes = tally(WORKED_CODES, WORKED_TRUTH)
    assert extreme_sequences(votes, "biased")["score"].tolist() == pytest.approx([1 / 2, 1 / 4])
    assert extreme_sequences(votes, "unstable")["score"].tolist() == pytest.approx([3 / 10, 5 / 20])
    assert extreme_sequences(votes, "unlucky")["score"].tolist() == pytest.approx([1 / 10, 1 / 20])
    assert extreme_sequences(tally(WORKED_CODES[:1], WORKED_TRUTH), "unstable").empty


def test_intervals_narrow_with_replicates_and_cover_the_limit():
    rng = np.random.default_rng(0)
    chances = rng.dirichlet([1, 0.4, 0.4], 120).cumsum(axis=1)
    truth = Truth(np.zeros(120, int), np.arange(0, 121, 3), ("a", "b", "c"))

    def intervals(n_replicates):
        return tally((rng.random((n_replicates, 120, 1)) > chances).sum(axis=2), truth).intervals()

    limit = intervals(5000)["value"]
    runs = [intervals(50) for _ in range(40)]
    coverage = np.mean([(run["value"] - limit).abs() <= run["replicate_margin"] for run in runs], axis=0)
    spread = np.std([run["value"] for run in runs], axis=0)
    assert coverage.min() >= 0.85
    assert (runs[0]["replicate_margin"] < 6 * spread).all()
    assert (intervals(400)["replicate_margin"] < runs[0]["replicate_margin"]).all()
    assert (runs[0]["margin"] > runs[0]["replicate_margin"]).all()
    assert intervals(1)["margin"].isna().all()


@pytest.mark.parametrize(
    ("predictions", "y", "message"),
    [
        ([], [["a"]], "at least one model"),
        ([[["a"]], [["a", "b"]]], [["a"]], r"predictions\[1\]"),
        ([["a"]], [["a"]], r"predictions\[0\]"),
        ([[[1]]], [1], r"y as \[sequence\]\[position\]"),
    ],
)
def test_bad_input_names_the_place(predictions, y, message):
    with pytest.raises(InputError, match=message):
        decompose(predictions, y)
