"""The choice of data, which every page shares."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from seqexplore.analysis.measures import MEASURES, applicable
from seqexplore.data.corpus import Corpus
from seqexplore.data.datasets import DATASETS, OFFLINE_HANDWRITING, opening_data
from seqexplore.data.splits import Protocol, groups_sentence, most_training
from seqexplore.engine.plan import draw_samples
from seqexplore.engine.results import Results
from seqexplore.engine.sample import Sample
from seqexplore.engine.source import Source
from seqexplore.engine.spec import Spec
from seqexplore.ui.session import pins
from seqexplore.ui.session.uploads import titles_of, uploads_of
from seqexplore.ui.session.visitor import visitor_id
from seqexplore.ui.widgets import controls
from seqexplore.ui.widgets.handwriting import offer_handwriting
from seqexplore.ui.widgets.show import plain

DEFAULT_DATA = "digits"  # what a link means if it holds a setup but names no data


@dataclass(frozen=True)
class Data:
    name: str  # as in URLs
    source: Source
    corpus: Corpus
    protocol: Protocol
    template: dict[str, Any]  # feature parameters chosen for an upload

    def spec(self, grids: dict[str, dict[str, Any]], replicates: int = 0, **protocol: Any) -> Spec:
        """An experiment on this data; keywords change the protocol."""
        return Spec(self.source, replace(self.protocol, **protocol), grids, replicates)

    @property
    def sample(self) -> Sample:
        return draw_samples(self.spec({}))[0]


def choose_data(default: str = DEFAULT_DATA) -> Data:
    """Draw the data controls in the sidebar, and load what they choose."""
    uploads = uploads_of(visitor_id())
    titles = {name: dataset.about.title for name, dataset in DATASETS.items()} | titles_of(uploads)
    if default == DEFAULT_DATA and not st.query_params:
        default = opening_data()
    if controls.chosen("data") is None:
        controls.choose("data", default)  # so that every link names its data
    with st.sidebar:
        name = controls.select("Dataset", titles, "data", default)
        _forget_on_change(name)
        if name == OFFLINE_HANDWRITING:
            offer_handwriting()
        source = uploads[name].source if name in uploads else Source(name, options=_generator_options(name))
    corpus = _load(source)
    pins.about_to_draw(corpus)
    with st.sidebar:
        protocol = _protocol(source, corpus)
    return Data(name, source, corpus, protocol, uploads[name].template if name in uploads else {})


def state_split(spec: Spec) -> None:
    """Under the data controls: the split of the experiment that the page runs, which may be its own."""
    splits = [sample.split for sample in draw_samples(spec)]

    def count(part: str) -> str:
        counts = [len(getattr(split, part)) for split in splits]
        return f"{min(counts):,}" + (f" to {max(counts):,}" if max(counts) > min(counts) else "")

    each = f"In each of this page's {len(splits):,} splits, " if len(splits) > 1 else ""
    validation = "are held out" if spec.replicates else "choose settings"
    st.sidebar.caption(
        f"{each}{count('train')} train, {count('validation')} {validation} (validation) "
        f"and {count('test')} test. {plain(groups_sentence(spec.data.load(), splits))}"
    )


def sounds_data() -> str:
    """The data that the pages on context start with: the paper's own, if that needs no download."""
    return "nettalk" if DATASETS["nettalk"].is_local() else "sample-sounds"


def choose_view_and_measure(views: dict[str, str], results: Results) -> tuple[str, str]:
    with st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"):
        return controls.view(views), choose_measure(results)


def choose_measure(results: Results) -> str:
    """A select box of the measures that apply. Changing it trains nothing."""
    names = applicable([sample.truth["validation"] for sample in results.samples])
    current = controls.chosen("measure") or results.spec.measure
    return controls.select(
        "Measure",
        names,
        "measure",
        results.spec.measure,
        format_func=lambda name: MEASURES[name].title,
        help=MEASURES.get(current, MEASURES[results.spec.measure]).help,
        label_visibility="collapsed",
        width=170,
    )


def _forget_on_change(name: str) -> None:
    """Sizes and grids that suited one dataset seldom suit the next."""
    if st.session_state.setdefault("data-shown", name) != name and not controls.came_by_link("data"):
        controls.forget(lambda key: key in ("size", "sizes", "fold") or "." in key)
    st.session_state["data-shown"] = name


def _generator_options(name: str) -> dict[str, Any]:
    options = DATASETS[name].options
    if not options:
        return {}
    with st.expander("How it is generated"):
        return {key: controls.parameter(each, f"data.{key}") for key, each in options.items()}


def _load(source: Source) -> Corpus:
    if source.dataset is None or DATASETS[source.dataset].is_local():
        was_read = st.session_state.get("data-read") == source.to_dict()  # a spinner costs a thread
        with nullcontext() if was_read else st.spinner(plain(f"Reading {source.title}")):
            corpus = source.load()
        st.session_state["data-read"] = source.to_dict()
        return corpus
    about = DATASETS[source.dataset].about
    st.info(plain(f"{about.title} is downloaded once, checked and kept. {about.credit} {about.terms}"))
    bar = st.progress(0.0, "Connecting")

    def report(file: str, received: int, expected: int) -> None:
        bar.progress(
            min(received / expected, 1.0) if expected else 0.0, plain(f"{file}: {received / 1e6:.1f} MB")
        )

    try:
        return source.load(report)
    finally:
        bar.empty()


def _protocol(source: Source, corpus: Corpus) -> Protocol:
    size_slot = st.container()
    with controls.fold("Fold and seed", "seed"):
        last = 99 if corpus.folds is None else int(corpus.folds.max())
        fold = controls.number(
            "Fold (a random draw)" if corpus.folds is None else "Fold to train on",
            "fold",
            0,
            0,
            last,
            help="Another one trains on other sequences.",
        )
        seed = controls.number("Seed", "seed", 0, 0, 9_999, help="Fixes the split and the bootstraps.")
    protocol = Protocol(fold=fold, seed=seed)
    most = most_training(corpus, protocol, source.sizes)
    usual = min(source.sizes.train_size or most, most)
    with size_slot:
        size = controls.number(
            f"Training {corpus.about.sequence_noun}s",
            "size",
            usual,
            min(2, most),
            most,
            step=max(10 ** (len(str(usual)) - 1) // 2, 1),
            help=f"Up to {most:,}. Some are held out as validation data, on which every setting is chosen. "
            "The test data only ever reports.",
        )
    return protocol if size == usual else replace(protocol, train_sizes=(size,))
