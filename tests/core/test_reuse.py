import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from seqexplore.core import cache, reuse
from seqexplore.core.reuse import reused, reusing


@pytest.fixture
def calls():
    return []


@pytest.fixture
def table_of(calls):
    """A reused function that records its calls."""

    @reused
    def make(*given, **named):
        calls.append(len(calls))
        return pd.DataFrame({"call": calls[-1:]})

    return make


class Thing:
    pass


def test_nothing_is_shared_outside_the_app(table_of, calls):
    table_of(1), table_of(1)
    assert len(calls) == 2


def test_equal_arguments_share_one_result_and_all_others_have_their_own(table_of, calls):
    def arguments():
        frames = [{"a": [1]}, {"a": [1.0]}, {"a": [2]}, {"b": [1]}, {"a": [None]}, {"a": [np.nan]}]
        return [1, 1.0, True, "1", None, [1], (1,), {1: 2}, {1: 3}, *things, *map(pd.DataFrame, frames)]

    things = [Thing(), Thing()]
    with reusing():
        for each in [*arguments(), *arguments()]:
            table_of(each), table_of(named=each)
    assert len(calls) == 2 * len(arguments())


def test_an_argument_that_could_change_unnoticed_is_never_trusted(table_of, calls):
    array = np.zeros(3)
    with reusing():
        table_of([array]), table_of([array])
    assert len(calls) == 2


def test_a_caller_may_alter_its_table(table_of):
    with reusing():
        mine = table_of()
        mine.loc[0, "call"] = 7
        assert table_of()["call"].tolist() == [0]


def test_thirty_who_ask_at_once_wait_for_one_call(calls):
    bell, asking = threading.Barrier(30), threading.Semaphore(0)

    @reused
    def slow():
        calls.append(all(asking.acquire(timeout=60) for _ in range(30)))
        return Thing()

    @reusing()
    def ask(_):
        bell.wait()
        asking.release()
        return slow()

    with ThreadPoolExecutor(30) as room:
        assert len(set(room.map(ask, range(30)))) == 1 and calls == [True]


def test_results_stay_within_the_budget_and_keep_no_argument_alive(monkeypatch):
    monkeypatch.setattr(cache, "SHARED", budget := cache.Budget(100_000))
    monkeypatch.setattr(reuse, "_kept", cache.BoundedCache())
    make, things = reused(lambda _: np.zeros(10_000, np.uint8)), [Thing() for _ in range(50)]
    with reusing():
        for place in range(50):
            make(things[place])
    assert 80_000 < budget.used <= 100_000
    last = weakref.ref(things.pop())
    gc.collect()
    assert last() is None
