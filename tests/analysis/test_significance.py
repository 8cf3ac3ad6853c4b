from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score

from seqexplore.analysis.estimates import holm
from seqexplore.analysis.measures import MEASURES, loss
from seqexplore.analysis.significance import compare, difference, estimate, intervals, p_text, verdict
from seqexplore.analysis.truth import Truth
from seqexplore.core.disk.arrays import offsets_of


def models(seed, sequences, error_rates):
    """Mistakes come in clumps, so a test that took items as its unit would reject far too often."""
    random = np.random.default_rng(seed)
    lengths = random.integers(1, 12, sequences)
    labels = random.integers(3, size=lengths.sum())
    truth = Truth(labels, offsets_of(lengths), ("O", "B-X", "I-X"), random.random(len(labels)) < 0.3)
    predictions = {}
    for name, rate in zip("abcdefgh", error_rates, strict=False):
        chance = np.repeat(random.beta(rate, 1 - rate, sequences), lengths)
        predictions[name] = (labels + (random.random(len(labels)) < chance)) % 3
    return truth, predictions


def by_sequence(truth, predictions):
    return [
        np.array([wrong.mean() for wrong in np.split(predicted != truth.labels, truth.offsets[1:-1])])
        for predicted in predictions.values()
    ]


def mean_difference(a, b, axis):
    return np.mean(a - b, axis=axis)


@pytest.mark.parametrize(("sequences", "tolerance"), [(10, 1e-12), (150, 0.03)])
def test_the_tests_agree_with_scipy(sequences, tolerance):
    truth, predictions = models(3, sequences, [0.2, 0.27])
    a, b = by_sequence(truth, predictions)
    row = compare("average_loss", truth, predictions).iloc[0]
    flips = stats.permutation_test((a, b), mean_difference, permutation_type="samples", rng=0)
    assert row["difference"] == pytest.approx(a.mean() - b.mean())
    assert row["p_value"] == pytest.approx(flips.pvalue, abs=tolerance)
    assert row["p_t"] == pytest.approx(stats.ttest_rel(a, b).pvalue)
    discordant = stats.binomtest(int(np.sum((a > 0) & (b == 0))), int(np.sum((a > 0) != (b > 0))))
    assert row["p_mcnemar"] == pytest.approx(discordant.pvalue)


def test_the_intervals_agree_with_scipy():
    truth, predictions = models(1, 400, [0.2, 0.3])
    a, b = by_sequence(truth, predictions)
    alone = stats.bootstrap((a,), np.mean, method="percentile", rng=0).confidence_interval
    paired = stats.bootstrap((a, b), mean_difference, paired=True, method="percentile", rng=0)
    ours = (
        intervals("average_loss", truth, predictions).iloc[0],
        compare("average_loss", truth, predictions).iloc[0],
    )
    for row, expected in zip(ours, [alone, paired.confidence_interval], strict=True):
        assert [row["low"], row["high"]] == pytest.approx(list(expected), abs=0.004)


def test_the_test_of_f1_is_close_to_swapping_and_rescoring():
    truth, predictions = models(4, 7, [0.2, 0.6])
    a, b = predictions.values()
    gaps = []
    for bits in range(64):
        swapped = np.repeat(bits >> np.arange(7) & 1, truth.lengths)
        first, second = (
            f1_score(truth.labels, np.where(swapped, *pair), average="macro") for pair in [(a, b), (b, a)]
        )
        gaps.append(abs(first - second))
    row = compare("macro_f1_loss", truth, predictions).iloc[0]
    assert row["p_value"] == pytest.approx(np.mean(np.array(gaps) >= gaps[0] - 1e-12), abs=0.04)
    assert np.isnan(row["p_t"])


@pytest.mark.parametrize("measure", MEASURES)
def test_a_difference_is_shared_out_among_the_sequences_that_differ(measure):
    truth, predictions = models(2, 30, [0.2])
    truth, first = replace(truth, names=(*truth.names, "B-Y")), predictions["a"]
    second = np.concatenate([np.full(truth.offsets[3], 3), first[truth.offsets[3] :]])
    found = difference(measure, truth, first, second)
    terms = found.shifts + found.value * found.weights
    assert terms[:3].sum() == pytest.approx(loss(measure, truth, first) - loss(measure, truth, second))
    assert terms[3:] == pytest.approx(0)


def test_one_item_of_a_rare_label_proves_nothing():
    labels = np.append(np.arange(200) % 2, 2)
    truth = Truth(labels, np.arange(202), ("a", "b", "rare"))
    row = compare("macro_f1_loss", truth, {"right": labels, "wrong": labels % 2}).iloc[0]
    assert row["difference"] < -0.3 and not row["distinguishable"]


def test_groups_are_the_unit_and_too_few_are_said_to_be():
    truth, predictions = models(0, 240, [0.1, 0.4])
    rows = {
        n: compare("item_error", replace(truth, groups=np.arange(240) % n * 3), predictions).iloc[0]
        for n in (1, 5, 8)
    }
    assert [row["p_value"] for row in rows.values()] == [1, 2 / 2**5, 2 / 2**8]
    assert verdict(rows[1]).endswith("but 1 group is too few to test.")
    assert verdict(rows[5]).endswith("but 5 groups are too few to test.")
    assert verdict(rows[8]).startswith("a is better") and verdict(rows[8]).endswith(", over 8 groups).")


def test_with_no_real_difference_about_one_test_in_twenty_rejects():
    rows = [compare("average_loss", *models(seed, 60, [0.3, 0.3])).iloc[0] for seed in range(400)]
    for test in ("p_value", "p_t"):
        assert 0.025 <= np.mean([row[test] <= 0.05 for row in rows]) <= 0.075
    assert 0.01 <= np.mean([row["p_mcnemar"] <= 0.05 for row in rows]) <= 0.06  # exact, so cautious
    assert 0.025 <= np.mean([not row["low"] <= 0 <= row["high"] for row in rows]) <= 0.09


def test_holm_keeps_false_claims_among_many_pairs_rare():
    found = []
    for seed in range(200):
        truth, predictions = models(seed, 40, [0.3] * 4)
        losses = [estimate("item_error", truth, each) for each in predictions.values()]
        found.append(np.array([(losses[a] - losses[b]).p_value for a in range(4) for b in range(a)]))
    assert np.mean([p.min() <= 0.05 for p in found]) > 0.15
    assert np.mean([holm(p).min() <= 0.05 for p in found]) <= 0.075
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


@pytest.mark.parametrize("measure", MEASURES)
def test_every_measure_finds_a_real_difference_and_no_other(measure):
    truth, predictions = models(0, 200, [0.1, 0.4])
    predictions["copy"] = predictions["a"]
    table = intervals(measure, truth, predictions)
    assert table["loss"].tolist() == [loss(measure, truth, each) for each in predictions.values()]
    assert ((table["low"] < table["loss"]) & (table["loss"] < table["high"])).all()
    pairs = compare(measure, truth, predictions, against="a").set_index("first")
    assert pairs["distinguishable"].to_dict() == {"b": True, "copy": False}
    assert pairs.loc["copy", ["low", "high", "p_value", "p_mcnemar"]].tolist() == pytest.approx([0, 0, 1, 1])


def test_one_model_has_nothing_to_be_compared_with():
    assert compare("average_loss", *models(0, 5, [0.2])).empty


@pytest.mark.parametrize(
    ("figures", "sentence"),
    [
        (
            (0.029, 0.024, 0.034, 0.95, True),
            "SLE is better than CRF by 2.9 points (95% interval: 2.4 to 3.4).",
        ),
        ((0.029, 0.0002, 0.054, 0.95, True), "than CRF by 2.90 points (95% interval: 0.02 to 5.40)."),
        (
            (-0.002, -0.005, 0.001, 0.95, False),
            "on this test set: CRF leads by 0.20 points (95% interval: −0.10 to 0.50).",
        ),
        (
            (0.02, -0.001, 0.04, 0.99, False),
            "2.0 points (95% interval: −0.1 to 4.0, allowing for the pairs tested).",
        ),
        ((0, 0, 0, 0.95, False), "CRF and SLE tie on this test set: their losses are the same."),
    ],
)
def test_the_verdict_is_a_plain_sentence(figures, sentence):
    pair = dict(zip(["difference", "low", "high", "confidence", "distinguishable"], figures, strict=True))
    assert verdict({"first": "CRF", "second": "SLE", "units": 99, "unit": "sequence", **pair}).endswith(
        sentence
    )


def test_a_p_value_never_prints_as_zero_nor_on_the_wrong_side_of_the_level():
    assert list(map(p_text, [1e-40, 0.05, 0.0502, 1, np.nan])) == ["< 0.001", "0.050", "0.051", "1.000", ""]
