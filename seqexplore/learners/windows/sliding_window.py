"""Joshi and Dietterich's recurrent sliding window: any classifier, made into a sequence labeller."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field
from typing import Any

import numpy as np
from sklearn.base import is_regressor
from sklearn.utils.validation import has_fit_parameter

from seqexplore.core.disk.arrays import Array, State, nest, pack_json, unnest, unpack_json
from seqexplore.core.disk.stored import require
from seqexplore.core.errors import InputError
from seqexplore.data.inputs import Inputs
from seqexplore.features.window_blocks import BlockCoder
from seqexplore.features.window_items import MAX_LOOSE_FEATURES
from seqexplore.features.windows import LEFT_TO_RIGHT, RIGHT_TO_LEFT, Window, WindowCoder
from seqexplore.learners.base import Learner
from seqexplore.learners.blocks import WithBlocks
from seqexplore.learners.class_weights import ClassWeighted
from seqexplore.learners.constraints import Constrainable
from seqexplore.learners.parameters import Capability, Note, parameter
from seqexplore.learners.windows.c45 import C45
from seqexplore.learners.windows.classifier import Examples, Rule, WindowClassifier, damaged_state
from seqexplore.learners.windows.decoding import (
    decide_again,
    decide_legally,
    decode_greedily,
    decode_legally,
    decode_with_beam,
)
from seqexplore.learners.windows.scikit import Foreign

MAX_CONTEXT = 50


def _context(default: int | None, title: str, help: str, **details: Any) -> Any:
    return parameter(default, title, help, low=0, high=MAX_CONTEXT, integer=True, **details)


class SlidingWindow(ClassWeighted, Constrainable, WithBlocks):
    """Classifies each item from its neighbours and from the labels already decided.

    It trains on true labels and predicts from its own. After boosting, `history_` has a row for each
    round that was really used.

    Parameters
    ----------
    classifier : classifier or None, default None
        `NaiveBayes`, `C45`, `BaggedC45`, `BoostedC45` or any scikit-learn classifier. None means `C45()`.

    Examples
    --------
    A "c" is soft before an "e", which a window of one letter on each side can see.

    >>> X, y = [list("ce"), list("ca")] * 10, [["s", "e"], ["k", "a"]] * 10
    >>> sx.SlidingWindow(sx.NaiveBayes(), input_context=1).fit(X, y).predict([list("ca")])
    [['k', 'a']]
    """

    title = "Sliding window"
    capabilities = frozenset({"window"})
    methods = (
        "A window classifier saw the inputs within its input context and, as its output context, "
        "neighbouring labels: the true ones in training and its own predictions in testing."
    )
    note = Note(
        idea="A window slides along the sequence, and an ordinary classifier labels the item at its centre.",
        formula=r"\hat y_t = h(x_{t-IC}, \dots, x_{t+IC},\; \hat y_{t-1}, \dots, \hat y_{t-OC})",
        knob="More context lowers bias and raises variance, and a wrong label that is fed back can spread.",
        wins="The label depends on combinations of nearby items.",
    )

    classifier: Any = field(default=None)
    input_context: int = _context(
        1,
        "input context (IC)",
        "How many items the window sees on each side.",
        role="input_context",
        positional=True,
    )
    output_context: int = _context(
        0,
        "output context (OC)",
        "How many labels, already decided, are fed back.",
        role="output_context",
        positional=True,
    )
    direction: str = parameter(
        LEFT_TO_RIGHT,
        "direction",
        "The order of labelling. Left to right feeds back the labels on the left.",
        choices=(LEFT_TO_RIGHT, RIGHT_TO_LEFT),
        role="direction",
        positional=True,
    )
    left_input_context: int | None = _context(
        None, "left input context", "Replaces the input context on the left.", choices=(None,)
    )
    right_input_context: int | None = _context(
        None, "right input context", "Replaces the input context on the right.", choices=(None,)
    )
    beam: int = parameter(
        1,
        "beam width",
        "How many partial labellings are kept. 1 commits to the best label at every step.",
        low=1,
        high=1000,
        log=True,
        role="beam",
    )

    @property
    def window(self) -> Window:
        left, right = (
            self.input_context if side is None else side
            for side in (self.left_input_context, self.right_input_context)
        )
        return Window(left, right, self.output_context, self.direction)

    def has(self, capability: Capability) -> bool:
        classifier = self._classifier()
        return super().has(capability) or (
            isinstance(classifier, WindowClassifier) and classifier.has(capability)
        )

    def check_parameters(self) -> None:
        super().check_parameters()
        classifier = self._classifier()
        if isinstance(classifier, WindowClassifier):
            classifier.check_parameters()
        elif not _is_classifier(classifier):
            raise InputError(
                f"SlidingWindow's classifier is {classifier!r}. Give a classifier of single items, "
                "such as C45() or scikit-learn's LogisticRegression()."
            )
        else:
            self._check_foreign(classifier)

    def _check_foreign(self, classifier: Any) -> None:
        name = type(classifier).__name__
        gives_scores = any(hasattr(classifier, m) for m in ("predict_proba", "decision_function"))
        if self.beam > 1 and not gives_scores:
            raise InputError(f"A beam needs scores, and {name} gives none. Use beam=1.")
        if self.constrained and not gives_scores:
            raise InputError(f"Constraints need scores, and {name} gives none. Use constrained=False.")
        if self.class_weight is not None and not has_fit_parameter(classifier, "sample_weight"):
            raise InputError(f"Class weights need a sample_weight, which {name}'s fit lacks. Leave them out.")

    def predict_given_history(self, inputs: Inputs, labels: Array) -> Array:
        # With the true labels fed back there is nothing to search, so the beam plays no part.
        self._require_fitted()
        if not inputs.n_items:
            return np.empty(0, np.int32)
        known, window, penalties = self._known(labels), self.coder_.window, self.link_penalties()
        windows = self.coder_.encode(inputs, known)
        if penalties is None:
            return self.rule_.decide(windows).astype(np.int32)
        if not window.outputs:
            return self.predict_codes(inputs)
        offsets = inputs.without_empty().offsets
        return decide_legally(self.rule_, windows, offsets, window, penalties, known).astype(np.int32)

    def revise_given_history(self, inputs: Inputs, labels: Array, predicted: Array) -> Array:
        if not self.coder_.window.outputs:
            return predicted
        if self.beam > 1 or self.constrained or not inputs.n_items:
            return self.predict_given_history(inputs, labels)
        windows = self.coder_.encode(inputs, self._known(labels))
        return decide_again(self.rule_, windows, self.coder_.window, predicted)

    def _known(self, labels: Array) -> Array:
        return np.where((labels >= 0) & (labels < len(self.classes_)), labels, -1)

    def memory_needed(self, inputs: Inputs, n_labels: int) -> int:
        window, classifier = self.window, self._classifier()
        inputs = self._choice.own_inputs(inputs)
        n_numbers = self._choice.width() + (0 if inputs.numbers is None else inputs.numbers.shape[1])
        n_loose = min(len(inputs.sparse_names), MAX_LOOSE_FEATURES)
        width = 2 + len(inputs.columns) + n_numbers + n_loose
        needed = 24 * width * (inputs.n_items + window.margin * len(inputs))
        n_attributes = width * len(window.input_shifts) + window.outputs
        needed += self._memory_to_decode(inputs, n_labels, n_attributes)
        if not isinstance(classifier, WindowClassifier):
            return needed
        vocabularies = [len(inputs.sparse_names), *(len(column.values) for column in inputs.columns)]
        per_item = n_numbers + sum(min(size, inputs.n_items) for size in vocabularies)
        n_values = per_item * len(window.input_shifts) + n_labels * window.outputs
        return needed + classifier.memory_needed(inputs.n_items, n_attributes, n_values, n_labels)

    def _memory_to_decode(self, inputs: Inputs, n_labels: int, n_attributes: int) -> int:
        """Constraints need every window's probabilities at once, and a beam keeps a trail of every step.

        Otherwise windows are scored a few thousand at a time.
        """
        scores = 32 * inputs.n_items if self.constrained else 8 * min(inputs.n_items, 2048)
        if not self.output_context or not (self.beam > 1 or self.constrained):
            return scores * n_labels
        beams = 40 * min(2**21, len(inputs) * self.beam * (n_labels + n_attributes))
        return scores * n_labels + beams + 8 * self.beam * inputs.n_items + 500 * int(inputs.lengths.max())

    def _classifier(self) -> Any:
        return C45() if self.classifier is None else self.classifier

    def _examples(self, inputs: Inputs, labels: Array) -> Examples:
        self.coder_ = WindowCoder(BlockCoder.fit(inputs, self._choice), self.window, self.classes_)
        class_weights = self._class_weights(labels)
        weights = np.ones(len(labels)) if class_weights is None else class_weights[labels]
        return Examples(self.coder_.encode(inputs, labels), labels, weights, len(self.classes_))

    def _adopt(self, rule: Rule) -> None:
        self.rule_, self.converged_ = rule, rule.converged
        self.history_ = [{"pass": number, **figures} for number, figures in enumerate(rule.rounds, start=1)]

    def _fit(self, inputs: Inputs, labels: Array) -> None:
        classifier, examples = self._classifier(), self._examples(inputs, labels)
        compiled = isinstance(classifier, WindowClassifier)
        self._adopt(classifier.learn(examples) if compiled else Foreign.fit(classifier, examples))

    def _fit_stages(self, inputs: Inputs, labels: Array, values: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
        classifier = self._classifier()
        name = getattr(classifier, "staged", None)
        if name is None:
            raise InputError(f"{type(classifier).__name__} has no stages. Call fit for each setting.")
        values = [classifier.parameters()[name].checked(value, name) for value in values]
        for value, rule in classifier.learn_stages(self._examples(inputs, labels), values):
            self._adopt(rule)
            stage = copy.copy(self)
            stage.classifier = copy.copy(classifier)
            setattr(stage.classifier, name, value)
            yield value, stage

    def _predict(self, inputs: Inputs) -> Array:
        windows, window, penalties = self.coder_.encode(inputs), self.coder_.window, self.link_penalties()
        if window.outputs and (self.beam > 1 or penalties is not None):
            return decode_with_beam(self.rule_, windows, inputs.offsets, window, self.beam, penalties)
        if penalties is not None:
            return decode_legally(self.rule_, windows, inputs.offsets, penalties)
        return decode_greedily(self.rule_, windows, inputs.offsets, window).astype(np.int32)

    def _state(self) -> State:
        items = self.coder_.items
        layout = {"items": vars(items.own), "window": self.coder_.window}
        return {
            "layout": pack_json(layout),
            **nest("blocks", items.state()),
            **nest("rule", self.rule_.state()),
        }

    def _restore(self, state: Mapping[str, Array]) -> None:
        classifier = self._classifier()
        if not isinstance(classifier, WindowClassifier) or "layout" not in state:
            raise damaged_state()
        layout = unpack_json(state["layout"])
        items = BlockCoder.restore(layout["items"], unnest("blocks", state), self._choice)
        window = Window(*layout["window"])
        require(
            set(window[:3]) <= set(range(MAX_CONTEXT + 1))
            and window.direction in (LEFT_TO_RIGHT, RIGHT_TO_LEFT)
        )
        self.coder_ = WindowCoder(items, window, self.classes_)
        self.rule_ = classifier.restore(unnest("rule", state), self.coder_.arity, len(self.classes_))


def _is_classifier(candidate: Any) -> bool:
    if isinstance(candidate, type | Learner) or not all(hasattr(candidate, m) for m in ("fit", "predict")):
        return False
    return not (hasattr(candidate, "__sklearn_tags__") and is_regressor(candidate))
