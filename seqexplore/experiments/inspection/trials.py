"""What to inspect in an experiment: its chosen models, its test sequences, and earlier passes."""

import copy
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from seqexplore.analysis import measures
from seqexplore.core.blas import one_blas_thread
from seqexplore.core.cache import BoundedCache
from seqexplore.core.disk.arrays import Array, State, item_indices, offsets_of
from seqexplore.core.errors import InputError, require_in
from seqexplore.core.reuse import reused
from seqexplore.data.conversion import as_inputs
from seqexplore.data.corpus import Corpus
from seqexplore.data.inputs import Inputs
from seqexplore.data.reading.sentences import split_like
from seqexplore.engine.results import Results, require_sweep
from seqexplore.engine.storage.trial import Trial
from seqexplore.experiments.derived import remembered
from seqexplore.learners.base import Learner
from seqexplore.learners.parameters import Capability
from seqexplore.learners.registry import FAMILIES

MOST_TYPED = 300  # items
DECODINGS = ("viterbi", "per-item")
_HANDY_LENGTHS = (5, 9)
_MOST_SNAPSHOTS = 120
_SNAPSHOT_BYTES = 2**28  # for all the passes of one model
_snapshots: BoundedCache[dict[int, State]] = BoundedCache()


class Example(NamedTuple):
    inputs: Inputs  # one sequence
    truth: list[str] | None


@reused
def chosen_trials(results: Results, measure: str | None = None) -> dict[str, Trial]:
    """Validation's choice for each learner that has finished, on the first of the largest samples."""
    require_sweep(results)
    sample = int(np.argmax([each.size for each in results.samples]))
    waiting = {slot.learner for slot in results.pending if slot.sample == sample}
    best = [results.trials[place] for place in results.best(measure).index]
    return {trial.learner: trial for trial in best if trial.sample == sample and trial.learner not in waiting}


def can(trial: Trial, capability: Capability) -> bool:
    """Whether the trial's model has a capability, without training it."""
    return trial.learner in FAMILIES and FAMILIES[trial.learner].has(capability)


@reused
def stored_example(results: Results, trial: Trial, number: int) -> Example:
    """The trial's test sequence `number`, counted from 1."""
    sequences = results.samples[trial.sample].sequences("test")
    require_in(number, range(1, len(sequences) + 1), "test sequence")
    one = results.corpus.take([sequences[number - 1]])
    return Example(one.X, list(map(str, one.y[0])))


def stored_labels(results: Results, trial: Trial, number: int) -> list[str]:
    """How the trial labelled that sequence. Nothing is trained."""
    sample = results.samples[trial.sample]
    start, end = sample.truth["test"].offsets[number - 1 : number + 1]
    return [sample.names[code] for code in trial.predictions["test"][start:end]]


def next_mistake(results: Results, trial: Trial, after: int) -> int | None:
    """The next test sequence with a wrong label, going round at the end; None if there is none."""
    wrong = np.flatnonzero(_mistakes(results, trial)) + 1
    return int(wrong[np.searchsorted(wrong, after, "right") % len(wrong)]) if len(wrong) else None


def worth_seeing(results: Results, trials: Mapping[str, Trial], learner: str) -> int:
    """A test sequence to open on, from 1: one that the learner gets wrong, if there is any.

    Among those it prefers a handy length, then few mistakes, then one that many other learners get right.
    """
    own = _mistakes(results, trials[learner])
    lengths = results.truth(trials[learner].sample).lengths
    also_wrong = np.sum([_mistakes(results, trial) > 0 for trial in trials.values()], axis=0)
    awkward = np.abs(lengths - np.clip(lengths, *_HANDY_LENGTHS))
    return int(np.lexsort((also_wrong, own, awkward, own == 0))[0]) + 1


def _mistakes(results: Results, trial: Trial) -> Array:
    """How many items of each test sequence the trial labels wrongly."""
    truth = results.truth(trial.sample)
    return measures.count_by_sequence(truth, trial.predictions["test"] != truth.labels)


def can_be_typed(corpus: Corpus) -> bool:
    pictured = corpus.about.image_shape and all(len(str(label)) == 1 for label in corpus.labels.values)
    return bool(pictured) or corpus.X.kind in ("words", "symbols")


@reused
def typed_example(results: Results, trial: Trial, text: str) -> Example:
    """Text as words or letters; for images of characters, as test images of those characters."""
    corpus = results.corpus
    if not can_be_typed(corpus):
        raise InputError(
            "These items have several values each, so they cannot be typed. Pick a test sequence."
        )
    tokens = _tokens(corpus, text)
    if not 1 <= len(tokens) <= MOST_TYPED:
        raise InputError(f"That is {len(tokens):,} items. Type from 1 to {MOST_TYPED}.")
    if corpus.X.numbers is None:
        return Example(as_inputs([tokens]), None)
    sample = results.samples[trial.sample]
    labels = sample.truth["test"].labels
    random, drawn = np.random.default_rng(0), []
    for token in tokens:
        if token not in sample.names or sample.names.index(token) not in labels:
            known = " ".join(sorted(sample.names[code] for code in np.unique(labels)))
            raise InputError(f"There is no test image of {token!r}. Use these: {known}")
        drawn.append(random.choice(np.flatnonzero(labels == sample.names.index(token))))
    items, _ = item_indices(corpus.X.offsets, sample.sequences("test"))
    images = corpus.X.numbers[items[drawn]]
    return Example(Inputs(offsets_of([len(tokens)]), (), images, corpus.X.number_names), tokens)


def unseen_hint(results: Results, trial: Trial, example: Example) -> str:
    """Which items of a typed example the trial's training data lacks, if any, and what follows from that."""
    typed, trained = example.inputs.text, results.training_data(trial).X.text
    if typed is None or trained is None:
        return ""
    known = set(map(str, trained.compact().values))
    unseen = [each for each in dict.fromkeys(map(str, typed.tolist())) if each not in known]
    if not unseen:
        return ""
    near = [each.lower() for each in unseen if each.lower() in known]
    clues = "spelling and neighbours" if results.corpus.X.kind == "words" else "neighbours"
    hint = f"Training never saw {_quoted(unseen)}, so the models can only guess, at best from {clues}."
    return f"{hint} It did see {_quoted(near)}." if near else hint


def _quoted(tokens: list[str], most: int = 8) -> str:
    more = f" and {len(tokens) - most:,} more" if len(tokens) > most else ""
    return ", ".join(f"“{each}”" for each in tokens[:most]) + more


def _tokens(corpus: Corpus, text: str) -> list[str]:
    """Split text into items like the data's: letters in its case, or words as in any new text."""
    known = set(map(str, (corpus.X.text or corpus.labels).values))
    if corpus.X.kind != "words":
        letters = (letter for letter in text if letter in known or not letter.isspace())
        return [
            each.swapcase() if each not in known and each.swapcase() in known else each for each in letters
        ]
    return split_like(text, known)


def watched_passes(results: Results, trial: Trial) -> list[int]:
    """The passes at which the model can be seen: all, or for a large model a few, ever further apart."""
    model = results.model(trial)
    size = sum(value.nbytes for value in vars(model).values() if isinstance(value, np.ndarray)) + 1
    count, passes = int(np.clip(_SNAPSHOT_BYTES // (2 * size), 3, _MOST_SNAPSHOTS)), len(model.history_)
    if passes <= count:
        return list(range(1, passes + 1))
    return np.unique(np.geomspace(1, passes, count).round().astype(int)).tolist()


def model_at(results: Results, trial: Trial, after: int) -> Learner:
    """The trial's model as it stood after a pass, or the last of its `watched_passes` before that."""
    passes = watched_passes(results, trial)
    if not 1 <= after <= max(passes, default=0):
        raise InputError(f"There is no pass {after}: this fit made {max(passes, default=0)}.")
    after = max(each for each in passes if each <= after)
    if after == passes[-1]:
        return results.model(trial)

    def record() -> dict[int, State]:
        states: dict[int, State] = {}

        def watch(number: int, current: Callable[[], Learner]) -> None:
            if number in passes[:-1]:
                states[number] = current().get_state()

        results.refit(trial, watch)
        return states

    return FAMILIES[trial.learner].build(**trial.params).set_state(_snapshots.get(trial.key, record)[after])


def decoded_by(model: Learner, decoding: str) -> Learner:
    """The same weights under another decoder."""
    return copy.copy(model).set_params(decoding=decoding)


def compare_decodings(results: Results, trials: Mapping[str, Trial]) -> pd.DataFrame:
    """Test item error and sequence error under each decoder, for the trials that give probabilities."""

    def losses(trial: Trial) -> list[tuple[str, str, str, float]]:
        sample, model = results.samples[trial.sample], results.model(trial)
        inputs = results.corpus.X.take(sample.sequences("test"))
        renumbered = np.array([sample.names.index(str(label)) for label in model.classes_])
        with one_blas_thread():
            labelled = {each: renumbered[decoded_by(model, each).predict_codes(inputs)] for each in DECODINGS}
        return [
            (trial.learner, decoding, measure, measures.loss(measure, sample.truth["test"], predicted))
            for measure in ("item_error", "sequence_error")
            for decoding, predicted in labelled.items()
        ]

    able = [trial for trial in trials.values() if can(trial, "probabilities")]
    rows = [row for trial in able for row in remembered((trial.key, "decodings"), partial(losses, trial))]
    return pd.DataFrame(rows, columns=["learner", "decoding", "measure", "loss"])
