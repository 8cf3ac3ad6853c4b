"""The Data page: what the chosen corpus holds, before anything is trained."""

import math
from dataclasses import replace

import numpy as np
import streamlit as st

from seqexplore.analysis.spans import is_bio
from seqexplore.charts.overview import label_chart, length_chart, transition_chart
from seqexplore.charts.sequences import LabelledSequence
from seqexplore.data import overview
from seqexplore.data.corpus import Corpus
from seqexplore.data.datasets import DATASETS, best_error
from seqexplore.data.groups import described
from seqexplore.data.splits import PARTS
from seqexplore.engine.fitting import training_data
from seqexplore.reports.sentences.findings import data_finding
from seqexplore.ui import shell
from seqexplore.ui.session import pins
from seqexplore.ui.widgets import controls, frame
from seqexplore.ui.widgets.show import plain, show_chart, show_table
from seqexplore.ui.widgets.sidebar import Data, choose_data, state_split

_VIEWS = {
    "examples": "Examples",
    "counts": "Counts",
    "labels": "Labels",
    "lengths": "Lengths",
    "transitions": "Transitions",
}
_SCOPES = {"train": "Training data", "all": "All data"}
_PER_PAGE = 4
_LINE = 80  # the characters that fit beside the description


def render() -> None:
    frame.header(
        "Data",
        "What the learners are given: sequences of items, each item with its true label. "
        "Choose a dataset in the sidebar, and it is used on every page.",
    )
    data = choose_data()
    state_split(data.spec({}))
    pins.about_to_draw(data.corpus)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        view = controls.view(_VIEWS)
        scope = "all"
        if view != "counts":
            scope = controls.segments("Sequences shown", _SCOPES, "scope", label_visibility="collapsed")
    corpus = data.corpus if scope == "all" else training_data(data.corpus, data.sample.split, None, 0)
    frame.finding(f"{_SCOPES[scope]}: {data_finding(corpus)}")
    main, aside = st.columns([5, 2], gap="large") if view == "examples" else (st.container(), st.container())
    with aside:
        _introduce(data)
    with main:
        if view == "counts":
            _counts(data)
        else:
            _describe(view, corpus, _SCOPES[scope].lower())
    st.page_link(
        shell.page("sweep"), label="Next: train learners on this data", icon=":material/arrow_forward:"
    )


def _introduce(data: Data) -> None:
    corpus, about = data.corpus, data.corpus.about
    st.markdown(f"**{plain(data.source.title)}**  \n{plain(about.description)}")
    notes = [about.credit, about.terms]
    if corpus.X.groups is not None:
        notes.append(f"The {about.sequence_noun}s come in {described(corpus.X.groups)}.")
    if data.name in DATASETS and DATASETS[data.name].best_error:
        best = best_error(data.name, **data.source.options)
        notes.append(f"No labeller can expect to get less than {best:.1%} of the {about.item_noun}s wrong.")
    if any(notes):
        st.caption(plain(" ".join(filter(None, notes))))


def _describe(view: str, corpus: Corpus, scope: str) -> None:
    if view == "examples":
        _examples(corpus)
    elif view == "labels":
        show_chart(label_chart(corpus, scope), "labels")
        with st.expander("Every label"):
            table = overview.label_frequencies(corpus).rename(columns=str.capitalize)
            show_table(table, f"Labels of {corpus.about.title}, {scope}", "every-label", percent=["Share"])
    elif view == "lengths":
        show_chart(length_chart(corpus, scope), "lengths")
    elif chart := transition_chart(corpus, scope):
        show_chart(chart, "transitions")
    else:
        st.info("Every sequence has a single item, so no label follows another.")


def _examples(corpus: Corpus) -> None:
    labels = overview.label_frequencies(corpus)["label"].tolist()
    picture = st.container(key="main-picture")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = st.selectbox("With the label", labels, index=None, placeholder="Any", width=220)
        numbers = np.arange(len(corpus)) if label is None else overview.sequences_holding(corpus, label)
        pages = math.ceil(len(numbers) / _PER_PAGE)
        page = st.number_input(f"Page, of {pages:,}", 1, pages, width=160)
        has_spans = corpus.X.text is not None and is_bio(tuple(map(str, corpus.labels.values)))
        hint = "B marks the beginning of an entity, I a word inside it, and O a word outside any."
        tags = has_spans and controls.toggle("Show each word's label", "tags", help=hint)
    # Sources are often sorted, and five neighbours would look alike.
    for number in np.random.default_rng(0).permutation(numbers)[(page - 1) * _PER_PAGE : page * _PER_PAGE]:
        if (groups := corpus.X.groups) is not None:
            picture.caption(plain(f"{groups.name}: {groups.values[groups.codes[number]]}"))
        picture.html(replace(LabelledSequence.of(corpus, int(number), highlight=not tags), width=_LINE))


def _counts(data: Data) -> None:
    about = data.corpus.about
    names = dict(zip(PARTS, ("Training", "Validation", "Test"), strict=True))
    table = overview.part_counts(data.corpus, {names[part]: data.sample.sequences(part) for part in PARTS})
    unseen = f"{about.item_noun.capitalize()}s not seen in training"
    titles = {
        "part": "Part",
        "sequences": f"{about.sequence_noun.capitalize()}s",
        "items": f"{about.item_noun.capitalize()}s",
        "labels": "Labels",
        "mean_length": "Mean length",
        "groups": "Groups",
        "distinct_tokens": f"Distinct {about.item_noun}s",
        "unseen": unseen,
    }
    show_table(
        table.round({"mean_length": 1}).rename(columns=titles),
        f"The split of {data.source.title}",
        "counts",
        percent=[unseen] if "unseen" in table else [],
        caption="Learners train on the training data, every setting is chosen on the validation data, "
        "and the test data only reports.",
    )
