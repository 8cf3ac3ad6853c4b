import gc
import threading
import weakref
from dataclasses import replace

import pytest

from seqexplore.core import limits
from seqexplore.core.cancellation import checkpoint
from seqexplore.engine.jobs.job import Job
from seqexplore.engine.jobs.queue import Queue
from seqexplore.engine.plan import plan
from seqexplore.engine.runner import run_each, shared_queue, workers_for
from seqexplore.engine.spec import Spec
from seqexplore.engine.storage.store import Store
from seqexplore.learners.registry import register

PATIENCE = 60


class Gate:
    """A learner whose fits wait until the test lets them through."""

    def __init__(self):
        self.started, self.stopped = [], []
        self.checkpoint = checkpoint
        self.open = threading.Event()
        self.changed = threading.Condition()

    def learner(gate):
        class Gated:
            def __init__(self, number=0):
                self.number = number

            def fit(self, X, y):
                self.label = y[0][0]
                gate.note(gate.started, self.number)
                try:
                    while not gate.open.wait(0.01):
                        gate.checkpoint()
                finally:
                    gate.note(gate.stopped, self.number)

            def predict(self, X):
                return [[self.label] * len(sequence) for sequence in X]

        return Gated

    def note(self, events, number):
        with self.changed:
            events.append(number)
            self.changed.notify_all()

    def wait_for(self, condition):
        with self.changed:
            assert self.changed.wait_for(condition, PATIENCE)


@pytest.fixture
def gate():
    gate = Gate()
    register(gate.learner(), {"number": [0]})
    yield gate
    gate.open.set()


def queue_of(tmp_path, threads):
    return Queue(Store(tmp_path / "results.sqlite"), workers_for(threads))


def numbers(*values):
    return plan(Spec("digits", grids={"gated": {"number": values}}))


def test_equal_fits_run_once_and_stop_only_when_nobody_wants_them(gate, tmp_path):
    queue = queue_of(tmp_path, 2)
    ann, bob = queue.submit(numbers(1, 2), "ann"), queue.submit(numbers(2), "bob")
    gate.wait_for(lambda: len(gate.started) == 2)
    assert (queue.running("bob"), queue.job(numbers(1, 2), "bob")) == ([bob], None)
    queue.cancel(ann)
    gate.wait_for(lambda: gate.stopped == [1])
    gate.open.set()
    assert bob.ended.wait(PATIENCE)
    assert sorted(gate.started) == [1, 2]
    left = queue.results(numbers(1, 2), "ann")
    assert ([trial.params for trial in left.trials], left.failures) == ([{"number": 2}], {})


def test_a_cancelled_fit_is_tried_again(gate, tmp_path):
    queue = queue_of(tmp_path, 1)
    first = queue.submit(numbers(1))
    gate.wait_for(lambda: gate.started)
    queue.cancel(first)
    second = queue.submit(numbers(1))
    gate.wait_for(lambda: len(gate.started) == 2)
    gate.open.set()
    assert second.ended.wait(PATIENCE)
    assert queue.results(numbers(1)).complete
    assert second.progress()[:2] == (1, 1)


def test_a_cancelled_fit_that_cannot_stop_holds_up_no_job(gate, tmp_path):
    gate.checkpoint = lambda: None
    queue = queue_of(tmp_path, 1)
    stuck = queue.submit(numbers(1))
    gate.wait_for(lambda: gate.started)
    queue.cancel(stuck)
    assert queue.submit(plan(Spec("digits", grids={"hmm": {"alpha": [0.1, 1]}}))).ended.wait(PATIENCE)
    assert not gate.stopped


def test_a_large_job_of_long_fits_starves_nobody(gate, tmp_path):
    queue = queue_of(tmp_path, 1)
    large = queue.submit(numbers(*range(50)), "ann")
    gate.wait_for(lambda: gate.started)
    small = queue.submit(plan(Spec("digits", grids={"hmm": {"alpha": [0.1, 1]}})), "bob")
    assert small.ended.wait(PATIENCE)
    assert (gate.started, large.running) == ([0], True)
    queue.cancel(large)


def test_fits_are_admitted_within_the_memory_budget(gate, tmp_path):
    queue, wanted = queue_of(tmp_path, 4), numbers(1, 2, 3)
    job = queue.submit(replace(wanted, memory=dict.fromkeys(wanted.fits, limits.memory_budget() // 2)))
    gate.wait_for(lambda: len(gate.started) == 2)
    assert len(job.waiting) == 1
    gate.open.set()
    assert job.ended.wait(PATIENCE)
    assert sorted(gate.started) == [1, 2, 3]


def test_a_job_that_is_submitted_again_is_let_go(gate, tmp_path):
    gate.open.set()
    queue = queue_of(tmp_path, 1)
    first = weakref.ref(queue.submit(numbers(1)))
    queue.drain(PATIENCE)
    queue.submit(numbers(1))
    gc.collect()
    assert first() is None


def test_fits_go_on_while_the_disk_is_busy_and_are_then_stored_together(tmp_path, monkeypatch):
    queue, wanted = queue_of(tmp_path, 1), plan(Spec("digits", grids={"hmm": {"alpha": [1, 2, 3, 4, 5]}}))
    put, submit, sizes, last_began = queue.store.put, queue._workers.submit, [], threading.Event()

    def noting(corpus, fit, is_cancelled):
        if fit.params["alpha"] == 5:
            last_began.set()
        return submit(corpus, fit, is_cancelled)

    def slowly(outcomes):
        assert last_began.wait(PATIENCE)
        sizes.append(len(outcomes))
        put(outcomes)

    monkeypatch.setattr(queue._workers, "submit", noting)
    monkeypatch.setattr(queue.store, "put", slowly)
    assert queue.submit(wanted).ended.wait(2 * PATIENCE)
    assert queue.results(wanted).complete
    assert sum(sizes) == 5 > len(sizes)


def test_the_next_experiment_trains_while_results_are_studied_and_stops_with_the_reader(gate, empty_home):
    coming = run_each([Spec("digits", grids={"hmm": {"alpha": [1]}}), numbers(1).spec], None, False)
    assert next(coming).complete
    gate.wait_for(lambda: gate.started)
    coming.close()
    gate.wait_for(lambda: gate.stopped)
    assert not shared_queue().running()


def test_progress_counts_whole_fits_and_weighs_each_learner_by_its_own_cost(monkeypatch):
    grids = {"perceptron": {"iterations": [1, 2]}, "hmm": {"alpha": [0.1, 1, 10]}}
    monkeypatch.setattr("time.monotonic", lambda: 0.0)
    job = Job(plan(Spec("digits", grids=grids)), "ann", "", [])
    monkeypatch.setattr("time.monotonic", lambda: 5.0)
    perceptron, hmm = (list(fit.stages) for fit in job.fits[:2])
    job.settle(perceptron[:1], 9)
    assert job.progress() == (0, 4, None)
    job.settle(perceptron, 9)
    assert job.progress() == pytest.approx((1, 4, 15))
    job.settle(hmm, 1)
    assert job.progress() == pytest.approx((2, 4, 1))
