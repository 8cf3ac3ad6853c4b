import subprocess
import threading
import time
from functools import partial

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

import seqexplore as sx
from seqexplore.core import interruption
from seqexplore.core.cancellation import cancellable
from seqexplore.core.errors import Cancelled
from seqexplore.core.interruption import borrowed_seconds, interruptible, killable
from seqexplore.features import kernel_map
from seqexplore.features.encoder import forget_encodings


def test_a_cancel_ends_a_classifier_that_has_no_checkpoints():
    started, ended = threading.Event(), threading.Event()

    class Slow(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            try:
                started.set()
                for _ in range(3000):
                    time.sleep(0.01)
            except SystemExit:
                ended.set()

        def predict(self, X):
            raise AssertionError

    with cancellable(started.is_set), pytest.raises(Cancelled):
        sx.SlidingWindow(Slow()).fit([list("ab")], [list("xy")])
    assert ended.wait(20)


def test_nobody_waits_for_a_call_into_c():
    held = threading.Lock()
    with held, cancellable(lambda: True), pytest.raises(Cancelled):
        interruptible(held.acquire)


def test_results_errors_and_time_come_back_from_the_thread():
    before = borrowed_seconds()
    with cancellable(lambda: False):
        assert interruptible(lambda: sum(range(3_000_000))) == 4_499_998_500_000
        with pytest.raises(ZeroDivisionError):
            interruptible(lambda: 1 / 0)
    assert borrowed_seconds() > before


@pytest.fixture
def children(monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1])
    return started


def test_a_cancel_kills_the_process(children):
    with cancellable(lambda: bool(children)), pytest.raises(Cancelled):
        killable(partial(time.sleep, 60))
    assert children[0].returncode not in (None, 0)


def test_what_fails_in_the_process_is_raised_here(monkeypatch):
    with cancellable(lambda: False):
        with pytest.raises(ValueError, match="invalid literal"):
            killable(partial(int, "x"))
        monkeypatch.setattr(interruption.sys, "executable", "no-such-program")
        assert killable(partial(int, "7")) == 7


def test_a_large_kernel_is_decomposed_in_a_process_and_gives_the_same_model(children, monkeypatch):
    monkeypatch.setattr(kernel_map, "_MOST_QUICK_RANK", 10)
    X, y = [np.random.default_rng(0).normal(size=(40, 3))], [list("xy") * 20]
    plain = sx.AveragedPerceptron(kernel="rbf", kernel_rank=20).fit(X, y)
    forget_encodings()
    with cancellable(lambda: False):
        apart = sx.AveragedPerceptron(kernel="rbf", kernel_rank=20).fit(X, y)
    assert [child.returncode for child in children] == [0]
    assert np.array_equal(apart.weights_, plain.weights_)
