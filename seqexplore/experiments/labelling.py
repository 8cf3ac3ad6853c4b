"""Labels for a file that has none, and the models of an experiment that can give them."""

import copy
import io
import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from seqexplore.analysis.spans import find_spans, is_bio, span_types
from seqexplore.core.disk.files import write_file
from seqexplore.core.errors import InputError
from seqexplore.core.reuse import reused
from seqexplore.data.column import Column
from seqexplore.data.corpus import Corpus
from seqexplore.data.form import Form
from seqexplore.data.inputs import Inputs
from seqexplore.data.reading.parsing.spans import Span
from seqexplore.data.reading.unlabelled import read_unlabelled
from seqexplore.data.writing import Labelled, ending_of
from seqexplore.engine.results import Results
from seqexplore.engine.storage.trial import Trial
from seqexplore.experiments.inspection.trials import chosen_trials
from seqexplore.experiments.sle.ensemble import Ensemble
from seqexplore.learners.base import Learner
from seqexplore.learners.saving import as_learner, load_model, save_model

PROBABILITIES = ("none", "predicted", "all")


def label(
    model: Any,
    source: Any,
    like: Corpus | None = None,
    *,
    probabilities: str | None = None,
    out: Any = None,
    **options: Any,
) -> pd.DataFrame:
    """Label a file that has no labels, reading it as the model's training data was read.

    Whatever was skipped, tidied or guessed in reading it is noted on standard error.

    Parameters
    ----------
    model : learner, Ensemble or path
        A trained learner, what `ensemble` returned, or a file that `save_model` wrote.
    source : path or DataFrame
        The items to label: the training data's columns, or sentences, one on each line or row.
    like : Corpus, optional
        The corpus that the model was trained on. seqexplore's own learners remember it, so only other
        models need this.
    probabilities : "none", "predicted" or "all", optional
        Where the model has probabilities, "predicted" adds that of each predicted label, and "all" those
        of every label too. By default "predicted" with `out`, and otherwise "none".
    out : path, optional
        Also write the result to this file, in the format that its ending gives: .csv, .tsv, .xlsx,
        .conll or .jsonl. A table keeps its own separator, encoding and header. For entities, .json holds
        each text with the start, end and label of its spans.
    **options
        The keywords of `read`. They override what the model remembers.

    Returns
    -------
    DataFrame
        A row for each item: a column for each of the source's own, and its label in `predicted`. Where
        no column tells the sequences apart, a first one, `sequence`, numbers them. Any probabilities
        follow, in `probability` and in columns such as `P(NOUN)`.

    Examples
    --------
    >>> import pandas as pd
    >>> model = sx.HMM().fit([["the", "dog"]], [["DET", "NOUN"]])
    >>> sx.label(model, pd.DataFrame({"word": ["the", "dog"]}))["predicted"].tolist()
    ['DET', 'NOUN']
    """
    if isinstance(model, str | os.PathLike):
        model = load_model(model)
    if not hasattr(model, "predict"):
        raise InputError(
            f"A {type(model).__name__} cannot label. Give a trained learner or an ensemble first."
        )
    if like is not None and not isinstance(like, Corpus):
        raise InputError(f"like is a {type(like).__name__}. Give the corpus that load() or read() returned.")
    ending = None if out is None else ending_of(out)
    form = None if like is None else Form.of(like.X, like.labels.values)
    found = labelled(model, source, form, probabilities or ("none" if out is None else "predicted"), options)
    for note in found.notes(ending) if ending else found.source.table.report.notes:
        print(f"Note: {note}", file=sys.stderr)
    if ending is not None:
        write_file(out, found.export(ending))
    return found.frame


def labelled(model: Any, source: Any, form: Form | None, probabilities: str, options: Any) -> Labelled:
    """As `label`, with what is needed to write the file back. Without `form`, the model's is used."""
    if probabilities not in PROBABILITIES:
        raise InputError(f"probabilities is {probabilities!r}. Use one of: {', '.join(PROBABILITIES)}.")
    model = as_learner(model)
    new = read_unlabelled(source, form or getattr(model, "form_", None), **options)
    predicted = [each for sequence in model.predict(new.inputs) for each in sequence]
    added: dict[str, Any] = {"predicted": pd.Series(predicted)}
    if probabilities != "none" and isinstance(model, Learner) and model.has("probabilities"):
        marginals = model.item_marginals(new.inputs)
        codes = Column.of("label", predicted).codes_in(model.classes_)
        added["probability"] = marginals[np.arange(len(codes)), codes]
        if probabilities == "all":
            added |= {f"P({name})": marginals[:, place] for place, name in enumerate(model.classes_)}
    spans = _spans(predicted, new.inputs, getattr(model, "classes_", ()))
    return Labelled(new, pd.DataFrame(added).set_axis(new.rows).sort_index(), spans)


def _spans(predicted: list[Any], inputs: Inputs, classes: Iterable[Any]) -> list[Span] | None:
    """None unless the labels mark spans of tokens."""
    labels = Column.of("label", predicted)
    names = tuple(dict.fromkeys(map(str, [*labels.values, *classes])))
    if inputs.text is None or not is_bio(names):
        return None
    found, types = find_spans(labels.codes, inputs.offsets, names), span_types(names)
    rows = zip(*(each.tolist() for each in found), strict=True)
    return [Span(first, last + 1, types[kind] or "span") for first, last, kind in rows]


@reused
def ranked_trials(results: Results, measure: str | None = None) -> dict[str, Trial]:
    """Each learner's chosen trial on the first of the largest samples, the best on validation data first.

    Learners are ranked by their mean over the folds, unless one fold validates on another's test data.
    """
    trials, best = chosen_trials(results, measure), results.best(measure)
    for trial in list(trials.values())[:1]:
        size = results.samples[trial.sample].size
        best = best[best["sample"] == trial.sample if results.folds_overlap else best["size"] == size]
    losses = best.groupby("learner")["validation_loss"].mean().fillna(np.inf)
    return dict(sorted(trials.items(), key=lambda each: losses[each[0]]))


def model_of(results: Results, chosen: Trial | Ensemble) -> Learner:
    """A model that reads new data as these results' data was read.

    Two files with the same items share their trials and models, however their columns are named.
    """
    model = copy.copy(results.model(chosen) if isinstance(chosen, Trial) else chosen.to_learner())
    if model.form_ is not None:
        model.form_ = replace(model.form_, reading=dict(results.corpus.X.reading or {}))
    return model


def model_file(results: Results, chosen: Trial | Ensemble) -> bytes:
    save_model(model_of(results, chosen), content := io.BytesIO())
    return content.getvalue()
