"""A study: an experiment's spec, true labels and trials in one file, which opens with nothing retrained."""

import os
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from seqexplore.analysis.measures import MEASURES, applicable
from seqexplore.core.disk.arrays import State, digest, nest, unnest
from seqexplore.core.disk.bundle import Bundle, Place
from seqexplore.core.disk.folders import without_folders
from seqexplore.core.disk.stored import check_held, places, require
from seqexplore.core.errors import InputError
from seqexplore.data.corpus import Corpus
from seqexplore.data.splits import PARTS
from seqexplore.engine.paths import beside, shortener, slots_with_paths, with_paths
from seqexplore.engine.results import Results, require_results
from seqexplore.engine.source import Source
from seqexplore.engine.storage.passes import Passes
from seqexplore.engine.storage.record import with_submissions
from seqexplore.engine.storage.trial import Outcome, shared_passes
from seqexplore.engine.submission import Submission
from seqexplore.experiments.declared import declaration
from seqexplore.reports.methods import added_sentences, methods_paragraph

STUDY_SUFFIX = ".seqstudy"
_STUDY = Bundle("study", format=2)  # 2 is written only where trials share their passes


@dataclass(frozen=True, eq=False, repr=False)
class Study(Results):
    """Results from a file."""

    methods: str = ""  # as written where they were computed, with that machine's versions

    @property
    def corpus(self) -> Corpus:
        try:
            corpus = super().corpus
        except InputError as error:
            if self.spec.data.dataset is not None:
                raise
            raise InputError(
                f"Examples and refits need the data itself, {self.spec.data.title}, and a study holds only "
                "its labels. Run the experiment on that data, or put it beside the study for load_study()."
            ) from error
        lengths = corpus.X.lengths
        for sample, part in product(self.samples, PARTS):
            chosen = sample.sequences(part)
            if chosen.max() >= len(lengths) or not np.array_equal(
                lengths[chosen], sample.truth[part].lengths
            ):
                raise InputError("This study is damaged: its samples do not fit its data. Get a new copy.")
        return corpus


def methods_of(results: Results) -> str:
    require_results(results)
    return " ".join([_own_methods(results), *added_sentences(results)])


def _own_methods(results: Results) -> str:
    """Without what was added after training, which a study can still gain or lose."""
    return results.methods if isinstance(results, Study) else methods_paragraph(results)


def measured_by(results: Results, measure: str | None) -> Results:
    """The results with another measure as their own, if it is one that could choose their settings."""
    validation = [sample.truth["validation"] for sample in results.samples]
    if measure == results.spec.measure or results.spec.replicates or measure not in applicable(validation):
        return results
    changes: dict[str, Any] = {"spec": replace(results.spec, measure=measure)}
    if isinstance(results, Study):
        changes["methods"] = f"{results.methods} The measure was then changed to “{MEASURES[measure].title}”."
    return replace(results, **changes)


def save_study(results: Results, path: Place) -> None:
    """Write results to one file, to share or keep. The inputs, and the folders of any files, are left out.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned.
    path : path or binary stream
        Where to write; the usual ending is ".seqstudy".

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> sx.save_study(results, "sounds.seqstudy")
    """
    require_results(results)
    slots = slots_with_paths(results.slots, shortener(results.spec.grids))
    arrays = nest("manifest", replace(results, spec=results.spec.portable(), slots=slots).manifest())
    for trial in results.trials:
        arrays |= nest(f"trials/{trial.key}", trial.outcome.to_state())
    shared = shared_passes(trial.outcome for trial in results.trials)
    arrays |= nest("passes", {key: each.pack() for key, each in shared.items()})
    for number, each in enumerate(results.submissions):
        arrays |= nest(f"outside/{number}", each.to_state())
    failures = {
        slot.key: without_folders(results.failures[slot.key])
        for slot in results.slots
        if slot.key in results.failures
    }
    header = {"methods": _own_methods(results), "failures": failures, "outside": len(results.submissions)}
    header |= {"bagged_selection": results.bagged_selection, "format": 2 if shared else 1}
    _STUDY.write(path, header, arrays)


def load_study(path: Place) -> Study:
    """Read what `save_study` wrote. Nothing is trained.

    Parameters
    ----------
    path : path or binary stream
        The study.

    Returns
    -------
    Results
        The results. Every table works without the data; examples and models need it, beside the study.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> sx.save_study(results, "sounds.seqstudy")
    >>> sx.load_study("sounds.seqstudy").table().equals(results.table())
    True
    """
    with _STUDY.reading(path) as (header, arrays):
        saved = Results.from_manifest(unnest("manifest", arrays))
        states: defaultdict[str, State] = defaultdict(dict)
        for name, array in unnest("trials", arrays).items():
            key, _, rest = name.partition("/")
            states[key][rest] = array
        passes = {key: Passes.unpack(each) for key, each in unnest("passes", arrays).items()}
        # The trials get new keys, so that no cache mistakes them for trials that were computed here.
        content = digest(*arrays.values())
        keys = {slot.key: digest(content, slot.key) for slot in saved.slots}
        found = partial(beside, Path(path).parent) if isinstance(path, str | os.PathLike) else str
        grids = with_paths(saved.spec.grids, found)
        study = Study(
            replace(saved.spec, data=_located(saved.spec.data, path), grids=grids),
            saved.samples,
            [slot._replace(key=keys[slot.key]) for slot in slots_with_paths(saved.slots, found)],
            saved.fingerprint,
            {keys[key]: Outcome.from_state(state, passes.__getitem__) for key, state in states.items()},
            {keys[key]: str(reason) for key, reason in header["failures"].items()},
            str(header["methods"]),
            bagged_selection=bool(header.get("bagged_selection")),
        )
        outside = (unnest(f"outside/{number}", arrays) for number in range(header.get("outside", 0)))
        study = with_submissions(study, list(map(Submission.from_state, outside)))
        check_held(study)
        _check_slots(study)
        _check_outcomes(study)
        return study


def _located(source: Source, study: Place) -> Source:
    """A study's data file is looked for beside it, and nowhere else."""
    if isinstance(study, str | os.PathLike):
        return source.with_paths(lambda path: Path(study).resolve().parent / path.name)
    return source if source.file is None else Source(name=source.title)


def _check_slots(study: Study) -> None:
    """Each is a setting of the spec's, on one of the samples."""
    require(study.samples and len({slot.key for slot in study.slots}) == len(study.slots) > 0)
    require(len({(sample.size, sample.fold) for sample in study.samples}) == len(study.samples))
    replicates = range(study.spec.replicates) or [None]
    grids = {
        learner: {name: set(values) for name, values in grid.items()}
        for learner, grid in study.spec.grids.items()
    }
    for slot in study.slots:
        grid = grids[slot.learner]
        require(slot.sample in range(len(study.samples)) and slot.replicate in replicates)
        require(slot.params.keys() == grid.keys())
        for name, value in slot.params.items():
            # A parameter that does nothing at a setting is put back to its default, which a grid may lack.
            require(value in grid[name] or value == declaration(slot.learner, name).default)


def _check_outcomes(study: Study) -> None:
    for trial in study.trials:
        outcome = trial.outcome
        require(set(outcome.predictions) >= set(PARTS if trial.replicate is None else ["test"]))
        require(0 <= outcome.seconds < np.inf and all("pass" in row for row in outcome.own_rows))
        require(outcome.shared is None or 0 <= outcome.n_shared <= len(outcome.shared.rows))
    for trial in (*study.trials, *study.outside):
        sample = study.samples[trial.sample]
        for part, predicted in trial.predictions.items():
            truth = sample.truth[part.removesuffix("_given_history")]
            places(predicted, len(truth.labels), below=len(sample.names))
