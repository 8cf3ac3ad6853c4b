"""An experiment's finished trials. Every table and chart is a function of these."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from seqexplore.analysis import measures
from seqexplore.analysis.truth import Truth
from seqexplore.core.arrays import Array, State, digest, nest, pack_json, unnest, unpack_json
from seqexplore.core.cache import BoundedCache
from seqexplore.core.errors import InputError
from seqexplore.data.corpus import Corpus
from seqexplore.data.splits import PARTS, PROTOCOLS
from seqexplore.engine.fitting import one_blas_thread, training_data
from seqexplore.engine.provisional import marked, progress_note
from seqexplore.engine.sample import Sample
from seqexplore.engine.spec import Spec, learner_names
from seqexplore.engine.trial import Outcome, Slot, Trial, describe
from seqexplore.learners.base import Learner, Watcher
from seqexplore.learners.registry import family

_LOSSES = [f"{part}_loss" for part in PARTS]
_models: BoundedCache[Learner] = BoundedCache()


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """An experiment's trials, as `sx.sweep` and `sx.run` return them. Losses are shares from 0 to 1.

    Attributes
    ----------
    spec : Spec
        What was asked for.
    trials : list of Trial
        Those that have finished, in grid order.
    samples : list
        The splits of the data, by training size and then by fold.
    complete : bool
        Whether every trial has finished.
    provisional : str
        Such as "provisional, 16 of 39 trials", or "" when complete. Charts and tables carry it.
    failures, tracebacks : dict of str
        Why and where each failed trial went wrong, by its key.
    corpus : Corpus
        The data.
    """

    spec: Spec
    samples: Sequence[Sample]
    slots: Sequence[Slot]  # every trial that the spec asks for, in grid order
    fingerprint: str  # of the corpus
    outcomes: Mapping[str, Outcome] = field(default_factory=dict)
    failures: Mapping[str, str] = field(default_factory=dict)  # a trial's key to the reason

    @cached_property
    def trials(self) -> list[Trial]:
        """The finished trials, in grid order whatever order they finished in."""
        return [Trial(*slot, self.outcomes[slot.key]) for slot in self.slots if slot.key in self.outcomes]

    @property
    def complete(self) -> bool:
        return len(self.trials) == len(self.slots)

    @property
    def provisional(self) -> str:
        return progress_note(self)

    @property
    def pending(self) -> list[Slot]:
        """The trials that have neither finished nor failed."""
        return [
            slot for slot in self.slots if slot.key not in self.outcomes and slot.key not in self.failures
        ]

    @cached_property
    def tracebacks(self) -> dict[str, str]:
        """Where each failed trial went wrong, by its key. A saved study does not keep these."""
        return {key: text for key, why in self.failures.items() if (text := getattr(why, "traceback", ""))}

    @cached_property
    def folds_overlap(self) -> bool:
        """Whether one fold validates on another's test data, so that no choice may pool the folds."""
        validation, test = (
            np.concatenate([each.sequences(part) for each in self.samples]) for part in PARTS[1:]
        )
        return bool(np.isin(validation, test).any())

    @cached_property
    def key(self) -> str:
        """Changes when a trial arrives: a key for caching what is derived from these results."""
        return digest(self.spec.key, [trial.key for trial in self.trials])

    @property
    def corpus(self) -> Corpus:
        """The data itself, for examples and refits. A study may be opened where it is missing."""
        # Results from before groups were read have none, though their file may have a column of them.
        grouped = self.truth(0, "train").groups is not None
        corpus = (self.spec.data if grouped else self.spec.data.without_groups()).load()
        if corpus.fingerprint != self.fingerprint:
            raise InputError(
                f"{self.spec.data.title} is not the data that these results were computed on. "
                "Restore that data, or run the experiment again."
            )
        return corpus

    def truth(self, sample: int, part: str = "test") -> Truth:
        """Get the right answers for a part of a sample.

        Parameters
        ----------
        sample : int
            A place in `samples`.
        part : "train", "validation" or "test"
            Which sequences.

        Returns
        -------
        record
            `labels` has a number for each item, as a trial's predictions have, and `names` the label of
            each number. Sequence i holds the items `offsets[i]:offsets[i + 1]`.
        """
        if not isinstance(sample, Integral) or sample not in range(len(self.samples)):
            raise InputError(f"There is no sample {sample!r}. Use 0 to {len(self.samples) - 1}.")
        if part not in PARTS:
            raise InputError(f"The part is {part!r}. Use one of: {', '.join(PARTS)}.")
        return self.samples[sample].truth[part]

    def checked_measure(self, measure: str | None) -> str:
        """Check that settings can be chosen by a measure on this data.

        Parameters
        ----------
        measure : str, optional
            A measure's name, such as "item_error". By default, the spec's.

        Returns
        -------
        str
            The measure's name.
        """
        chosen = measures.measure_named(self.spec.measure if measure is None else measure)
        if not any(chosen.applies(sample.truth["validation"]) for sample in self.samples):
            raise InputError(
                f"The measure {chosen.name} does not apply to {self.spec.data.title}: "
                f"it needs {chosen.needs}. Choose another."
            )
        return chosen.name

    def require_learner(self, learner: str) -> None:
        """Raise `InputError` unless a learner is in these results.

        Parameters
        ----------
        learner : str
            Its name.
        """
        if learner not in list(self.spec.grids):
            raise InputError(f"{learner!r} is not in these results. They hold: {', '.join(self.spec.grids)}.")

    def loss(self, trial: Trial, part: str, measure: str | None = None) -> float:
        """Score one trial.

        Parameters
        ----------
        trial : Trial
            One of `trials`.
        part : str
            "train", "validation" or "test". For a learner that reads its own earlier answers,
            "validation_given_history" and "test_given_history" score it when fed the true ones.
        measure : str, optional
            A measure's name, such as "item_error". By default, the spec's.

        Returns
        -------
        float
            The loss, or NaN where the trial has no such predictions.
        """
        self._require_own(trial)
        memo, key = trial.outcome.losses, (measure or self.spec.measure, part)
        if key not in memo:
            truth = self.truth(trial.sample, str(part).removesuffix("_given_history"))
            predicted = trial.predictions.get(part)
            memo[key] = math.nan if predicted is None else measures.loss(key[0], truth, predicted)
        return memo[key]

    def setting(self, trial: Trial | Slot) -> str:
        """Name a trial's setting.

        Parameters
        ----------
        trial : Trial
            One of `trials`.

        Returns
        -------
        str
            Its values of the parameters that its grid varies, such as "C=0.1, order=0".
        """
        grid = self.spec.grids[trial.learner]
        varied = {name: value for name, value in trial.params.items() if len(grid.get(name, ())) > 1}
        return describe(varied or trial.params)

    @marked
    def table(self, measure: str | None = None) -> pd.DataFrame:
        """List every finished trial.

        Parameters
        ----------
        measure : str, optional
            A measure's name, such as "item_error". By default, the spec's.

        Returns
        -------
        DataFrame
            A row for each trial, indexed by its place in `trials`: learner, setting, sample, size (of
            the training sample), fold, replicate, train_loss, validation_loss, test_loss, seconds (of
            training), converged, and a column for each parameter of the grids.
        """
        measure = self.checked_measure(measure)
        parameters = list(dict.fromkeys(name for grid in self.spec.grids.values() for name in grid))
        first = ["learner", "setting", "sample", "size", "fold", "replicate"]
        rows = [
            [
                trial.learner,
                self.setting(trial),
                trial.sample,
                self.samples[trial.sample].size,
                self.samples[trial.sample].fold,
                trial.replicate,
                *(self.loss(trial, part, measure) for part in PARTS),
                trial.outcome.seconds,
                trial.outcome.converged,
            ]
            for trial in self.trials
        ]
        table = pd.DataFrame(rows, columns=[*first, *_LOSSES, "seconds", "converged"])
        for name in parameters:
            # A column of objects keeps 3 from becoming 3.0, and None from becoming NaN.
            values = [trial.params.get(name, math.nan) for trial in self.trials]
            column = pd.Series(values, dtype=object)
            plain = all(name in trial.params and trial.params[name] is not None for trial in self.trials)
            table[name if name not in table else f"parameter_{name}"] = (
                column.infer_objects() if plain else column
            )
        return table

    def best(self, measure: str | None = None) -> pd.DataFrame:
        """List the trials that the validation data chooses, the first on ties.

        Under cross-validation, the setting with the lowest mean over the folds is chosen in each, from
        those that have finished the most folds.

        Parameters
        ----------
        measure : str, optional
            A measure's name, such as "item_error". By default, the spec's.

        Returns
        -------
        DataFrame
            The rows of `table`, one for each learner and sample: learner, setting, sample, size (of the
            training sample), fold, replicate, train_loss, validation_loss, test_loss, seconds (of
            training), converged, and a column for each parameter of the grids.
        """
        require_sweep(self)
        table = self.table(measure)
        score = table["validation_loss"]
        if PROTOCOLS[self.spec.protocol.method].chooses_across_folds:
            folds = score.groupby([table["learner"], table["size"], table["setting"]])
            # Each unfinished fold adds 2. A loss is at most 1, so the settings with most folds win.
            finished = folds.transform("size")
            score = folds.transform("mean") + 2 * (len(self.spec.protocol.folds) - finished)
        chosen = score.fillna(math.inf).groupby([table["sample"], table["learner"]], sort=False).idxmin()
        return table.loc[chosen.to_numpy()]

    def model(self, trial: Trial | str, sample: int = 0, measure: str | None = None) -> Learner:
        """Get a learner's chosen model, or the model of any trial.

        The store keeps predictions and no models, so it is trained again, exactly, unless it is in the
        cache.

        Parameters
        ----------
        trial : str or Trial
            A learner's name, such as "crf", for the setting that `best` chooses. Or one of `trials`.
        sample : int
            With a name: the sample that the model is trained and chosen on. The first is the first fold
            of the smallest training size.
        measure : str, optional
            With a name: what the setting is chosen by. By default, the spec's measure.

        Returns
        -------
        learner
            Fitted. Callers share it, so do not alter it.
        """
        if isinstance(trial, str):
            trial = self._chosen(trial, sample, measure)
        self._require_own(trial)
        return _models.get(trial.key, lambda: self.refit(trial))

    def refit(self, trial: Trial, watch: Watcher | None = None) -> Learner:
        """Train a trial's model afresh.

        Parameters
        ----------
        trial : Trial
            One of `trials`.
        watch : callable, optional
            Called after each pass, as in a learner's `fit`.

        Returns
        -------
        learner
            Fitted, and yours to alter.
        """
        data = self.training_data(trial)
        with one_blas_thread():
            return family(trial.learner).build(**trial.params).fit(data.X, data.labels, watch)

    def training_data(self, trial: Trial) -> Corpus:
        """Get the sequences that a trial was trained on.

        Parameters
        ----------
        trial : Trial
            One of `trials`.

        Returns
        -------
        Corpus
            Its sample's training part, or its bootstrap of that.
        """
        split = self.samples[trial.sample].split
        return training_data(self.corpus, split, trial.replicate, self.spec.protocol.seed)

    def only(self, *learners: str) -> "Results":
        """Keep some of the learners.

        Parameters
        ----------
        *learners : str
            Their names.

        Returns
        -------
        Results
            With their trials alone.
        """
        names = learner_names([name for given in learners for name in learner_names(given)])
        for name in names:
            self.require_learner(name)
        grids = {name: grid for name, grid in self.spec.grids.items() if name in names}
        slots = [slot for slot in self.slots if slot.learner in grids]
        return replace(self, spec=replace(self.spec, grids=grids), slots=slots)

    def manifest(self) -> State:
        """Pack all but the outcomes, as the store and studies keep them.

        Returns
        -------
        dict of arrays
            The spec, the samples and the trials' keys. With it, results open whatever keys a later
            version would compute.
        """
        about = {"spec": self.spec.to_dict(), "slots": self.slots, "fingerprint": self.fingerprint}
        state = {"about": pack_json(about | {"samples": len(self.samples)})}
        for number, sample in enumerate(self.samples):
            state |= nest(f"samples/{number}", sample.to_state())
        return state

    @classmethod
    def from_manifest(cls, state: Mapping[str, Array]) -> "Results":
        """Unpack a manifest.

        Parameters
        ----------
        state : dict of arrays
            What `manifest` returned.

        Returns
        -------
        Results
            With no finished trial yet.
        """
        about: dict[str, Any] = unpack_json(state["about"])
        samples = [Sample.from_state(unnest(f"samples/{n}", state)) for n in range(about["samples"])]
        slots = [Slot(*slot) for slot in about["slots"]]
        return cls(Spec.from_dict(about["spec"]), samples, slots, about["fingerprint"])

    def _chosen(self, learner: str, sample: int, measure: str | None) -> Trial:
        self.truth(sample)  # refuses a sample that does not exist
        own = self.only(learner)
        best = own.best(measure)
        for place in best.index[best["sample"] == sample]:
            return own.trials[place]
        raise InputError(f"No trial of {learner} has finished on sample {sample}. See the results' failures.")

    @cached_property
    def _places(self) -> set[tuple[str, int]]:
        return {(slot.key, slot.sample) for slot in self.slots}

    def _require_own(self, trial: Trial) -> None:
        """Another experiment's trial would be scored or trained on the wrong data, and cached so."""
        if not isinstance(trial, Trial) or (trial.key, trial.sample) not in self._places:
            shown = repr(trial) if isinstance(trial, Trial) else f"A {type(trial).__name__}"
            raise InputError(
                f"{shown} is not a trial of these results. Take one from their trials, "
                "as in results.trials[results.best().index[0]]."
            )

    def __repr__(self) -> str:
        failed = f", {len(self.failures):,} failed" if self.failures else ""
        return (
            f"<results on {self.spec.data.title}: {len(self.trials):,} of {len(self.slots):,} trials{failed}>"
        )


def require_results(given: object) -> None:
    if not isinstance(given, Results):
        raise InputError(
            f"This takes results first, and got a value of type {type(given).__name__}. "
            "Give what sweep(), run() or load_study() returned."
        )


def require_sweep(results: Results) -> None:
    """For whatever chooses on validation data, which replicates do not predict."""
    require_results(results)
    if results.spec.replicates:
        raise InputError(
            "These results are of bootstrap replicates, which have no validation loss to choose by. "
            "Use bias_variance() or table(), or run the experiment without replicates."
        )


def require_replicates(results: Results) -> None:
    require_results(results)
    if not results.spec.replicates:
        raise InputError(
            "These results have no bootstrap replicates, so they show no variance. "
            "Run the experiment with replicates, as in run(Spec(data, grids=..., replicates=200))."
        )
