"""An experiment's trials as a table, the ones that validation chooses, and their models."""

import math
import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from seqexplore.analysis.truth import own_names
from seqexplore.core.blas import one_blas_thread
from seqexplore.core.cache import BoundedCache
from seqexplore.core.errors import InputError
from seqexplore.data.column import Column
from seqexplore.data.corpus import Corpus
from seqexplore.data.lining_up import Expected, lined_up
from seqexplore.data.reading.predictions import read_predictions
from seqexplore.data.splits import PARTS, PROTOCOLS
from seqexplore.engine.fitting import training_data
from seqexplore.engine.provisional import marked
from seqexplore.engine.spec import learner_names
from seqexplore.engine.storage.kept_models import kept_model, require_same
from seqexplore.engine.storage.record import Record, with_submissions
from seqexplore.engine.storage.trial import Trial
from seqexplore.engine.submission import Submission, checked_name
from seqexplore.learners.base import Learner, Watcher
from seqexplore.learners.registry import family

_LOSSES = [f"{part}_loss" for part in PARTS]
_models: BoundedCache[Learner] = BoundedCache()


@dataclass(frozen=True, eq=False, repr=False)
class Results(Record):
    """An experiment's trials, as `sx.sweep` and `sx.run` return them. Losses are shares from 0 to 1.

    Attributes
    ----------
    spec : Spec
        What was asked for.
    trials : list of Trial
        Those that have finished, in grid order.
    outside : list of Trial
        What `with_predictions` added, for each name and sample.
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

        It is the model that made the trial's predictions. Most are trained again, exactly, unless they are
        in the cache. A neural one is read from the store. If an earlier release trained it with another
        solver, the refit has the same optimum, but a few of its labels may differ.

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
        return _models.get(trial.key, lambda: self._original(trial))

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

    def _original(self, trial: Trial) -> Learner:
        if trial.outcome.weights:
            return kept_model(trial, self.training_data(trial))
        model = self.refit(trial)
        if family(trial.learner).has("neural"):
            sample = self.samples[trial.sample]
            require_same(model, trial, self.corpus.X.take(sample.sequences("test")), sample.names)
        return model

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
        self._require_model(trial.learner)
        split = self.samples[trial.sample].split
        return training_data(self.corpus, split, trial.replicate, self.spec.protocol.seed)

    def sequences(self, part: str = "test", sample: int = 0) -> Corpus:
        """Get the very sequences of a split, to run a model of your own on.

        Parameters
        ----------
        part : "train", "validation" or "test"
            Which sequences.
        sample : int
            A place in `samples`.

        Returns
        -------
        Corpus
            With `X`, `y` and `tokens`, in the order that `with_predictions` expects.

        Examples
        --------
        >>> results = sx.sweep("sample-sounds", ["hmm"], progress=False)
        >>> len(results.sequences("test")) == len(results.truth(0, "test"))
        True
        """
        self.truth(sample, part)
        return self.corpus.take(self.samples[sample].sequences(part))

    def with_predictions(
        self, name: str, test: Any, validation: Any = None, *, sample: int | None = None, **options: Any
    ) -> "Results":
        """Put predictions that were made elsewhere on the leaderboard, and in every comparison.

        Predictions that do not line up are refused at the first sequence that differs. Respelled tokens,
        and labels that the data lacks, give a warning.

        Parameters
        ----------
        name : str
            What tables and charts call them. It replaces earlier predictions of that name, and cannot be
            a learner's.
        test : list of lists, path, open file or DataFrame
            A label for each item of `sequences("test")`. A file may hold labels alone, or also tokens and
            the true labels.
        validation : list of lists, path, open file or DataFrame, optional
            The same for `sequences("validation")`. With these the predictions join SLE's pool. Without,
            they have no validation loss, and nothing chooses them.
        sample : int, optional
            The one sample that they are for. By default all, which must then share their test data;
            `validation` is for those that validate on the same sequences as the first.
        **options
            The keywords of `read`, such as `label` for the column of predictions.

        Returns
        -------
        Results
            New results; these stay as they are.

        Examples
        --------
        >>> results = sx.sweep("sample-sounds", ["hmm"], progress=False)
        >>> model = sx.MEMM().fit(results.sequences("train").X, results.sequences("train").y)
        >>> both = results.with_predictions("mine", test=model.predict(results.sequences("test").X))
        >>> "mine" in sx.leaderboard(both)["learner"].tolist()
        True
        """
        require_sweep(self)
        if sample is None and len(distinct_tests(self)) > 1:
            raise InputError(
                f"These results have {len(distinct_tests(self))} different test sets. Say which one the "
                f"predictions are for, with sample=0 to {len(self.samples) - 1}."
            )
        added = submission(self, name, test, validation, 0 if sample is None else sample, options)
        for note in added.notes:
            warnings.warn(f"{added.name}: {note}", stacklevel=2)
        own = replace(added, sample=None if sample is None else int(sample))
        return with_submissions(self, [*self.submissions, own])

    def with_bagged_selection(self) -> "Results":
        """Put a second ensemble, "bagged-selection", beside SLE on the leaderboard and in every comparison.

        Returns
        -------
        Results
            New results; these stay as they are.

        Examples
        --------
        >>> results = sx.sweep("sample-sounds", ["hmm"], progress=False)
        >>> sorted(sx.leaderboard(results.with_bagged_selection())["learner"])
        ['bagged-selection', 'baseline', 'hmm', 'sle']
        """
        return replace(self, bagged_selection=True)

    def only(self, *learners: str) -> "Results":
        """Keep some of the learners.

        Parameters
        ----------
        *learners : str
            Their names, or those of outside predictions.

        Returns
        -------
        Results
            With their trials alone.
        """
        names = learner_names([name for given in learners for name in learner_names(given)])
        outside = [each for each in self.submissions if each.name in names]
        for name in names:
            if all(each.name != name for each in outside):
                self.require_learner(name)
        grids = {name: grid for name, grid in self.spec.grids.items() if name in names}
        slots = [slot for slot in self.slots if slot.learner in grids]
        return with_submissions(replace(self, spec=replace(self.spec, grids=grids), slots=slots), outside)

    def _chosen(self, learner: str, sample: int, measure: str | None) -> Trial:
        self.truth(sample)  # refuses a sample that does not exist
        self._require_model(learner)
        own = self.only(learner)
        best = own.best(measure)
        for place in best.index[best["sample"] == sample]:
            return own.trials[place]
        raise InputError(f"No trial of {learner} has finished on sample {sample}. See the results' failures.")


def distinct_tests(results: Results) -> list[int]:
    """The first sample with each set of test sequences."""
    first: dict[bytes, int] = {}
    for number, sample in enumerate(results.samples):
        first.setdefault(sample.sequences("test").tobytes(), number)
    return list(first.values())


def submission(
    results: Results, name: str, test: Any, validation: Any, sample: int, options: dict[str, Any]
) -> Submission:
    """Predictions for a sample, read and checked. They serve every sample with the same test data."""
    name = checked_name(name, list(results.spec.grids))
    sources = {"test": test} | ({} if validation is None else {"validation": validation})
    files: dict[str, str] = {}
    labels, notes = {}, []
    for part, source in sources.items():
        expected = _expected(results, sample, part)
        given = read_predictions(source, expected, part, options)
        labels[part] = lined_up(given, expected)
        files |= {} if given.lines is None else {part: given.report.name}
        notes += [f"In the {part} predictions: " * (len(sources) > 1) + note for note in given.report.notes]
    sequences = {part: results.samples[sample].sequences(part) for part in sources}
    return Submission(name, results.fingerprint, sequences, labels, files, tuple(notes))


def _expected(results: Results, sample: int, part: str) -> Expected:
    truth, title = results.truth(sample, part), f"the {part} data"
    with suppress(InputError):  # a study without its data still has the labels and the lengths
        return Expected.of(results.sequences(part, sample), title)
    return Expected(title, Column("label", truth.labels, own_names(truth.names)), truth.offsets)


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
