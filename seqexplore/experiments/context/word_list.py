"""Did it learn spelling, or the word list? Test loss on label sequences that training has, and on others.

With two or more earlier labels in view, a learner can memorise a short list of label sequences, such as
OCR's 55 words. Its test loss then says little of how it would do on a new word.
"""

from collections import defaultdict
from statistics import fmean

import numpy as np
import pandas as pd

from seqexplore.analysis.measures import count_by_sequence
from seqexplore.core.disk.arrays import Array
from seqexplore.core.reuse import reused
from seqexplore.data.groups import equal_sequences
from seqexplore.engine.results import Results, require_sweep
from seqexplore.engine.storage.trial import Trial
from seqexplore.experiments.declared import roles
from seqexplore.experiments.derived import remembered
from seqexplore.experiments.uncertainty import largest_samples

LONG_CONTEXT = 2
FLATTERY = "Most test sequences have the labels of a training sequence, which flatters a long output context."

_FEWEST_NEW = 30  # test sequences in each sample, for their loss to be worth quoting


def known_in_training(results: Results, sample: int) -> Array:
    """For each test sequence of a sample, whether some training sequence has exactly its labels."""
    train, test = results.truth(sample, "train"), results.truth(sample, "test")

    def find() -> Array:
        labels = np.concatenate([train.labels, test.labels])
        kinds = equal_sequences(labels, np.append(train.offsets, train.offsets[-1] + test.offsets[1:]))
        return np.isin(kinds[len(train) :], kinds[: len(train)])

    return remembered(("known", results.fingerprint, results.samples[sample].split.key), find)


def known_and_new_losses(results: Results, trial: Trial) -> tuple[float, float]:
    """A trial's average loss on known and on new test sequences; NaN where there are none."""
    truth, known = results.truth(trial.sample), known_in_training(results, trial.sample)
    losses = pd.Series(count_by_sequence(truth, trial.predictions["test"] != truth.labels) / truth.lengths)
    return losses[known].mean(), losses[~known].mean()


@reused
def known_and_new(results: Results) -> pd.DataFrame:
    """Split the test loss between label sequences that training has, and new ones.

    Where the same label sequences recur, as OCR's 55 words do, a long output context can memorise them.
    The protocol "known-and-new" puts both kinds in the test data.

    Parameters
    ----------
    results : Results
        What `sweep`, `run` or `load_study` returned, for grids that set an order or an output context.

    Returns
    -------
    DataFrame
        A row for each `learner` and `output_context` (a chain's order), at the setting that validation
        chooses there. `known` and `new` are its average loss on each kind of test sequence, or NaN where
        there are none. They are means over the samples of the largest training size.

    Examples
    --------
    >>> spec = sx.Spec("typos", sx.Protocol("known-and-new"), {"hmm": {"order": [0, 2]}})
    >>> table = sx.known_and_new(sx.run(spec, progress=False))
    >>> (table["new"] > 2 * table["known"]).tolist()
    [False, True]
    """
    require_sweep(results)
    samples = largest_samples(results)
    rivals: dict[tuple[str, int, int], list[Trial]] = defaultdict(list)
    for trial in results.trials:
        if trial.sample in samples and (name := roles(trial.learner, trial.params).get("output_context")):
            rivals[trial.learner, trial.params[name], trial.sample].append(trial)
    rows = []
    for (learner, context, _), trials in rivals.items():
        chosen = min(trials, key=lambda trial: results.loss(trial, "validation"))
        rows.append((learner, context, *known_and_new_losses(results, chosen)))
    table = pd.DataFrame(rows, columns=["learner", "output_context", "known", "new"])
    return table.groupby(["learner", "output_context"], sort=False, as_index=False).mean()


@reused
def is_flattered(results: Results) -> bool:
    """Whether the grids ask for a long output context, and most test label sequences are known."""
    contexts = (
        context
        for learner, grid in results.spec.grids.items()
        for context in grid.get(roles(learner, grid).get("output_context", ""), ())
    )
    if not any(isinstance(each, int) and each >= LONG_CONTEXT for each in contexts):
        return False
    return fmean(_memorable(results, sample).mean() for sample in largest_samples(results)) > 0.5


def has_both_figures(results: Results) -> bool:
    """Whether `known_and_new` has enough new label sequences to measure on."""
    fewest = min((~known_in_training(results, sample)).sum() for sample in largest_samples(results))
    return bool(fewest >= _FEWEST_NEW) and not results.spec.replicates


def word_list_caveat(results: Results) -> str:
    """What must be said beside a flattered result, as the end of a caption; otherwise empty."""
    if not is_flattered(results):
        return ""
    if has_both_figures(results):
        return f" {FLATTERY} The table of known and new label sequences (known_and_new) tells the two apart."
    return f" {FLATTERY} The protocol known-and-new tests on new label sequences too."


def _memorable(results: Results, sample: int) -> Array:
    """The known test sequences, less those of one label: a sentence without entities is no list to learn."""
    truth = results.truth(sample)
    varied = count_by_sequence(
        truth, truth.labels != np.repeat(truth.labels[truth.offsets[:-1]], truth.lengths)
    )
    return known_in_training(results, sample) & (varied > 0)
