import os
import signal

import pytest

from seqexplore.engine.jobs.queue import Queue
from seqexplore.engine.plan import plan
from seqexplore.engine.runner import run, workers_for
from seqexplore.engine.spec import Spec
from seqexplore.engine.storage.store import Store

distributed = pytest.importorskip("distributed")


def test_a_cluster_that_loses_a_worker_gives_the_results_of_threads(empty_home, tmp_path):
    spec = Spec("digits", grids={"perceptron": {"iterations": [2, 5]}, "hmm": {}}, replicates=20)
    threaded = run(spec, progress=False)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        pids = client.run(os.getpid)
        queue = Queue(Store(tmp_path / "cluster.sqlite"), workers_for(client.get_executor()))
        job = queue.submit(plan(spec))
        busy = []
        while not busy and not job.ended.wait(0.01):
            busy = [worker for worker, tasks in client.processing().items() if tasks]
        os.kill(pids[busy[0]], getattr(signal, "SIGKILL", signal.SIGTERM))
        assert job.ended.wait(300)
        held = [name for name in cluster.scheduler.worker_plugins if name.startswith("seqexplore")]
    clustered = queue.results(plan(spec))
    assert len(held) == 1
    assert clustered.complete
    for one, other in zip(threaded.trials, clustered.trials, strict=True):
        assert one.predictions["test"].tobytes() == other.predictions["test"].tobytes()


def test_a_closed_client_fails_the_trials_and_does_not_hang(tmp_path):
    options = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        queue = Queue(Store(tmp_path / "cluster.sqlite"), workers_for(client))
    job = queue.submit(plan(Spec("digits", grids={"hmm": {}})))
    assert job.ended.wait(60)
    assert len(job.failures) == 1
