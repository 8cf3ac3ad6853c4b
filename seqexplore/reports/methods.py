"""The methods paragraph of a report, written from what an experiment really did."""

import platform
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from seqexplore import __version__
from seqexplore.analysis.measures import MEASURES
from seqexplore.analysis.selection import BAGGED_SELECTION, ENSEMBLES
from seqexplore.core.errors import InputError
from seqexplore.data.corpus import About, Corpus
from seqexplore.data.datasets import DATASETS
from seqexplore.data.inputs import Inputs
from seqexplore.data.splits import PARTS, PROTOCOLS, groups_sentence
from seqexplore.engine.results import Results
from seqexplore.engine.storage.trial import describe, format_value
from seqexplore.experiments.context.word_list import word_list_caveat
from seqexplore.features.blocks.names import AUTO, BLOCKS, SOURCES, named_in
from seqexplore.features.blocks.vectors import LENGTH
from seqexplore.features.linear import plan
from seqexplore.features.template import Template
from seqexplore.learners.family import Family
from seqexplore.learners.registry import FAMILIES

_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn")
_MOST_VALUES = 16  # of a grid, listed in full


def methods_paragraph(results: Results) -> str:
    """Data and credit, splits, features, grids, seeds and versions, as plain text."""
    source, corpus = results.spec.data, None
    with suppress(InputError):  # without the data, the counts and the features are left out
        if source.dataset not in DATASETS or DATASETS[source.dataset].is_local():
            corpus = results.corpus
    about = DATASETS[source.dataset].about if source.dataset in DATASETS else About(source.title)
    about = about if corpus is None else corpus.about
    options = results.spec.portable().data.options
    # A study may hold a learner that was defined in someone's notebook.
    families = {name: FAMILIES[name] for name in results.spec.grids if name in FAMILIES}
    sentences = [
        _data(about, corpus),
        f"Its options were {describe(options)}." if options else "",
        *_splits(results, corpus, about.sequence_noun),
        *_features(families, None if corpus is None else corpus.X),
        *_blocks(results),
        *_training(results, families),
        _versions(),
    ]
    return " ".join(filter(None, sentences))


def added_sentences(results: Results) -> Iterator[str]:
    """On the contestants that were added after training: a second ensemble, and outside predictions."""
    if results.bagged_selection:
        yield (
            f"Bagged selection added up the votes of {ENSEMBLES[BAGGED_SELECTION].bags} selections, each on "
            "its own bootstrap of the validation data."
        )
    for name in dict.fromkeys(trial.learner for trial in results.outside):
        own = [trial for trial in results.outside if trial.learner == name]
        n_samples, validated = len(results.samples), sum("validation" in each.predictions for each in own)
        covered = "" if len(own) == n_samples else f" of {len(own):,} of the {n_samples:,} splits"
        yield (
            f"“{name}” is outside predictions for the test data{covered}; its model was not trained here, "
            "and what it was trained and tuned on was not checked."
        )
        if validated:
            some = "" if validated == len(own) else f" on {validated:,} of the splits"
            yield f"With predictions for the validation data too, it joined SLE's pool{some}."
        else:
            yield "It had no validation predictions, so it took no part in any choice."
        yield from dict.fromkeys(note for x in results.submissions if x.name == name for note in x.notes)


def data_paragraph(corpus: Corpus) -> str:
    """For a chart of the data alone."""
    return _data(corpus.about, corpus)


def _data(about: About, corpus: Corpus | None) -> str:
    counts = ""
    if corpus is not None:
        counts = (
            f": {len(corpus):,} {about.sequence_noun}s of {corpus.X.n_items:,} "
            f"{about.item_noun}s in all, with {len(corpus.labels.compact().values):,} labels"
        )
    return " ".join(filter(None, [f"The data was “{about.title}”{counts}.", about.credit, about.terms]))


def _splits(results: Results, corpus: Corpus | None, noun: str) -> Iterator[str]:
    protocol = results.spec.protocol
    sentence = PROTOCOLS[protocol.method].describe(protocol, corpus)
    yield sentence + (", with equal label sequences kept together." if protocol.group_equal else ".")
    if corpus is not None:
        yield groups_sentence(corpus, [sample.split for sample in results.samples])
    if results.truth(0).groups is not None:
        yield "Intervals and tests took whole groups as their unit."
    for size in dict.fromkeys(sample.size for sample in results.samples):
        samples = [sample for sample in results.samples if sample.size == size]
        train, validation, test = (_span([len(each.truth[part]) for each in samples]) for part in PARTS)
        opening = f"At size {size:,}, models" if len(protocol.train_sizes) > 1 else "Models"
        yield f"{opening} trained on {train} {noun}s, with {validation} for validation and {test} for test."


def _features(families: dict[str, Family], inputs: Inputs | None) -> Iterator[str]:
    """What the learners say that they saw. Those with the same sentence share it."""
    features = "" if inputs is None else _default_features(inputs)
    for sentence in dict.fromkeys(each.methods for each in FAMILIES.values()):
        titles = [each.title for each in families.values() if each.methods == sentence]
        if sentence and titles and (features or "{features}" not in sentence):
            yield sentence.format(learners=_listing(titles), features=features)


def _default_features(inputs: Inputs) -> str:
    template = Template()
    words, context = plan([column.compact() for column in inputs.columns], template)
    own = {
        "symbols": "indicators of its symbol",
        "numbers": f"its {0 if inputs.numbers is None else inputs.numbers.shape[1]:,} numbers",
        "features": "those given with the data",
        "table": "indicators of its nominal columns, its standardised numeric columns",
    }
    parts = [own[inputs.kind]] if inputs.kind in own else []
    if words:
        parts.append(f"the word, its lower case, its shape, its affixes of up to {template.affixes} letters")
    if context:
        parts.append(f"the {'words' if words else 'inputs'} within {context} places of it")
    return ", ".join(parts) or "indicators of its symbol"


def _blocks(results: Results) -> Iterator[str]:
    """What the blocks that the grids name were."""
    grids = [grid for name, grid in results.spec.grids.items() if name in FAMILIES]
    named = {
        name for grid in grids for each in grid.get("blocks", ()) if each != AUTO for name in named_in(each)
    }
    if own := [f"“{name}” was {what}" for name, what in BLOCKS.items() if name in named - set(SOURCES)]:
        yield f"Of an item's feature blocks, {'; '.join(own)}."
    sentences = {
        "word_lists": "Each word list marked the longest entries from left to right, whatever their case, "
        "and told an item whether it was the whole, first, an inner or the last word of one.",
        "function": "The feature function was the experimenter's own, and is recorded by its name alone.",
        "embeddings": "Embeddings were frozen. Each dimension was standardised on the training data, and "
        f"the vectors were then scaled to a typical length of {LENGTH:g}.",
    }
    yield from (text for name, text in sentences.items() if any(any(grid.get(name, ())) for grid in grids))


def _training(results: Results, families: dict[str, Family]) -> Iterator[str]:
    spec = results.spec.portable()
    grids = [
        f"{families[name].title if name in families else name} ({_grid(grid)})"
        for name, grid in spec.grids.items()
    ]
    yield f"The learners and grids were: {'; '.join(grids)}. Other parameters kept their defaults."
    measure = MEASURES[spec.measure]
    if spec.replicates:
        drawn = "the" if results.truth(0, "train").groups is None else "whole groups of the"
        yield f"Each setting was trained on {spec.replicates:,} bootstraps of {drawn} training sequences."
    else:
        yield (
            f"Settings were chosen on the validation data alone, by the measure “{measure.title}”: "
            f"{measure.help[0].lower()}{measure.help[1:]}"
        )
    yield word_list_caveat(results).strip()
    if not results.complete:
        yield f"These results are {results.provisional}: the choices and rankings may change."
    if unconverged := sum(not trial.outcome.converged for trial in results.trials):
        yield f"Of the trials, {unconverged:,} stopped before converging."
    seeds = {
        format_value(seed)
        for name, each in families.items()
        if (parameter := each.name_of("seed"))
        for seed in spec.grids[name].get(parameter, [each.parameters[parameter].default])
    }
    learners = f", and the learners the seed {_listing(sorted(seeds))}" if seeds else ""
    yield f"Sampling used the seed {spec.protocol.seed}{learners}."


def _grid(grid: dict[str, list[Any]]) -> str:
    def values(listed: list[Any]) -> str:
        shown = [format_value(value) for value in listed]
        if len(shown) > _MOST_VALUES:
            return f"{len(shown):,} values from {shown[0]} to {shown[-1]}"
        return ", ".join(shown)

    return " × ".join(f"{name} = {values(listed)}" for name, listed in grid.items()) or "defaults"


def _versions() -> str:
    libraries = [f"seqexplore {__version__}", *(f"{name} {version(name)}" for name in _LIBRARIES)]
    return f"The software was {_listing([*libraries, f'Python {platform.python_version()}'])}."


def _span(counts: Sequence[int]) -> str:
    return f"{min(counts):,}" if min(counts) == max(counts) else f"{min(counts):,} to {max(counts):,}"


def _listing(words: Iterable[str]) -> str:
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last
