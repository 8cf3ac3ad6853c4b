"""The Structured Learning Ensemble of Nguyen and Guo, as a learner like any other."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from sklearn.base import clone

from seqexplore.analysis.combination import METHODS
from seqexplore.analysis.measures import DEFAULT_MEASURE, MEASURES, require_applicable
from seqexplore.analysis.selection import STEPS, WEIGHTINGS, Selection, Variant, check_steps, select
from seqexplore.analysis.truth import Truth
from seqexplore.core.disk.arrays import Array, State, item_indices, nest, unnest
from seqexplore.core.disk.stored import places, reals, require
from seqexplore.core.errors import InputError
from seqexplore.data.column import Column
from seqexplore.data.groups import described, nearest, shuffled_by_group
from seqexplore.data.inputs import Inputs
from seqexplore.learners.base import Learner
from seqexplore.learners.constraints import Constrainable
from seqexplore.learners.ensembles.committee import codes_from, require_known_labels
from seqexplore.learners.parameters import Note, parameter, seed_parameter


class SLE(Constrainable):
    """Nguyen and Guo's Structured Learning Ensemble, as a learner like any other.

    It trains copies of `learners` on most of the data, and selects an ensemble of them on the rest.
    Given the `X` of a corpus that has groups, it holds out whole groups.
    With `constrained` its spans are legal whatever its members answer; the picks are the same, and the
    step that it keeps is the best for its legal answers.
    To select among the models of a finished sweep, use `ensemble`.

    Parameters
    ----------
    learners : list of Learner
        The pool to select from, such as `[CRF(), HMM()]`.

    Attributes
    ----------
    classes_ : list
        The labels, in the order in which training first met them.
    counts_ : ndarray
        Each learner's votes.
    members_ : dict of int to Learner
        The selected models, by their place in `learners`.
    history_ : list of dict
        The validation loss after each step.

    Examples
    --------
    >>> X = [["the", "dog", "runs"], ["a", "cat", "sleeps"], ["dogs", "run"]]
    >>> y = [["DET", "NOUN", "VERB"], ["DET", "NOUN", "VERB"], ["NOUN", "VERB"]]
    >>> model = sx.SLE([sx.HMM(), sx.CRF()], steps=3).fit(X * 3, y * 3)
    >>> model.predict([["the", "cat", "runs"]])
    [['DET', 'NOUN', 'VERB']]
    """

    title = "SLE"
    note = Note(
        idea="Grow a committee of trained models one vote at a time, always adding the model that most "
        "lowers the loss on validation data. The committee answers with the path whose labels and "
        "neighbouring pairs of labels its members back most.",
        formula=r"\hat y = \arg\max_y \prod_{k=1}^{L-1} T^k(y_k, y_{k+1}) \prod_{k=1}^{L} U^k(y_k)",
        knob="The pool. Many settings of many learners give selection more to choose from, and more "
        "ways to overfit a small validation set.",
        wins="When its members are about equally good and make different mistakes.",
    )

    learners: Sequence[Learner] = ()
    method: str = parameter(
        "transition",
        "combination",
        "A vote takes the most popular label at each position. Weighted transition also counts pairs of "
        "neighbouring labels, so it never joins two labels that no member joined.",
        choices=tuple(METHODS),
    )
    start: int = parameter(
        0, "start", "How many of the best models the ensemble begins with.", low=0, high=1000
    )
    weighting: str = parameter(
        "uniform",
        "weights",
        "Whether every vote counts alike, or as one minus the model's validation loss.",
        choices=tuple(WEIGHTINGS),
    )
    add_back: bool = parameter(
        False,
        "add ensembles back",
        "Each step's ensemble joins the pool as one more model that later steps may pick.",
        choices=(False, True),
    )
    steps: int = parameter(STEPS, "steps", "How many votes are added.", low=1, high=2000)
    measure: str = parameter(DEFAULT_MEASURE, "measure", "What selection lowers.", choices=tuple(MEASURES))
    validation_share: float = parameter(
        0.15, "validation share", "The share of sequences held out to select on.", low=0.001, high=0.9
    )
    random_state: int | None = seed_parameter()
    bags: int = parameter(
        0,
        "bags",
        "Above 0, bagged selection: the steps are shared among this many short selections, each on its own "
        "bootstrap of the validation data, and every vote is kept. That overfits less. 20 is usual.",
        low=0,
        high=2000,
    )

    @property
    def counts_(self) -> Array:
        """How many votes each of `learners` has in the ensemble."""
        return self.selection_.counts()

    def check_parameters(self) -> None:
        super().check_parameters()
        check_steps(self._variant(), self.steps)
        listed = isinstance(self.learners, list | tuple) and len(self.learners) > 0
        if not listed or not all(isinstance(each, Learner) for each in self.learners):
            raise InputError(
                f"SLE's learners is {self.learners!r}. Give a list of learners, as in SLE([CRF(), HMM()]). "
                "Wrap a scikit-learn classifier in SlidingWindow."
            )
        for learner in self.learners:
            learner.check_parameters()  # before any of the others has spent time training

    def memory_needed(self, inputs: Inputs, n_labels: int) -> int:
        return max(clone(learner).memory_needed(inputs, n_labels) for learner in self.learners)

    def _fit(self, inputs: Inputs, labels: Array) -> None:
        train, validation = self._hold_out(len(inputs), inputs.groups)
        known, _ = item_indices(inputs.offsets, train)
        held, offsets = item_indices(inputs.offsets, validation)
        text = inputs.text
        unseen = None if text is None else ~np.isin(text.codes[held], text.codes[known])
        truth = Truth(labels[held], offsets, tuple(map(str, self.classes_)), unseen)
        require_applicable(self.measure, truth, "the validation data")
        X, y = inputs.take(train), Column("label", labels[known], tuple(self.classes_))
        models = [clone(learner).fit(X, y) for learner in self.learners]
        held_inputs = inputs.take(validation)
        predictions = [codes_from(model, held_inputs, self.classes_) for model in models]
        selection = select(predictions, truth, self.measure, self._variant(), self.steps)
        if (legal := self._kept_to()) is not None:
            selection = selection.rescored(predictions, truth, self.measure, legal)
        self._adopt(selection, models)

    def _adopt(self, selection: Selection, pool: Sequence[Learner]) -> None:
        """Keep a selection, and those of the trained models that have a vote in it."""
        self.selection_ = selection
        self.members_: dict[int, Learner] = {place: pool[place] for place in selection.models()}
        self.converged_ = all(member.converged_ for member in self.members_.values())
        losses = enumerate(selection.losses.tolist(), 1)
        self.history_ = [{"pass": step, "validation_loss": loss} for step, loss in losses]

    def _predict(self, inputs: Inputs) -> Array:
        votes = {place: codes_from(model, inputs, self.classes_) for place, model in self.members_.items()}
        selection = replace(self.selection_, legal=self._kept_to())
        return selection.predict(votes, inputs.offsets).astype(np.int32)

    def _state(self) -> State:
        state = {name: getattr(self.selection_, name) for name in ("picks", "weights", "losses")}
        for place, member in self.members_.items():
            state |= nest(f"members/{place}", member.get_state())
        return state

    def _restore(self, state: Mapping[str, Array]) -> None:
        weights, losses = reals(state["weights"], None), reals(state["losses"], None)
        picks = places(state["picks"], None, below=len(weights))
        # A pick is a model, or the ensemble of an earlier step.
        n_models, steps_before = len(self.learners), np.arange(len(losses) - len(picks), len(losses))
        require(0 < len(losses) <= len(picks) and (picks < n_models + np.maximum(steps_before, 0)).all())
        require(len(weights) >= n_models and (weights[picks] > 0).all())
        self.selection_ = Selection(self._variant(), n_models, picks, weights, losses)
        self.members_ = {
            place: clone(self.learners[place]).set_state(unnest(f"members/{place}", state))
            for place in self.selection_.models()
        }
        require_known_labels(self.members_.values(), self.classes_)

    def _kept_to(self) -> Array | None:
        penalties = self.link_penalties()
        return None if penalties is None else penalties == 0

    def _variant(self) -> Variant:
        return Variant(self.method, self.start, self.weighting, self.add_back, self.bags)

    def _hold_out(self, n_sequences: int, groups: Column | None) -> tuple[Array, Array]:
        if n_sequences < 2:
            raise InputError(
                "SLE needs at least two sequences, to train on and to select on. "
                "Add sequences, or cut a long recording into pieces."
            )
        held = min(max(round(self.validation_share * n_sequences), 1), n_sequences - 1)
        random = np.random.default_rng(self.random_state)
        if groups is None:
            order = random.permutation(n_sequences)
        else:
            order, ends = shuffled_by_group(groups.codes, random)
            if not len(ends):
                raise InputError(
                    f"SLE needs two groups, to train on and to select on, and X has {described(groups)}. "
                    "Add groups, or pass list(X), which has none."
                )
            held = nearest(ends, held)
        return np.sort(order[held:]), np.sort(order[:held])
