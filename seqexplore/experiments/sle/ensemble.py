"""SLE over the stored predictions of one sample of an experiment. Nothing is trained."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from seqexplore.analysis import measures
from seqexplore.analysis.selection import (
    BAGGED_SELECTION,
    DEFAULT_VARIANT,
    ENSEMBLES,
    Selection,
    Variant,
    select,
)
from seqexplore.analysis.spans import is_bio, legal_transitions
from seqexplore.core.disk.arrays import Array, digest
from seqexplore.core.errors import InputError
from seqexplore.engine.provisional import marked, noted
from seqexplore.engine.results import Results, require_sweep
from seqexplore.engine.sample import label_order
from seqexplore.engine.storage.trial import Trial
from seqexplore.experiments.derived import remembered
from seqexplore.experiments.uncertainty import awaited
from seqexplore.learners.base import Learner
from seqexplore.learners.ensembles.selected import selected_sle

TITLES = {"sle": "SLE", BAGGED_SELECTION: "Bagged selection"}


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble:
    """SLE's selection from the models of an experiment, as `ensemble` returns it.

    Attributes
    ----------
    results : Results
        The experiment.
    sample : int
        The split of the data whose validation part selected the members.
    measure : str
        The loss that the selection minimised.
    pool : list of Trial
        The models that it could select.
    best_single : Trial
        The model of the pool with the least validation loss.
    """

    results: Results
    sample: int
    measure: str
    pool: Sequence[Trial]
    selection: Selection
    key: str

    @property
    def name(self) -> str:
        """What tables call it: "sle" or "bagged-selection"."""
        return BAGGED_SELECTION if self.selection.variant.bags else "sle"

    @property
    def title(self) -> str:
        """What readers call it: "SLE" or "Bagged selection"."""
        return TITLES[self.name]

    @property
    def _reuse_key_(self) -> object:
        return self.results, self.sample, self.key

    def predictions(self, part: str = "test", step: int | None = None) -> Array:
        """The ensemble's labels for a part of the data.

        Parameters
        ----------
        part : str, default "test"
            The data: "train", "validation" or "test".
        step : int, optional
            A step of the selection, from 1; by default the one that validation chose.

        Returns
        -------
        ndarray
            A label's number for each item, with the sequences end to end.
        """
        step = self.selection.best_step if step is None else step
        offsets = self.results.truth(self.sample, part).offsets
        return remembered(
            (self.key, part, step), lambda: self.selection.predict(self.votes(part), offsets, step)
        )

    def votes(self, part: str) -> list[Array]:
        """The labels that every model of the pool gave, whether it was selected or not.

        Parameters
        ----------
        part : str
            The data: "train", "validation" or "test".

        Returns
        -------
        list of ndarray
            For each model of `pool`, a label's number for each item.
        """
        self.results.truth(self.sample, part)  # refuses a part that does not exist
        for trial in self.pool:
            if part not in trial.predictions:
                raise InputError(
                    f'{trial.learner} has no predictions for the part "{part}". Use "validation" or "test".'
                )
        return [trial.predictions[part] for trial in self.pool]

    def loss(self, part: str = "test", step: int | None = None) -> float:
        """The ensemble's loss, by the measure that selected it.

        Parameters
        ----------
        part : str, default "test"
            The data: "train", "validation" or "test".
        step : int, optional
            A step of the selection, from 1; by default the one that validation chose.

        Returns
        -------
        float
            A fraction; lower is better.
        """
        truth = self.results.truth(self.sample, part)
        return measures.loss(self.measure, truth, self.predictions(part, step))

    @property
    def best_single(self) -> Trial:
        """The model of the pool with the least validation loss."""
        return min(self.pool, key=lambda trial: self.results.loss(trial, "validation", self.measure))

    @marked
    def members(self, step: int | None = None) -> pd.DataFrame:
        """The selected models, the most voted first.

        Parameters
        ----------
        step : int, optional
            A step of the selection, from 1; by default the one that validation chose.

        Returns
        -------
        DataFrame
            A row for each model: its `learner` and `setting`, its `votes` and their `share`, and its own
            `validation_loss` and `test_loss`.

        Examples
        --------
        >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
        >>> chosen = sx.ensemble(results)
        >>> float(chosen.members()["share"].sum().round(6))
        1.0
        """
        counts = self.selection.counts(step)
        rows = [
            {
                "learner": trial.learner,
                "setting": self.results.setting(trial),
                "votes": count,
                "share": count / counts.sum(),
                "validation_loss": self.results.loss(trial, "validation", self.measure),
                "test_loss": self.results.loss(trial, "test", self.measure),
            }
            for trial, count in zip(self.pool, counts, strict=True)
            if count
        ]
        return pd.DataFrame(rows).sort_values("votes", ascending=False, kind="stable", ignore_index=True)

    @marked
    def shares(self, step: int | None = None) -> pd.DataFrame:
        """Each learner's part in the ensemble (Nguyen and Guo's Table 3).

        Parameters
        ----------
        step : int, optional
            A step of the selection, from 1; by default the one that validation chose.

        Returns
        -------
        DataFrame
            A row for each `learner` of the pool, selected or not, with its `votes` and their `share`.
        """
        counts = pd.Series(self.selection.counts(step), [trial.learner for trial in self.pool])
        votes = counts.groupby(level=0).sum().sort_values(ascending=False, kind="stable")
        return pd.DataFrame(
            {"learner": votes.index, "votes": votes.array, "share": votes.array / votes.sum()}
        )

    @marked
    def curve(self) -> pd.DataFrame:
        """The course of the selection.

        Returns
        -------
        DataFrame
            A row for each `step`: the `learner` and `setting` that it added, the `validation_loss` and
            `test_loss` after it, and the `gap`, test minus validation.

        Examples
        --------
        >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
        >>> chosen = sx.ensemble(results)
        >>> chosen.curve()["step"].head(3).tolist()
        [1, 2, 3]
        """
        # Two experiments may share a trial and name its setting differently, so the names are in the key.
        return remembered((self.key, "curve", *map(self.results.setting, self.pool)), self._curve)

    def predict(self, X: Any) -> list[list[Any]]:
        """Label new inputs. Members that are no longer in memory are trained again, exactly.

        Parameters
        ----------
        X : list
            Input sequences, of the kind that the members were trained on.

        Returns
        -------
        list of lists
            The labels of each sequence.
        """
        return self.to_learner().predict(X)

    def to_learner(self) -> Learner:
        """The ensemble as one trained learner, which holds its members and can be saved.

        Returns
        -------
        SLE
            It labels as `predict` does. Members that are no longer in memory are trained again, exactly.
        """
        labels = label_order(self.results.corpus, self.results.samples[self.sample].split)
        members = {place: self.results.model(self.pool[place]) for place in self.selection.models()}
        return selected_sle(self.selection, members, labels, self.measure)

    def _curve(self) -> pd.DataFrame:
        truth, selection = self.results.samples[self.sample].truth["test"], self.selection
        steps = range(1, len(selection.losses) + 1)
        at_once = max(1, 50_000_000 // len(truth.labels))
        test = [
            measures.loss(self.measure, truth, predicted)
            for first in range(0, len(steps), at_once)
            for predicted in selection.predict_steps(
                self.votes("test"), truth.offsets, steps[first : first + at_once]
            )
        ]
        added = [self._voter(voter) for voter in selection.picks[-len(steps) :]]
        frame = pd.DataFrame(added, columns=["learner", "setting"])
        frame.insert(0, "step", steps)
        return frame.assign(
            validation_loss=selection.losses, test_loss=test, gap=np.array(test) - selection.losses
        )

    def _voter(self, voter: int) -> tuple[str, str]:
        if voter >= len(self.pool):
            return "sle", f"step {voter - len(self.pool) + 1}"
        return self.pool[voter].learner, self.results.setting(self.pool[voter])

    def __repr__(self) -> str:
        votes = f"{len(self.selection.voters())} votes from a pool of {len(self.pool)} models"
        return f"<{self.title}: {noted(votes, self.results.provisional)}>"


def require_ensemble(given: object) -> None:
    if not isinstance(given, Ensemble):
        raise InputError(
            f"This takes an ensemble first, and got a value of type {type(given).__name__}. "
            "Give what ensemble(results) returns."
        )


def unsettled(chosen: Ensemble) -> bool:
    """Whether a trial that could change the selection is still out."""
    return awaited(chosen.results, samples=[chosen.sample])


def pool_of(results: Results, sample: int) -> list[Trial]:
    """The sample's finished models, in an order that the order of the learners does not affect."""
    everyone = (*results.trials, *results.outside)
    trials = [trial for trial in everyone if trial.sample == sample and "validation" in trial.predictions]
    return sorted(trials, key=lambda trial: trial.learner)


def ensemble(
    results: Results,
    sample: int = 0,
    measure: str | None = None,
    variant: Variant | str = DEFAULT_VARIANT,
    *,
    constrained: bool = False,
) -> Ensemble:
    """Select SLE's members on validation data, from every finished setting of every learner.

    It works from stored predictions, so nothing is trained.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    sample : int, default 0
        Which split of the data, from 0: there is one for each training size and fold.
    measure : str, optional
        The measure of loss, such as "item_error"; by default the experiment's own.
    variant : Variant or str, optional
        How members are selected and combined; by default as Nguyen and Guo do. "bagged-selection" stands
        for `Variant(bags=20)`, which overfits a small validation set less.
    constrained : bool, default False
        With labels that mark spans, whether it answers only with labellings that their scheme allows.

    Returns
    -------
    Ensemble
        The selection, with its `loss`, `members`, `shares` and `curve`. It can `predict` new inputs.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> chosen = sx.ensemble(results)
    >>> sorted(chosen.shares()["learner"])
    ['hmm', 'perceptron']
    >>> sx.ensemble(results, variant="bagged-selection").title
    'Bagged selection'
    """
    require_sweep(results)
    variant = ENSEMBLES.get(variant, variant) if isinstance(variant, str) else variant
    if not isinstance(variant, Variant):
        raise InputError(
            f'The variant is {variant!r}. Give one such as Variant(method="vote"), or "{BAGGED_SELECTION}".'
        )
    truth = results.truth(sample, "validation")
    pool, measure = pool_of(results, sample), results.checked_measure(measure)
    if not pool:
        raise InputError(f"Sample {sample} has no finished model to select from. Run a sweep on it first.")
    key = digest([trial.key for trial in pool], measure, vars(variant))
    votes = [trial.predictions["validation"] for trial in pool]
    selection = remembered((key,), lambda: select(votes, truth, measure, variant))
    if constrained and is_bio(truth.names):
        key, free = digest(key, "legal", truth.names), selection
        selection = remembered((key,), lambda: free.rescored(votes, truth, measure, _legal(results, sample)))
    return Ensemble(results, sample, measure, pool, selection, key)


def _legal(results: Results, sample: int) -> Array:
    train = results.truth(sample, "train")
    return legal_transitions(train.labels, train.offsets, train.names)


def with_method(chosen: Ensemble, method: str) -> Ensemble:
    """The ensemble that is selected when only the way of combining differs."""
    require_ensemble(chosen)
    return reselected(chosen, replace(chosen.selection.variant, method=method))


def reselected(chosen: Ensemble, variant: Variant | str, results: Results | None = None) -> Ensemble:
    """Another variant, perhaps from other results, with the same sample, measure and constraint."""
    constrained = chosen.selection.legal is not None
    results = chosen.results if results is None else results
    return ensemble(results, chosen.sample, chosen.measure, variant, constrained=constrained)
