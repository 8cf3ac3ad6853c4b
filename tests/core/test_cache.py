import numpy as np
import pandas as pd
import pytest

import seqexplore as sx
from seqexplore.core import cache
from seqexplore.core.cache import BoundedCache, Budget, blocks_of
from seqexplore.data import datasets

MB = 2**20


def block(megabytes=1):
    return np.zeros(megabytes * MB, np.uint8)


def size(value):
    return sum(blocks_of(value).values())


@pytest.fixture
def budget(monkeypatch):
    monkeypatch.setattr(cache, "SHARED", Budget(int(4.5 * MB)))
    return cache.SHARED


def test_caches_share_the_budget_and_the_least_recently_used_value_goes(budget):
    first, second = BoundedCache(), BoundedCache()
    for key in "abca":
        first.get(key, block)
    for key in "xy":
        second.get(key, block)
    assert [key in first for key in "abc"] + [key in second for key in "xy"] == [
        True,
        False,
        True,
        True,
        True,
    ]
    assert budget.used == pytest.approx(4 * MB, rel=0.01)
    first.clear()
    assert budget.used == pytest.approx(2 * MB, rel=0.01)


def test_an_array_that_several_values_hold_counts_once_and_until_the_last_goes(budget):
    first, second, shared = BoundedCache(), BoundedCache(), block(2)
    first.get("whole", lambda: shared)
    for key in range(5):
        second.get(key, lambda: {"view": shared[:10]})
    assert budget.used == pytest.approx(2 * MB, rel=0.01)
    first.clear()
    assert budget.used == pytest.approx(2 * MB, rel=0.01)
    second.clear()
    assert budget.used == 0


def test_a_value_larger_than_the_budget_stays_and_leaves_room_to_work(budget):
    corpora, work = BoundedCache(), BoundedCache()
    corpora.get("huge", lambda: block(10))
    for key in range(9):
        work.get(key, block)
    assert "huge" in corpora
    assert [key for key in range(9) if key in work] == [4, 5, 6, 7, 8]  # half as much again


def test_state_is_never_pushed_out_by_other_caches(budget):
    state, other = BoundedCache(keep=2), BoundedCache()
    for key in "abc":
        state.get(key, lambda: block(3))
    for key in range(9):
        other.get(key, block)
    assert [key in state for key in "abc"] == [False, True, True]


def test_sizes_count_what_a_value_holds():
    words = [f"{number:051}" for number in range(50_000)]  # 100 bytes each, and 8 in the list
    assert size(words) == pytest.approx(108 * 50_000, rel=0.1)
    assert size(pd.DataFrame({"a": np.zeros(MB)})) == pytest.approx(8 * MB, rel=0.01)
    shared = block()
    assert size([(number, shared) for number in range(1_000)]) == pytest.approx(MB, rel=0.15)
    assert size(sx.Corpus.from_lists([np.zeros((1_024, 1_024))], [[0] * 1_024])) == pytest.approx(
        8 * MB, rel=0.02
    )


def test_a_loaded_dataset_is_known_by_its_name_after_it_leaves_the_cache():
    data = sx.load("label-bias")
    datasets._loaded.clear()
    assert sx.Source.of(data).dataset == "label-bias"
