"""Buttons that save a model of an experiment as a file."""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from seqexplore.analysis.selection import ENSEMBLES
from seqexplore.charts.toolkit.theme import learner_style
from seqexplore.core.disk.files import file_stem
from seqexplore.core.errors import InputError
from seqexplore.engine.results import Results
from seqexplore.engine.storage.trial import Trial
from seqexplore.experiments.inspection.trials import can
from seqexplore.experiments.labelling import model_file, ranked_trials
from seqexplore.experiments.sle.ensemble import TITLES, Ensemble, ensemble, pool_of
from seqexplore.learners.saving import MODEL_SUFFIX
from seqexplore.ui.widgets import controls
from seqexplore.ui.widgets.show import plain

_HELP = (
    "Apply it with `seqexplore label MODEL FILE`, or open it with `sx.load_model`. "
    "A model that is no longer in memory is trained again first, so the download may take a while to start."
)


class Choice(NamedTuple):
    name: str
    key: str  # among the models of one experiment
    find: Callable[[], Trial | Ensemble]  # selecting SLE's members takes time, so it waits until needed
    has_probabilities: bool = False


def choose_model(results: Results, measure: str) -> Choice | None:
    """A select box of each learner's chosen model, and the ensembles. None while no learner has finished."""
    trials = ranked_trials(results, measure)
    if not trials:
        return None
    sample = next(iter(trials.values())).sample
    titles = {name: f"{learner_style(name).title}, {results.setting(each)}" for name, each in trials.items()}
    if len(pool_of(results, sample)) > 1 and not results.pending:
        titles |= {name: f"{TITLES[name]}, an ensemble of the sweep's models" for name in ENSEMBLES}
    name = controls.select(
        "Model",
        titles,
        "model",
        help="Each learner has the setting that validation chose by the measure, and the best of them comes "
        "first. The ensembles come last: they were fitted to the validation data, which flatters them.",
    )
    if name in ENSEMBLES:
        return Choice(name, measure, lambda: ensemble(results, sample, measure, name))
    return Choice(name, trials[name].key, lambda: trials[name], can(trials[name], "probabilities"))


def model_download(results: Results, measure: str) -> None:
    with st.popover("Download a model", icon=":material/download:"):
        if choice := choose_model(results, measure):
            download_button(results, choice)
        else:
            st.caption("No learner has finished yet.")


def ensemble_download(chosen: Ensemble) -> None:
    download_button(chosen.results, Choice(chosen.name, chosen.key, lambda: chosen), "Download this ensemble")


def download_button(results: Results, choice: Choice, title: str = "Download the model") -> None:
    try:
        results.corpus  # noqa: B018 (a download that fails later could not say why)
    except InputError as error:
        st.caption(f"A model is trained again from its data, which is missing. {plain(error)}")
        return
    if outsiders := _outside_members(results, choice):
        st.caption(
            plain(
                f"This ensemble cannot be downloaded: there is no model of its member {outsiders[0]}, only "
                "predictions. Remove them on the Compare page, and it is selected without them."
            )
        )
        return
    st.download_button(
        title,
        lambda: model_file(results, choice.find()),
        f"{file_stem(f'{results.spec.data.title} {choice.name}')}{MODEL_SUFFIX}",
        "application/octet-stream",
        on_click="ignore",
        icon=":material/save:",
        help=_HELP,
    )


def _outside_members(results: Results, choice: Choice) -> list[str]:
    chosen = choice.find() if results.outside else None
    if not isinstance(chosen, Ensemble):
        return []
    members = [chosen.pool[place] for place in chosen.selection.models()]
    return [each.learner for each in members if each.learner not in results.spec.grids]
