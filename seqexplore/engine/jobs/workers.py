"""Where fits run: any `concurrent.futures.Executor`."""

from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial

from seqexplore.core import limits
from seqexplore.core.turns import give_way
from seqexplore.data.corpus import Corpus
from seqexplore.engine.fitting import Fit, run_fit
from seqexplore.engine.storage.trial import Outcome


class Workers:
    def __init__(self, executor: Executor, count: int) -> None:
        self._executor = executor
        self._count = count

    @property
    def count(self) -> int:
        """How many fits to keep running."""
        return self._count

    @property
    def memory(self) -> float:
        """The bytes that running fits may need between them."""
        return limits.memory_budget()

    def submit(
        self, corpus: Corpus, fit: Fit, is_cancelled: Callable[[], bool]
    ) -> Future[dict[str, Outcome]]:
        if isinstance(self._executor, ThreadPoolExecutor):
            return self._executor.submit(run_fit, corpus, fit, partial(_at_a_checkpoint, is_cancelled))
        return self._executor.submit(run_fit, corpus, fit)


def _at_a_checkpoint(is_cancelled: Callable[[], bool]) -> bool:
    give_way()
    return is_cancelled()
