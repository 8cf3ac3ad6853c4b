import numpy as np
import pytest
import scipy.stats

from seqexplore.analysis.estimates import Estimate, all_positive, in_points, together

ONES = np.ones(40)


def near(value, error=0.01):
    return Estimate(value, np.tile([error, -error], 5000) / 100, np.full(10_000, 1e-4))


@pytest.mark.parametrize(("n", "tolerance"), [(9, 1e-12), (40, 0.01), (300, 0.01)])
def test_the_interval_ends_where_scipys_sign_flip_test_begins_to_reject(n, tolerance):
    values = np.random.default_rng(1).exponential(0.1, n) - 0.09
    found = Estimate.ratio(values, np.ones(n))

    def p_value(supposed):
        test = scipy.stats.permutation_test((values - supposed,), np.mean, permutation_type="samples", rng=0)
        return test.pvalue

    assert found.p_value == pytest.approx(p_value(0), abs=2 * tolerance)
    for end, outward in zip(found.interval, [-1e-9, 1e-9], strict=True):
        assert p_value(end + outward) - tolerance <= 0.05 < p_value(end - outward) + tolerance


def test_the_interval_leaves_out_zero_just_where_the_test_rejects_even_as_printed():
    rng, signs = np.random.default_rng(0), set()
    for n in [1, 2, 5, 6, 7, 12, 40, 3000] * 8:
        counts = rng.choice([-1, 0, 1], n, p=[0.01, 0.99 - (share := min(0.9, 8 / n)), share])
        found = Estimate.ratio(counts, rng.integers(1, 30, n))
        _, low, high = (float(each.replace("−", "-")) for each in in_points(found.value, *found.interval))
        assert (found.p_value <= 0.05) == (found.sign != 0) == (low > 0 or high < 0)
        assert found.p_value > 0 and np.isnan(low) == (n < 6) and (found * -1).sign == -found.sign
        signs.add(found.sign)
    assert signs == {-1, 0, 1}


def test_a_correction_widens_the_intervals_with_the_test():
    assert [each.sign for each in map(near, [0.021, 0.05, 0, 0])] == [1, 1, 0, 0]
    corrected = together(map(near, [0.021, 0.05, 0, 0]))
    assert [each.sign for each in corrected] == [0, 1, 0, 0] and corrected[0].interval[0] < 0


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
    assert near(0.005).change() == "does not measurably change (0.50 points, −1.45 to 2.45)"
    assert Estimate.ratio(np.ones(1), np.ones(1)).sign == 0
