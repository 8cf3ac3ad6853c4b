"""The methods paragraph of a report, written from what an experiment really did."""

import platform
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from seqexplore import __version__
from seqexplore.analysis.measures import MEASURES
from seqexplore.core.errors import InputError
from seqexplore.data.corpus import About, Corpus
from seqexplore.data.datasets import DATASETS
from seqexplore.data.inputs import Inputs
from seqexplore.data.splits import PARTS
from seqexplore.engine.results import Results
from seqexplore.engine.trial import describe, format_value
from seqexplore.features.linear import plan
from seqexplore.features.template import Template
from seqexplore.learners.family import Family
from seqexplore.learners.registry import family

_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn")
_SPLITS = {
    "own-folds": "One of the data's own folds gave the training sample, and the others were the test data",
    "own-test": "The test data was the source's own",
    "standard": "The data was split by its standard protocol",
    "holdout": "The test data was held out at random",
    "k-fold": "Each of {k} folds in turn was the test data",
    "one-fold-trains": "Each of {k} folds in turn was the training sample, and the others the test data",
    "cross-validation": "One test set was held out, and the rest cut into {k} folds for cross-validation",
}
_MOST_VALUES = 16  # of a grid, listed in full


def methods_paragraph(results: Results) -> str:
    """Data and credit, splits, features, grids, seeds and versions, as plain text."""
    source, corpus = results.spec.data, None
    with suppress(InputError):  # the paragraph then says a little less
        if source.dataset not in DATASETS or DATASETS[source.dataset].is_local():
            corpus = results.corpus
    about = DATASETS[source.dataset].about if source.dataset in DATASETS else About(source.title)
    about = about if corpus is None else corpus.about
    options = results.spec.portable().data.options
    families = _families(results.spec.grids)
    sentences = [
        _data(about, corpus),
        f"Its options were {describe(options)}." if options else "",
        *_splits(results, corpus, about.sequence_noun),
        *_features(families, None if corpus is None else corpus.X),
        *_training(results, families),
        _versions(),
    ]
    return " ".join(filter(None, sentences))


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
    protocol, folds = results.spec.protocol, results.spec.protocol.folds
    method = protocol.method
    if method == "standard" and corpus is not None:
        own = "own-folds" if corpus.folds is not None else "own-test" if "test" in corpus.parts else None
        method = own if own and not protocol.group_equal else "holdout"
    sentence = _SPLITS[method].format(k=protocol.k)
    if protocol.method in ("standard", "holdout"):
        unit = "fold" if method == "own-folds" else "draw"
        sentence += f" ({unit}s {folds[0]} to {folds[-1]})" if len(folds) > 1 else f" ({unit} {folds[0]})"
    yield sentence + (", with equal label sequences kept together." if protocol.group_equal else ".")
    for size in dict.fromkeys(sample.size for sample in results.samples):
        samples = [sample for sample in results.samples if sample.size == size]
        train, validation, test = (_span([len(each.truth[part]) for each in samples]) for part in PARTS)
        opening = f"At size {size:,}, models" if len(protocol.train_sizes) > 1 else "Models"
        yield f"{opening} trained on {train} {noun}s, with {validation} for validation and {test} for test."


def _features(families: dict[str, Family], inputs: Inputs | None) -> Iterator[str]:
    linear = [each.title for each in families.values() if "affixes" in each.parameters]
    if linear and inputs is not None:
        yield (
            f"Unless a setting says otherwise, the features of an item for {_listing(linear)} "
            f"were {_default_features(inputs)}, and a constant."
        )
    if "hmm" in families:
        yield "The HMM modelled each item's own observations, given its label."
    if any(each.group == "window" for each in families.values()):
        yield (
            "A window classifier saw the inputs within its input context and, as its output context, "
            "neighbouring labels: the true ones in training and its own predictions in testing."
        )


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


def _training(results: Results, families: dict[str, Family]) -> Iterator[str]:
    spec = results.spec
    grids = [
        f"{families[name].title if name in families else name} ({_grid(grid)})"
        for name, grid in spec.grids.items()
    ]
    yield f"The learners and grids were: {'; '.join(grids)}. Other parameters kept their defaults."
    measure = MEASURES[spec.measure]
    if spec.replicates:
        yield f"Each setting was trained on {spec.replicates:,} bootstraps of the training sequences."
    else:
        yield (
            f"Settings were chosen on the validation data alone, by the measure “{measure.title}”: "
            f"{measure.help[0].lower()}{measure.help[1:]}"
        )
    if not results.complete:
        yield f"Only {len(results.trials):,} of the {len(results.slots):,} trials had finished."
    if unconverged := sum(not trial.outcome.converged for trial in results.trials):
        yield f"Of the trials, {unconverged:,} stopped before converging."
    seeds = {
        format_value(seed)
        for name, each in families.items()
        if "random_state" in each.parameters
        for seed in spec.grids[name].get("random_state", [each.parameters["random_state"].default])
    }
    learners = f", and the learners the seed {_listing(sorted(seeds))}" if seeds else ""
    yield f"Sampling used the seed {spec.protocol.seed}{learners}."


def _families(names: Iterable[str]) -> dict[str, Family]:
    known = {}
    for name in names:
        with suppress(InputError):  # a learner that was defined in someone's notebook
            known[name] = family(name)
    return known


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
