"""Choosing feature blocks, what the server's owner offers as blocks, and the view of what each one adds."""

import os
from collections.abc import Sequence
from typing import Any

import streamlit as st

from seqexplore.charts.feature_sets import feature_sets_chart, gains_finding
from seqexplore.charts.sweeps import measure_of
from seqexplore.charts.toolkit.theme import learner_style
from seqexplore.core.errors import InputError
from seqexplore.engine.results import Results
from seqexplore.experiments.feature_sets import feature_gains, feature_sets, sets_to_try
from seqexplore.features.blocks.choice import own_blocks
from seqexplore.features.blocks.names import BLOCKS
from seqexplore.features.blocks.offers import name_and_place, offered, set_offer, withdrawable
from seqexplore.features.blocks.vectors import vectors_at
from seqexplore.features.blocks.word_lists import lists_at
from seqexplore.features.pretrained.choices import missing_extra
from seqexplore.features.pretrained.encoder import Pretrained
from seqexplore.learners.registry import family
from seqexplore.ui.session.owner import is_owner
from seqexplore.ui.widgets import controls, frame
from seqexplore.ui.widgets.show import plain, show, show_table, titled
from seqexplore.ui.widgets.sidebar import Data

_WAYS = {"together": "All together", "adding": "Adding one at a time", "leaving": "Leaving one out"}
_KINDS = {"word_lists": "Word lists", "embeddings": "Embeddings"}
_KEYS = ("blocks.try", "blocks.own", "blocks.word_lists", "blocks.embeddings")


def choose_blocks(data: Data, learners: Sequence[str]) -> dict[str, list[Any]]:
    """The values of `blocks`, `word_lists` and `embeddings`. None of them, for the usual features."""
    inputs = data.corpus.X
    if inputs.text is None:
        return {}
    linked = any(map(controls.came_by_link, _KEYS))
    with st.expander(
        "Feature blocks", st.session_state.setdefault("blocks-open", linked), icon=":material/widgets:"
    ):
        way = controls.radio("Try the blocks", _WAYS, "blocks.try", horizontal=False)
        own = controls.multiselect(
            "From the data",
            own_blocks(inputs),
            "blocks.own",
            [],
            placeholder="The usual features" if way == "together" else "All of them",
            help=" ".join(f"**{name}**: {BLOCKS[name]}." for name in own_blocks(inputs)),
        )
        lists, embeddings = (_choose_offered(parameter) for parameter in _KINDS)
        grid: dict[str, list[Any]] = {"word_lists": [" + ".join(lists)]} if lists else {}
        grid |= {"embeddings": embeddings} if embeddings else {}
        if own or way != "together":
            blocks = (own or own_blocks(inputs)) + ["lists"] * bool(lists) + ["embeddings"] * bool(embeddings)
            grid = {"blocks": sets_to_try(blocks, way)} | grid
        _say_who_differs(learners, grid)
        _offers()
    return grid


def _choose_offered(parameter: str) -> list[str]:
    key, names = f"blocks.{parameter}", offered(parameter)
    if not names and controls.chosen(key) is None:
        return []
    more = (
        " Each is tried on its own. An encoder's first run takes minutes."
        if parameter == "embeddings"
        else ""
    )
    help = f"Those that this server's owner offers.{more}"
    chosen = controls.multiselect(_KINDS[parameter], names, key, [], placeholder="None", help=help)
    if lacking := [name for name in (controls.chosen(key) or "").split(",") if name and name not in names]:
        st.warning(plain(f"“{lacking[0][:60]}” is not offered on this server, so it is not used."))
    return chosen


def _say_who_differs(learners: Sequence[str], grid: dict[str, list[Any]]) -> None:
    for name in learners:
        if lacking := [each.replace("_", " ") for each in grid if each not in family(name).parameters]:
            st.caption(
                plain(f"{family(name).title} takes no {' or '.join(lacking)}: it keeps its own inputs.")
            )


def _offers() -> None:
    if remedy := missing_extra():
        st.caption(plain(remedy))
    if not is_owner():
        st.caption("Only this server's owner can offer word lists, word vectors and pretrained encoders.")
    elif st.button("Offer word lists or embeddings", key="blocks-offer"):
        _offer_dialog()


@st.dialog("Offer word lists or embeddings")
def _offer_dialog() -> None:
    st.write(
        "Every visitor can choose what you offer, and a model that they download holds its word lists. "
        "The server opens and downloads nothing else."
    )
    with st.form("blocks-offer-form", border=False):
        parameter = st.radio("Kind", _KINDS, format_func=_KINDS.__getitem__, horizontal=True)
        source = st.text_input("A file or folder on this machine, or an encoder's name").strip(" \"'")
        st.caption(
            "Word lists are text files with an entry on each line. Embeddings are a GloVe or word2vec text "
            "file, or an encoder: english, multilingual, a name on the Hugging Face hub, or a folder."
        )
        if st.form_submit_button("Offer it", type="primary") and source:
            try:
                with st.spinner("Reading it. An encoder is downloaded once, which may take minutes."):
                    _offer(parameter, source)
            except InputError as error:
                st.error(plain(error))
            else:
                st.rerun()
    for parameter in _KINDS:
        for name in withdrawable(parameter):
            if st.button(plain(f"Withdraw {name}"), key=f"blocks-withdraw-{parameter}-{name}"):
                set_offer(parameter, name, None)
                st.rerun()


def _offer(parameter: str, source: str) -> None:
    name, place = name_and_place(source)
    if offered(parameter).get(name, place) != place:
        raise InputError(f"Something else is offered as {name}. Withdraw that, or rename this.")
    if parameter == "word_lists":
        lists_at(os.path.expanduser(place), source)
    elif isinstance(found := vectors_at(place, source), Pretrained):
        found.source.fetch()
    set_offer(parameter, name, place)


def has_feature_view(results: Results) -> bool:
    return bool(feature_sets(results))


def feature_view(results: Results, measure: str) -> None:
    """For results of which `has_feature_view` holds."""
    gains = feature_gains(results, measure)
    if gains.empty:
        st.info("A feature set shows here once all its trials are in.")
        return
    scale = measure_of(results, measure)
    frame.finding(gains_finding(gains, scale))
    show(feature_sets_chart(results, measure), "feature-sets")
    figures = {
        "validation_loss": "Validation",
        "test_loss": "Test",
        "difference": "Change",
        "low": "From",
        "high": "To",
    }
    names = {"learner": "Learner", "features": "Features", "added": "Added", **figures, "setting": "Setting"}
    caption = (
        f"The change is in the test {scale.noun}, in points, against the set without the added blocks. It "
        "depends on the other blocks, as they overlap. The paired 95% intervals have Holm's correction."
    )
    table = titled(scale.shown_table(gains), names)
    show_table(table, "What each block adds", "feature-gains", list(figures.values()), caption)
    if others := [name for name in results.spec.grids if name not in feature_sets(results)]:
        titles = ", ".join(learner_style(name).title for name in others)
        st.caption(plain(f"Not shown, as they had one feature set: {titles}."))
