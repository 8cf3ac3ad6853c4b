"""From a spec to the trials that it asks for and the fits that yield them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product, zip_longest
from typing import Any

from seqexplore.core import limits
from seqexplore.core.cache import BoundedCache
from seqexplore.core.disk.arrays import digest
from seqexplore.core.released import extended, keyed_parameters
from seqexplore.data.corpus import Corpus
from seqexplore.data.splits import settled, split
from seqexplore.engine.fitting import Fit
from seqexplore.engine.results import Results
from seqexplore.engine.sample import Sample, content_key
from seqexplore.engine.spec import Grids, Spec, functions_in
from seqexplore.engine.storage.trial import Slot
from seqexplore.features.blocks.choice import Choice
from seqexplore.features.blocks.names import SOURCES
from seqexplore.learners.blocks import Outside
from seqexplore.learners.family import Family
from seqexplore.learners.registry import family, usual_learners

# Raise it with any change outside a learner that alters outcomes: features, bootstraps, what is recorded.
TRIAL_REVISION = 1


@dataclass(frozen=True, eq=False)
class Plan:
    key: str
    corpus: Corpus
    empty: Results  # the samples and slots, with no outcome yet
    fits: list[Fit]  # in an order that fills every learner's curve at once
    memory: dict[Fit, int]

    @property
    def spec(self) -> Spec:
        return self.empty.spec

    @property
    def keys(self) -> list[str]:
        return [slot.key for slot in self.empty.slots]

    def has_settings_of(self, results: Results) -> bool:
        """Whether it trains the same settings on the same splits of the same data, whatever their keys."""

        def work(each: Results) -> tuple[object, ...]:
            splits = [sample.split.key for sample in each.samples]
            return each.fingerprint, splits, [slot._replace(key="") for slot in each.slots]

        return work(self.empty) == work(results)


# By learner and parameter, what each file, encoder or function of its grid holds now.
_Contents = dict[str, dict[str, dict[str, str]]]

_plans: BoundedCache[Plan] = BoundedCache()
_samples: BoundedCache[list[Sample]] = BoundedCache()


def default_grids(corpus: Corpus, learners: Iterable[str] | None = None) -> Grids:
    names = usual_learners(corpus.X.kind) if learners is None else learners
    return {name: family(name).default_grid(corpus.X.kind) for name in names}


def plan(spec: Spec) -> Plan:
    """Check the spec and lay out its work. Nothing is trained."""
    spec = spec.checked()
    corpus = spec.data.load()
    protocol = settled(corpus, spec.protocol)
    if protocol != spec.protocol or not spec.grids:
        spec = replace(spec, protocol=protocol, grids=spec.grids or default_grids(corpus)).checked()
    revisions = [family(name).revision for name in spec.grids]
    # The order of a grid's parameters is that of its trials, which settles ties.
    orders = [list(grid) for grid in spec.grids.values()]
    contents = _contents(spec.grids, corpus)
    key = digest(spec.key, orders, _identity(corpus), revisions, *[contents] * bool(contents))
    # A plan holds the functions of its grids, so it serves only those very ones.
    functions = tuple(each.function for each in functions_in(spec.grids))
    laid_out = _plans.get((key, *map(id, functions)), lambda: _lay_out(key, spec, corpus, contents))
    empty = replace(laid_out.empty, spec=spec)
    empty.checked_measure(spec.measure)
    return replace(laid_out, empty=empty)


def draw_samples(spec: Spec) -> list[Sample]:
    """The spec's samples, by training size and then by fold."""
    corpus, sizes = spec.data.load(), spec.data.sizes
    return _samples.get(
        (_identity(corpus), spec.protocol, sizes),
        lambda: [Sample.of(corpus, each) for each in split(corpus, spec.protocol, sizes)],
    )


def _identity(corpus: Corpus) -> str:
    """The content and the corpus's own split."""
    return digest(content_key(corpus), corpus.folds, list(corpus.parts), *corpus.parts.values())


def _contents(grids: Grids, corpus: Corpus) -> _Contents:
    contents: _Contents = {}
    known: dict[tuple[str, str], str] = {}
    for learner, grid in grids.items():
        for name, values in grid.items():
            if isinstance(declared := family(learner).parameters[name], Outside):
                for value in filter(None, values):
                    if (name, value) not in known:
                        known[name, value] = declared.content(value, corpus.X)
                    contents.setdefault(learner, {}).setdefault(name, {})[value] = known[name, value]
    return contents


def _lay_out(key: str, spec: Spec, corpus: Corpus, contents: _Contents) -> Plan:
    samples = draw_samples(spec)
    settings = {
        name: list(_settings(family(name), grid, contents.get(name, {}))) for name, grid in spec.grids.items()
    }
    slots: list[Slot] = []
    memory: dict[Fit, int] = {}
    for number, sample in enumerate(samples):
        sample_key = digest(TRIAL_REVISION, content_key(corpus), sample.split.key)
        sample_key = extended(extended(sample_key, spec, "Spec"), spec.protocol, "Protocol")
        needs = _memory_needs(corpus, sample, settings)
        for replicate in range(spec.replicates) if spec.replicates else [None]:
            draw = sample_key if replicate is None else digest(sample_key, spec.protocol.seed, replicate)
            by_learner = []
            for name, each in settings.items():
                custom = family(name) if family(name).group == "custom" else None
                fits: dict[str, Fit] = {}
                for setting in each:
                    slots.append(Slot(digest(draw, setting.key), number, name, setting.params, replicate))
                    if setting.fit_key not in fits:
                        fits[setting.fit_key] = Fit(
                            sample.split, name, setting.unstaged, {}, replicate, spec.protocol.seed, custom
                        )
                    fits[setting.fit_key].stages[slots[-1].key] = setting.stage
                by_learner.append(fits.items())
            in_turn = (entry for entries in zip_longest(*by_learner) for entry in entries if entry)
            memory |= {fit: needs[fit_key] for fit_key, fit in in_turn}
    return Plan(key, corpus, Results(spec, samples, slots, corpus.fingerprint), list(memory), memory)


@dataclass(frozen=True)
class _Setting:
    params: dict[str, Any]
    unstaged: dict[str, Any]
    stage: Any
    key: str
    fit_key: str  # shared by the settings that one fit yields


def _settings(
    learner: Family, grid: dict[str, list[Any]], contents: dict[str, dict[str, str]]
) -> Iterator[_Setting]:
    """The grid's distinct settings. A default spelt out and one left out have the same key."""
    defaults = {name: learner.checked(name, each.default) for name, each in learner.parameters.items()}
    seen = set()
    for values in product(*grid.values()):
        given = dict(zip(grid, values, strict=True))
        full = learner.canonical(defaults | given)
        full, keyed = _by_content(learner, full, contents)
        key = digest(learner.name, learner.revision, keyed_parameters(learner.name, keyed, defaults))
        if key not in seen:
            seen.add(key)
            params = {name: full.get(name, value) for name, value in given.items()}
            unstaged = {name: value for name, value in params.items() if name != learner.staged}
            stage = full[learner.staged] if learner.staged else None
            yield _Setting(params, unstaged, stage, key, digest(learner.name, unstaged))


def _by_content(
    learner: Family, setting: dict[str, Any], contents: dict[str, dict[str, str]]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The setting to train with, and the one for its key. Neither has a source that is not used."""
    trained, keyed = dict(setting), dict(setting)
    for name in SOURCES.values():
        if isinstance(declared := learner.parameters.get(name), Outside):
            value = getattr(Choice.of(setting), name)
            keyed[name] = value and contents[name][value]
            trained[name] = value and declared.pinned(value, keyed[name])
    return trained, keyed


def _memory_needs(corpus: Corpus, sample: Sample, settings: dict[str, list[_Setting]]) -> dict[str, int]:
    """The bytes that each fit needs. One that cannot fit is refused before anything runs."""
    inputs = corpus.X.take(sample.split.train)
    n_labels = int(sample.truth["train"].labels.max()) + 1
    needs: dict[str, int] = {}
    for name, each in settings.items():
        for setting in each:
            needed = family(name).build(**setting.params).memory_needed(inputs, n_labels)
            limits.check_memory(f"Fitting {family(name).title}", needed)
            needs[setting.fit_key] = max(needed, needs.get(setting.fit_key, 0))
    return needs
