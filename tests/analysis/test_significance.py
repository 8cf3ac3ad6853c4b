import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score

from seqexplore.analysis.measures import MEASURES, loss, tally
from seqexplore.analysis.significance import compare, holm, intervals, sign_flip, verdict
from seqexplore.analysis.truth import Truth
from seqexplore.core.arrays import offsets_of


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


def test_the_sign_flip_test_of_f1_equals_swapping_and_rescoring():
    truth, predictions = models(4, 5, [0.2, 0.6])
    a, b = predictions.values()
    gaps = []
    for bits in range(32):
        swapped = np.repeat(bits >> np.arange(5) & 1, truth.lengths)
        first, second = (
            f1_score(truth.labels, np.where(swapped, *pair), average="macro") for pair in [(a, b), (b, a)]
        )
        gaps.append(abs(first - second))
    row = compare("macro_f1_loss", truth, predictions).iloc[0]
    assert row["p_value"] == np.mean(np.array(gaps) >= gaps[0] - 1e-12) < 1
    assert np.isnan(row["p_t"])


def test_with_no_real_difference_about_one_test_in_twenty_rejects():
    rows = [compare("average_loss", *models(seed, 60, [0.3, 0.3])).iloc[0] for seed in range(400)]
    for test in ("p_value", "p_t"):
        assert 0.025 <= np.mean([row[test] <= 0.05 for row in rows]) <= 0.075
    assert 0.01 <= np.mean([row["p_mcnemar"] <= 0.05 for row in rows]) <= 0.06  # exact, so cautious
    assert 0.025 <= np.mean([not row["low"] <= 0 <= row["high"] for row in rows]) <= 0.09


def test_holm_keeps_false_claims_among_many_pairs_rare():
    pairs = [(a, b) for a in range(6) for b in range(a)]
    found = []
    for seed in range(200):
        truth, predictions = models(seed, 40, [0.3] * 6)
        found.append(sign_flip([tally("item_error", truth, each) for each in predictions.values()], pairs))
    assert np.mean([p.min() <= 0.05 for p in found]) > 0.25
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
        ((0.029, 0.024, 0.034, 0.001, True), "SLE is better than CRF by 2.9 points, 2.4 to 3.4."),
        ((-0.002, -0.005, 0.001, 0.2, False), "on this test set: CRF leads by 0.20 points, −0.10 to 0.50."),
        (
            (0.02, 0.001, 0.04, 0.04, False),
            "how many pairs were tested: SLE leads by 2.0 points, 0.1 to 4.0.",
        ),
        (
            (0, 0, 0, 1, False),
            "not distinguishable on this test set: the difference is 0.0 points, 0.0 to 0.0.",
        ),
    ],
)
def test_the_verdict_is_a_plain_sentence(figures, sentence):
    pair = dict(zip(["difference", "low", "high", "p_value", "distinguishable"], figures, strict=True))
    assert verdict({"first": "CRF", "second": "SLE", **pair}).endswith(sentence)
