"""SEARN, the search-based structured prediction of Daumé, Langford and Marcu."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from seqexplore.core.disk.arrays import Array, State, pack_json, unpack_json
from seqexplore.core.disk.stored import reals, require
from seqexplore.core.jit.lanes import pad_labels, padded
from seqexplore.data.inputs import Inputs
from seqexplore.features.items import Items
from seqexplore.learners.linear.margin import MarginLearner, c_parameter
from seqexplore.learners.looks import DASHED, SKY, Look
from seqexplore.learners.parameters import Note, parameter
from seqexplore.learners.scorer import Terms
from seqexplore.learners.solvers.margin.passes import Bounds
from seqexplore.learners.solvers.margin.problem import Problem
from seqexplore.learners.solvers.margin.simplex import NO_LINKS, SimplexSolver
from seqexplore.learners.solvers.roll_out import (
    OPEN,
    choose,
    content_draws,
    history_features,
    mixture_weights,
    roll_out,
    with_history,
)
from seqexplore.learners.solvers.weighting import by_item
from seqexplore.learners.solvers.weights import zero_weights


class SEARN(MarginLearner):
    """Labels from left to right with a mixture of multiclass SVMs that see the last few labels.

    Each SVM is trained on the histories that those before it produce, mistakes included.

    Attributes
    ----------
    classes_ : list
        The labels, in the order in which training first met them.
    policies_ : ndarray
        The SVMs' weights, side by side.
    weights_ : ndarray
        Their mean under the mixture.
    objective_, duality_gap_ : float
        Those of the last SVM.
    history_ : list of dict
        The figures of each iteration.

    Examples
    --------
    >>> X = [["the", "dog", "runs"], ["a", "cat", "sleeps"], ["dogs", "run"]]
    >>> y = [["DET", "NOUN", "VERB"], ["DET", "NOUN", "VERB"], ["NOUN", "VERB"]]
    >>> model = sx.SEARN(beta=0.5, C=1).fit(X, y)
    >>> model.predict([["the", "cat", "runs"]])
    [['DET', 'NOUN', 'VERB']]
    """

    title = "SEARN"
    look = Look(SKY, DASHED, "plus")
    note = Note(
        idea="Labels from left to right with a classifier that sees the last few labels. It starts by "
        "copying the true labels, then hands more and more decisions to its own classifiers, so that each "
        "new one learns to carry on after the mistakes that the others really make.",
        formula=r"\pi_{n} = \beta\, h_{n} + (1 - \beta)\, \pi_{n-1}, \quad \pi_0 = \text{the true labels}",
        knob="beta: the share of decisions that each new classifier takes over. With a small β it trains "
        "mostly on true histories; with β = 1, on the last classifier's alone.",
        wins="When labels further back than the last one matter, which Viterbi cannot afford. It never "
        "revises a decision, so later items cannot correct earlier ones.",
    )
    staged = "iterations"

    beta: float = parameter(
        0.3,
        "beta",
        "The share of decisions that each new classifier takes over from the mixture before it.",
        positional=True,
        low=0.001,
        high=1,
        grid=(0.1, 0.3, 0.5, 0.7, 1.0),
    )
    iterations: int = parameter(
        5,
        "iterations",
        "How many classifiers are trained in turn. One run gives every smaller number too.",
        low=1,
        high=100,
    )
    C: float = c_parameter()
    output_context: int = parameter(
        2,
        "output context (OC)",
        "How many earlier labels each decision sees.",
        low=0,
        high=20,
        role="output_context",
    )

    def memory_needed(self, inputs: Inputs, n_labels: int) -> int:
        n_features, nbytes = self._size(inputs)
        rows = n_features + self.output_context * (n_labels + 1) + int(inputs.lengths.max())
        policies = 4 * rows * padded(n_labels) * (2 * self.iterations + 3)
        return nbytes + policies + (10 * n_labels + 40 * self.output_context + 80) * inputs.n_items

    def predict_given_history(self, inputs: Inputs, labels: Array) -> Array:
        self._require_fitted()
        if not inputs.n_items:
            return np.empty(0, np.int32)
        filled = inputs.without_empty()
        scored = self._roll_out(filled, self._choices(filled), labels.astype(np.int32), self.link_penalties())
        return np.concatenate([self._decode(*batch) for batch in scored])

    def item_terms(self, inputs: Inputs, item: int) -> Terms:
        # Explain the classifier that was drawn for this item, given the labels predicted before it.
        history = history_features(self._predict(inputs), inputs.offsets, *self._history_shape)
        states = with_history(self.encoder_.transform(inputs), history, self._extra_rows())
        row, names = states.matrix(item, item + 1), self.feature_weights()[0]
        policy = self._policies[:, self._choices(inputs)[item], : len(self.classes_)]
        scores = row.data[:, None] * policy[row.indices]
        return self._vectors_as_one(Terms([names[at] for at in row.indices], row.data, scores), row.indices)

    def feature_weights(self) -> tuple[list[str], Array]:
        values = [*(f"= {label}" for label in self.classes_), "is before the start"]
        history = [f"label[-{lag + 1}] {value}" for lag in range(self.output_context) for value in values]
        return self.encoder_.names() + history, self.weights_[:, : len(self.classes_)]

    def _fit_stages(self, inputs: Inputs, labels: Array, values: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
        items = self._encode(inputs)
        self.seed_ = int(np.random.default_rng(self.random_state).integers(2**63))
        self.policies_ = self.weights_[:, :0]
        for iteration in range(1, max(values) + 1):
            decided = self._explore(inputs, labels, np.random.default_rng([self.seed_, iteration]))
            bounds = self._add_policy(items, labels, decided)
            self._end_pass(**bounds._asdict(), wrong_history=float(np.mean(decided != labels)))
            if iteration in values:
                self.iterations = iteration
                yield iteration, self

    def _explore(self, inputs: Inputs, labels: Array, rng: np.random.Generator) -> Array:
        """Label the training data with the mixture so far. Its component 0 copies the true label."""
        n_policies = self._policies.shape[1]
        if not n_policies:
            return labels
        components = choose(mixture_weights(self.beta, n_policies), rng.random(len(labels)))
        decided = np.where(components == 0, labels, np.int32(OPEN))
        for _ in self._roll_out(inputs, np.maximum(components - 1, 0), decided):
            pass
        return decided

    def _add_policy(self, items: Items, labels: Array, decided: Array) -> Bounds:
        """Train a classifier to give the true labels after the histories in `decided`.

        SEARN prices a label by the mistakes that the sequence ends up with if the oracle, which knows the
        true labels, finishes it. The oracle makes none, so a wrong label always costs exactly 1 more than
        the true one. Learning from these costs is therefore plain multiclass classification.
        """
        history = history_features(decided, items.offsets, *self._history_shape)
        states = with_history(items, history, self._extra_rows())
        weighted = by_item(states, labels, self._class_weights(labels))
        solver = SimplexSolver(Problem(*weighted, len(self.classes_), self.C, NO_LINKS))
        *_, bounds = self._descend(solver, [self.seed_, self._policies.shape[1] + 1])
        self._set_policies(np.hstack([self.policies_, solver.weights]))
        return bounds

    def _set_policies(self, policies: Array) -> None:
        self.policies_ = policies
        self.weights_ = np.einsum("rpk,p->rk", self._policies, self._shares().astype(np.float32))

    @property
    def _policies(self) -> Array:
        """The weights of each classifier (a policy), as (features, policies, padded labels)."""
        width = padded(len(self.classes_))
        return self.policies_.reshape(len(self.policies_), self.policies_.shape[1] // width, width)

    @property
    def _history_shape(self) -> tuple[int, int]:
        """How many earlier labels a decision sees, and how many different labels there are."""
        return (len(self.policies_) - self.n_features_) // (len(self.classes_) + 1), len(self.classes_)

    def _extra_rows(self) -> int:
        return self.output_context * (len(self.classes_) + 1)

    def _shares(self) -> Array:
        """Each classifier's share of the decisions on new data, where no true labels can be copied."""
        shares = mixture_weights(self.beta, self._policies.shape[1])[1:]
        return shares / shares.sum()

    def _choices(self, inputs: Inputs) -> Array:
        """Which classifier decides each item. The draw depends on the content, so predictions repeat."""
        return choose(self._shares(), content_draws(self.encoder_.linear_items(inputs), self.seed_))

    def _scored(self, inputs: Inputs) -> Iterator[tuple[Array, Array]]:
        labels = np.full(inputs.n_items, OPEN, np.int32)
        return self._roll_out(inputs, self._choices(inputs), labels, self.link_penalties())

    def _decode(self, scores: Array, offsets: Array) -> Array:
        # There is nothing to search, even under constraints: the scores are those after each decision.
        return scores[:, : len(self.classes_)].argmax(axis=1).astype(np.int32)

    def _roll_out(
        self, inputs: Inputs, choices: Array, labels: Array, penalties: Array | None = None
    ) -> Iterator[tuple[Array, Array]]:
        """Label from left to right, filling in the `labels` that are `OPEN`. Yields each batch's scores."""
        depth, n_labels = self._history_shape
        history = self.policies_[self.n_features_ :].reshape(depth, n_labels + 1, self.policies_.shape[1])
        if penalties is None:
            penalties = np.zeros((n_labels + 2, n_labels), np.float32)
        start = 0
        for policy_scores, offsets in self._scored_by(inputs, self.policies_):
            batch = slice(start, start + len(policy_scores))
            scores = zero_weights(len(policy_scores), n_labels)
            roll_out(policy_scores, history, penalties, offsets, choices[batch], labels[batch], scores)
            yield scores, offsets
            start = batch.stop

    def _state(self) -> State:
        policies = self._policies[:, :, : len(self.classes_)].copy()
        return super()._state() | {"policies": policies, "seed": pack_json(self.seed_)}

    def _restore(self, state: Mapping[str, Array]) -> None:
        super()._restore(state)
        self.seed_ = unpack_json(state["seed"])
        policies = reals(state["policies"], len(self.weights_), None, len(self.classes_))
        require(policies.shape[1] and isinstance(self.seed_, int) and 0 <= self.seed_ < 2**63)
        self.policies_ = pad_labels(policies.reshape(-1, policies.shape[2])).reshape(len(policies), -1)
