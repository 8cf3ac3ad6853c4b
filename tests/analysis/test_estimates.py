import numpy as np
import pytest
import scipy.stats

from seqexplore.analysis.estimates import Estimate, all_positive

ONES = np.ones(40)


def near(value, error=0.01):
    return Estimate(value, np.array([error]), 1000)


def test_a_difference_of_means_is_scipys_paired_t_test():
    first = np.random.default_rng(0).random(40)
    second = first + np.random.default_rng(1).normal(0.02, 0.1, 40)
    difference = Estimate.ratio(first, ONES) - Estimate.ratio(second, ONES)
    expected = scipy.stats.ttest_rel(first, second)
    assert difference.p_value == pytest.approx(expected.pvalue)
    assert difference.value + difference.margin == pytest.approx(expected.confidence_interval().high)


def test_the_interval_of_a_ratio_covers_the_truth_95_times_in_100():
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, 20, size=(1000, 60))
    found = [Estimate.ratio(rng.binomial(each, rng.beta(3, 7, 60)), each) for each in lengths]
    assert np.mean([abs(each.value - 0.3) <= each.margin for each in found]) == pytest.approx(0.95, abs=0.02)


def test_a_mean_over_the_same_sequences_is_no_surer_than_one_of_them():
    one = Estimate.ratio(np.arange(40.0), ONES)
    assert Estimate.mean([one, one, one]).margin == pytest.approx(one.margin)


@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        ([0.03, 0.05], "holds"),
        ([0.03, 0.01], "not distinguishable"),
        ([0.03, -0.03], "does not hold"),
        ([-0.021], "does not hold"),
        ([-0.021, 0, 0, 0], "not distinguishable"),
        ([], "not distinguishable"),
    ],
)
def test_verdicts(values, verdict):
    assert all_positive(map(near, values)) == verdict


def test_changes_are_put_into_words_whichever_way_they_fall():
    assert near(-0.05).change() == "falls by 5.0 points (3.0 to 7.0)"
    assert (0.1 - near(0.05)).change() == "rises by 5.0 points (3.0 to 7.0)"
    assert near(0.005).change() == "does not measurably change (0.50 points, −1.46 to 2.46)"
    assert Estimate.ratio(np.ones(1), np.ones(1)).sign == 0
