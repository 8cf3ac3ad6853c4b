"""Fits on a Dask cluster. Importing this needs the `dask` extra."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from distributed import Client, WorkerPlugin, get_worker

from seqexplore.core.errors import InputError
from seqexplore.data.corpus import Corpus
from seqexplore.engine.fitting import Fit, run_fit
from seqexplore.engine.jobs.workers import Workers
from seqexplore.engine.sample import content_key
from seqexplore.engine.storage.trial import Outcome

_RECOUNT_SECONDS = 5


class _HeldCorpus(WorkerPlugin):
    """As a plugin, a corpus reaches each worker once, even one that joins or restarts later."""

    idempotent = True

    def __init__(self, corpus: Corpus) -> None:
        self.name = f"seqexplore-{content_key(corpus)}"
        self.corpus = corpus


def _run_on_worker(plugin: str, fit: Fit) -> dict[str, Outcome]:
    return run_fit(get_worker().plugins[plugin].corpus, fit)


class ClusterWorkers(Workers):
    def __init__(self, cluster: Any) -> None:
        """`cluster` is a scheduler's address, a client, or a client's executor."""
        self._client = _connect(cluster) if isinstance(cluster, str) else getattr(cluster, "_client", cluster)
        super().__init__(self._client.get_executor(pure=False), 1)
        self._sent: set[str] = set()
        self._sending = threading.Lock()
        self._counted = -math.inf

    @property
    def count(self) -> int:
        if time.monotonic() > self._counted + _RECOUNT_SECONDS:
            # Twice the threads, so that no worker idles while a result travels.
            with suppress(Exception):  # a client that is closed or cut off fails in `submit`, with a reason
                self._count = 2 * max(sum(self._client.nthreads().values()), 1)
            self._counted = time.monotonic()
        return self._count

    @property
    def memory(self) -> float:
        return math.inf  # Dask watches its workers' memory itself

    def submit(
        self, corpus: Corpus, fit: Fit, is_cancelled: Callable[[], bool]
    ) -> Future[dict[str, Outcome]]:
        plugin = _HeldCorpus(corpus)
        with self._sending:
            if plugin.name not in self._sent:
                self._client.register_plugin(plugin)
                self._sent.add(plugin.name)
        return self._executor.submit(_run_on_worker, plugin.name, fit)


def _connect(address: str) -> Client:
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error
