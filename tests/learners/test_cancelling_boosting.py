from itertools import count

import pytest

import seqexplore as sx
from seqexplore.core.cancellation import Cancelled, cancellable


def test_boosted_trees_can_be_cancelled_between_rounds():
    """On toy data boosting ends after a round or two, before there is anything to cancel."""
    data, checks = sx.load("sample-sounds"), count()
    with cancellable(lambda: next(checks) > 15), pytest.raises(Cancelled):
        sx.SlidingWindow(sx.BoostedC45(10), 3).fit(data.X, data.y)
