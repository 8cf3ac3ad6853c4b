"""What an experiment asked for and what has come of it so far, as the store and studies keep it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any, Self, TypeVar

import numpy as np

from seqexplore.analysis import measures
from seqexplore.analysis.truth import Truth
from seqexplore.core.disk.arrays import Array, State, digest, nest, pack_json, unnest, unpack_json
from seqexplore.core.errors import InputError
from seqexplore.data.corpus import Corpus
from seqexplore.data.splits import PARTS
from seqexplore.engine.provisional import progress_note
from seqexplore.engine.sample import Sample
from seqexplore.engine.spec import Spec
from seqexplore.engine.storage.trial import Outcome, Slot, Trial, describe
from seqexplore.engine.submission import Submission

OUTSIDE = "outside predictions"  # stands where a trial's setting would

R = TypeVar("R", bound="Record")


@dataclass(frozen=True, eq=False, repr=False)
class Record:
    """The part of `Results` that holds the trials and scores them one at a time."""

    spec: Spec
    samples: Sequence[Sample]
    slots: Sequence[Slot]  # every trial that the spec asks for, in grid order
    fingerprint: str  # of the corpus
    outcomes: Mapping[str, Outcome] = field(default_factory=dict)
    failures: Mapping[str, str] = field(default_factory=dict)  # a trial's key to the reason
    submissions: Sequence[Submission] = field(default=(), kw_only=True)
    bagged_selection: bool = field(default=False, kw_only=True)  # whether it is a contestant beside SLE

    @cached_property
    def trials(self) -> list[Trial]:
        """The finished trials, in grid order whatever order they finished in."""
        return [Trial(*slot, self.outcomes[slot.key]) for slot in self.slots if slot.key in self.outcomes]

    @cached_property
    def outside(self) -> list[Trial]:
        """Outside predictions, as a trial for each name and sample. They have no model and no time."""
        latest = {
            (each.name, number): each.trial(number, sample)
            for each in self.submissions
            for number, sample in enumerate(self.samples)
            if each.parts_in(number, sample)
        }
        return list(latest.values())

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
        keys = [trial.key for trial in (*self.trials, *self.outside)]
        return digest(self.spec.key, keys, self.bagged_selection)

    @cached_property
    def _reuse_key_(self) -> str:
        """`key`, and all else that a chart may show. A trial that was trained anew has other seconds."""
        seconds = np.array([trial.outcome.seconds for trial in self.trials])
        orders = [list(grid) for grid in self.spec.grids.values()]
        return digest(self.key, self.spec.measure, orders, len(self.slots), dict(self.failures), seconds)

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
        self._require_model(learner)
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
        if trial.learner not in self.spec.grids:
            return OUTSIDE
        grid = self.spec.grids[trial.learner]
        varied = {name: value for name, value in trial.params.items() if len(grid.get(name, ())) > 1}
        return describe(varied or trial.params)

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
    def from_manifest(cls, state: Mapping[str, Array]) -> Self:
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

    @cached_property
    def _places(self) -> set[tuple[str, int]]:
        return {(slot.key, slot.sample) for slot in self.slots} | {(x.key, x.sample) for x in self.outside}

    def _require_model(self, learner: str) -> None:
        if any(each.name == learner for each in self.submissions):
            raise InputError(
                f"There is no model of {learner!r}: only its predictions were given. "
                "Use the program that made them, or a learner that was trained here."
            )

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


def with_submissions(results: R, submissions: Sequence[Submission]) -> R:
    """The results with these outside predictions and no others. Any for other data are left out."""
    fitting = [each for each in submissions if each.fingerprint == results.fingerprint]
    used: set[Submission] = set()
    samples = []
    for number, sample in enumerate(results.samples):
        # A later submission replaces an earlier one of its name.
        latest = {each.name: each for each in fitting if each.parts_in(number, sample)}.values()
        used.update(latest)
        columns = [each.labels[part] for each in latest for part in each.parts_in(number, sample)]
        samples.append(sample.knowing(label for column in columns for label in column.values))
    return replace(results, samples=samples, submissions=[each for each in fitting if each in used])
