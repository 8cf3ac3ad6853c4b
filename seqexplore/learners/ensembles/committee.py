"""What bagging and boosting share: copies of one learner, each trained on its own sample of sequences."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
from sklearn.base import clone

from seqexplore.analysis.combination import METHODS, combine_codes
from seqexplore.analysis.spans import legal_transitions
from seqexplore.core.disk.arrays import Array, State, item_indices, nest, unnest
from seqexplore.core.disk.stored import reals, require
from seqexplore.core.errors import InputError
from seqexplore.data.column import Column
from seqexplore.data.inputs import Inputs
from seqexplore.learners.base import Learner
from seqexplore.learners.constraints import stored_legal
from seqexplore.learners.family import Family
from seqexplore.learners.parameters import Capability, parameter, seed_parameter

_MODELS_PER_FIT = 4  # a finished model takes roughly this many times less memory than its fit


class Member(NamedTuple):
    model: Learner  # trained on the committee's `_member_labels`
    weight: float
    figures: dict[str, float]  # for the history


class Committee(Learner):
    """A subclass writes `_recruit`. After `fit`: `members_` and their `member_weights_`."""

    staged = "n_members"
    # Charts draw it as its member, in a colour shaded towards this grey, and perhaps with a dash of its own.
    shade: ClassVar[int]
    dash: ClassVar[tuple[int, ...] | None] = None

    learner: Learner
    n_members: int = parameter(
        10,
        "members",
        "How many copies of the learner are combined. One run gives every smaller number too.",
        positional=True,
        low=1,
        high=500,
        log=True,
        grid=(1, 3, 5, 10),
    )
    method: str = parameter(
        "transition",
        "combination",
        "'vote' takes the heaviest label at each position. 'transition' also weighs the members' pairs "
        "of neighbouring labels.",
        positional=True,
        choices=tuple(METHODS),
    )
    random_state: int | None = seed_parameter()

    def has(self, capability: Capability) -> bool:
        return self.learner.has(capability) if capability == "neural" else super().has(capability)

    def check_parameters(self) -> None:
        super().check_parameters()
        if not isinstance(self.learner, Learner):
            raise InputError(
                f"{type(self).__name__}'s learner is {self.learner!r}. Give a sequence learner such as "
                "CRF(), or wrap a scikit-learn classifier in SlidingWindow."
            )
        self.learner.check_parameters()

    def memory_needed(self, inputs: Inputs, n_labels: int) -> int:
        one_fit = self.learner.memory_needed(inputs, n_labels)
        return one_fit + one_fit * self.n_members // _MODELS_PER_FIT

    @property
    def _member_labels(self) -> tuple[Any, ...]:
        """Members learn places in `classes_`, unless a setting of theirs reads the labels' names."""
        return tuple(self.classes_ if self._by_name else range(len(self.classes_)))

    def _recruit(self, inputs: Inputs, labels: Array, randoms: Iterator[Any]) -> Iterator[Member]:
        """Yield members for as long as another can help. `randoms` has a generator for each."""
        raise NotImplementedError

    def _fit_stages(self, inputs: Inputs, labels: Array, values: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
        settings = self.learner.get_params()
        constrained = any(value for name, value in settings.items() if name.endswith("constrained"))
        names = tuple(map(str, self.classes_))
        self._legal = legal_transitions(labels, inputs.offsets, names) if constrained else None
        self._by_name = constrained or any(isinstance(value, Mapping) for value in settings.values())
        seed: Any = np.random.SeedSequence(self.random_state).entropy
        randoms = (np.random.default_rng([seed, index]) for index in range(max(values)))
        recruits = self._recruit(inputs, labels, randoms)
        self.members_: list[Learner] = []
        self.member_weights_: list[float] = []
        for size in range(1, max(values) + 1):
            if member := next(recruits, None):
                self.members_.append(member.model)
                self.member_weights_.append(member.weight)
                self.converged_ = self.converged_ and bool(member.model.converged_)
                self._end_pass(**member.figures)
            if size in values:
                self.n_members = size
                yield size, self

    def _trained(self, inputs: Inputs, labels: Array, sequences: Array, random: Any) -> Learner:
        """A copy of the learner, trained on `sequences`. All but the first get seeds of their own."""
        model = clone(self.learner)
        if self.members_:
            seeds = [name for name in model.get_params() if name.endswith("random_state")]
            model.set_params(**dict.fromkeys(seeds, int(random.integers(2**32))))
        items, _ = item_indices(inputs.offsets, sequences)
        return model.fit(inputs.take(sequences), Column("label", labels[items], self._member_labels))

    def _predict(self, inputs: Inputs) -> Array:
        predictions = [codes_from(member, inputs, self._member_labels) for member in self.members_]
        return combine_codes(predictions, inputs.offsets, self.method, self.member_weights_, self._legal)

    def _state(self) -> State:
        state = {"member_weights": np.array(self.member_weights_), "by_name": np.array([self._by_name])}
        if self._legal is not None:
            state["legal"] = self._legal
        for index, member in enumerate(self.members_):
            state |= nest(f"members/{index}", member.get_state())
        return state

    def _restore(self, state: Mapping[str, Array]) -> None:
        self.member_weights_ = reals(state["member_weights"], None).tolist()
        require(min(self.member_weights_) > 0)
        self._by_name = bool(np.any(state.get("by_name")))
        self._legal = stored_legal(state, len(self.classes_))
        self.members_ = [
            clone(self.learner).set_state(unnest(f"members/{index}", state))
            for index in range(len(self.member_weights_))
        ]
        require_known_labels(self.members_, self._member_labels)


def require_known_labels(members: Iterable[Learner], labels: Sequence[object]) -> None:
    """For members from a file. A label that the ensemble lacks would have no place among the votes."""
    require(all(set(member.classes_) <= set(labels) for member in members))


def codes_from(model: Learner, inputs: Inputs, labels: Sequence[object]) -> Array:
    """A model's predictions as places in `labels`, the numbering that all members share."""
    return Column("label", model.predict_codes(inputs), tuple(model.classes_)).codes_in(labels)


def committee_family(committee: type[Committee], base: Family) -> Family:
    """The family `bagged-<name>` or `boosted-<name>`. By default it sweeps the number of members alone."""
    own = Family.of(committee.title.lower(), committee)
    # Both have a random_state. The family offers the committee's, from which later members' seeds are drawn.
    inherited = {name: each for name, each in base.parameters.items() if name not in own.parameters}

    def build(**params: Any) -> Learner:
        ours = {name: value for name, value in params.items() if name in own.parameters}
        theirs = {name: value for name, value in params.items() if name not in ours}
        return committee(base.build(**theirs), **ours)

    # "Bagged structured SVM", but "Bagged CRF".
    title = base.title[0].lower() + base.title[1:] if base.title.split()[0][1:].islower() else base.title
    return replace(
        own,
        name=f"{own.name}-{base.name}",
        title=f"{own.title} {title}",
        group="custom" if base.group == "custom" else "ensemble",
        parameters={**own.parameters, **{n: replace(p, grid=(), grid_for={}) for n, p in inherited.items()}},
        build=build,
        revision=f"{own.revision}/{base.revision}",
        canonical=base.canonical,
        look=base.look and base.look.shaded(committee.shade, committee.dash),
        methods=base.methods,
        capabilities=own.capabilities | (base.capabilities & {"neural"}),
        member=base.name,
    )
