"""Runs one fit, on whichever thread or machine the runner chose."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from seqexplore.analysis.measures import loss
from seqexplore.analysis.truth import Truth
from seqexplore.core.blas import one_blas_thread
from seqexplore.core.cache import BoundedCache
from seqexplore.core.cancellation import cancellable, checkpoint
from seqexplore.core.disk.arrays import Array
from seqexplore.core.interruption import borrowed_seconds
from seqexplore.core.jit.clock import compile_seconds
from seqexplore.core.machine import thread_seconds
from seqexplore.data.column import Column
from seqexplore.data.corpus import Corpus
from seqexplore.data.groups import bootstrap
from seqexplore.data.splits import PARTS, Split
from seqexplore.engine.sample import compact_codes, content_key, label_order
from seqexplore.engine.storage.passes import LONGEST_COPIED, Passes, Row
from seqexplore.engine.storage.trial import Outcome
from seqexplore.learners.base import Learner
from seqexplore.learners.family import Family
from seqexplore.learners.registry import family


def silence_convergence_warnings() -> None:
    """For programs that show each trial's `converged` themselves. The filter is the whole process's."""
    warnings.filterwarnings("ignore", category=ConvergenceWarning)


@dataclass(frozen=True, eq=False)
class Fit:
    """The unit of work. It yields a trial for each of `stages`."""

    split: Split
    learner: str
    params: dict[str, Any]  # without the staged parameter
    stages: dict[str, Any]  # a trial's key to its value of the staged parameter, if there is one
    replicate: int | None = None
    seed: int = 0  # of the bootstrap
    custom: Family | None = None  # a learner that other processes do not know by name

    @property
    def family(self) -> Family:
        return self.custom or family(self.learner)


class _Parts(NamedTuple):
    corpora: dict[str, Corpus]
    labels: tuple[object, ...]


_taken: BoundedCache[_Parts] = BoundedCache()


def _parts(corpus: Corpus, split: Split) -> _Parts:
    return _taken.get(
        (content_key(corpus), split.key),
        lambda: _Parts(
            {part: corpus.take(getattr(split, part)) for part in PARTS}, label_order(corpus, split)
        ),
    )


def training_data(corpus: Corpus, split: Split, replicate: int | None, seed: int) -> Corpus:
    """A split's training sequences, or a bootstrap replicate of them."""
    train = _parts(corpus, split).corpora["train"]
    if replicate is None:
        return train
    return train.take(bootstrap(len(train), train.X.groups, np.random.default_rng([seed, 3, replicate])))


def run_fit(corpus: Corpus, fit: Fit, is_cancelled: Callable[[], bool] = lambda: False) -> dict[str, Outcome]:
    """Train, predict, and return the outcomes by trial key."""
    with cancellable(is_cancelled), one_blas_thread():
        checkpoint()
        train = training_data(corpus, fit.split, fit.replicate, fit.seed)
        recorder = _Recorder(
            _parts(corpus, fit.split),
            full=fit.replicate is None,
            shares=len(fit.stages) > 1,
            neural=fit.family.has("neural"),
        )
        model = fit.family.build(**fit.params)
        if fit.family.staged is None:
            model.fit(train.X, train.labels, recorder.watch)
            return dict.fromkeys(fit.stages, recorder.outcome(model))
        stages = model.fit_stages(train.X, train.labels, list(fit.stages.values()), recorder.watch)
        outcomes = {value: recorder.outcome(stage) for value, stage in stages}
        return {key: outcomes[value] for key, value in fit.stages.items()}


class _Recorder:
    """Turns a model into an outcome, and keeps its own work off the training clock."""

    def __init__(self, parts: _Parts, full: bool, shares: bool, neural: bool) -> None:
        self._parts = parts
        self._full = full
        self._keeps_weights = full and neural
        self._passes = Passes([]) if shares else None
        self._losses: dict[int, dict[str, float]] = {}
        self._started = _clock()

    def watch(self, number: int, current: Callable[[], Learner]) -> None:
        # Scoring costs about as much as a pass, so do it at 1, 2, 3, 4, 6, 8, 12, 16, ...
        if self._full and number // (number & -number) in (1, 3):
            with self._off_the_clock():
                model = current()
                self._losses[number] = self._scored(
                    lambda part: self._renumbered(model, self._codes(model, part))
                )

    def outcome(self, model: Learner) -> Outcome:
        seconds = _clock() - self._started
        with self._off_the_clock():
            own = {part: self._codes(model, part) for part in (PARTS if self._full else ["test"])}
            predictions = {part: self._renumbered(model, codes) for part, codes in own.items()}
            for part in [part for part in own if part != "train"]:
                corpus = self._parts.corpora[part]
                guided = model.revise_given_history(
                    corpus.X, corpus.labels.codes_in(model.classes_), own[part]
                )
                if guided is not None:
                    predictions[f"{part}_given_history"] = self._renumbered(model, guided)
            shared, n_shared = self._shared(model.history_)
            rows = self._with_losses(model.history_[n_shared:])
            if rows and self._full:
                rows[-1] |= self._scored(predictions.__getitem__)
            weights = model.get_state() if self._keeps_weights else {}
        checkpoint()  # compiled code cannot raise, so it may have given up and returned nonsense
        facts = (seconds, model.objective_, bool(model.converged_), getattr(model, "duality_gap_", None))
        return Outcome(predictions, *facts, rows, shared=shared, n_shared=n_shared, weights=weights)

    def _shared(self, history: list[Row]) -> tuple[Passes | None, int]:
        """A later stage continues an earlier one's history, so all but a long one's last row is shared."""
        if self._passes is None or len(history) <= LONGEST_COPIED:
            return None, 0
        self._passes.rows.extend(self._with_losses(history[len(self._passes.rows) : -1]))
        return self._passes, len(history) - 1

    def _with_losses(self, rows: list[Row]) -> list[Row]:
        return [row | self._losses.get(int(row["pass"]), {}) for row in rows]

    def _scored(self, predicted: Callable[[str], Array]) -> dict[str, float]:
        losses = {}
        for part in ("train", "validation"):
            corpus = self._parts.corpora[part]
            names = tuple(map(str, self._parts.labels))
            truth = Truth(corpus.labels.codes_in(self._parts.labels), corpus.X.offsets, names)
            losses[f"{part}_loss"] = loss("average_loss", truth, predicted(part))
        return losses

    def _codes(self, model: Learner, part: str) -> Array:
        checkpoint()
        return model.predict_codes(self._parts.corpora[part].X)

    def _renumbered(self, model: Learner, codes: Array) -> Array:
        labels = self._parts.labels
        return compact_codes(Column("label", codes, tuple(model.classes_)).codes_in(labels), len(labels))

    @contextmanager
    def _off_the_clock(self) -> Iterator[None]:
        paused = _clock()
        yield
        self._started += _clock() - paused


def _clock() -> float:
    return thread_seconds() + borrowed_seconds() - compile_seconds()
