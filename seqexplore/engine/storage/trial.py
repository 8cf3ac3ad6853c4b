"""A trial: one learner with one setting on one training sample, and what it predicted."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from seqexplore.core.disk.arrays import Array, State, nest, pack_json, unnest, unpack_json
from seqexplore.engine.storage.passes import Passes, Row


class Slot(NamedTuple):
    """A trial's place in an experiment, known before it has run."""

    key: str  # a hash of all that determines the outcome
    sample: int  # a place in `Results.samples`
    learner: str
    params: dict[str, Any]  # those that the grid names
    replicate: int | None


@dataclass(frozen=True, eq=False)
class Outcome:
    """What the store keeps under a trial's key. It never changes."""

    # By part, numbered as `Sample.names`. A recurrent learner adds "validation_given_history" and
    # "test_given_history". A bootstrap replicate has only the test predictions.
    predictions: Mapping[str, Array]
    seconds: float  # of its thread's CPU, training only
    objective: float | None = None
    converged: bool = True
    duality_gap: float | None = None
    own_rows: list[Row] = field(default_factory=list)  # the end of `history`, and usually all of it
    losses: dict[tuple[str, str], float] = field(default_factory=dict)  # a memo, not stored
    shared: Passes | None = None  # its first `n_shared` rows begin `history`
    n_shared: int = 0
    # A neural model's state, since training it again may round differently. A bootstrap replicate has none.
    weights: State = field(default_factory=dict)

    @property
    def history(self) -> list[Row]:
        """The learner's figures for each pass; some passes add "train_loss" and "validation_loss"."""
        return self.own_rows if self.shared is None else self.shared.rows[: self.n_shared] + self.own_rows

    def to_state(self) -> State:
        """It names the `shared` passes by their key. The caller keeps them."""
        facts = {name: getattr(self, name) for name in _FACTS} | {"history": self.own_rows}
        if self.shared is not None:
            facts["shared"] = [self.shared.key, self.n_shared]
        arrays = nest("predictions", self.predictions) | nest("weights", self.weights)
        return {"facts": pack_json(facts), **arrays}

    @classmethod
    def from_state(
        cls, state: Mapping[str, Array], find_passes: Callable[[str], Passes] | None = None
    ) -> "Outcome":
        """Without `find_passes`, the passes that it shares with other trials are left out of its history."""
        facts = unpack_json(state["facts"])
        key, n_shared = facts.get("shared", (None, 0)) if find_passes else (None, 0)
        return cls(
            unnest("predictions", state),
            **{name: facts[name] for name in _FACTS},
            own_rows=facts["history"],
            shared=find_passes(key) if find_passes and key is not None else None,
            n_shared=n_shared,
            weights=unnest("weights", state),
        )


def shared_passes(outcomes: Iterable[Outcome]) -> dict[str, Passes]:
    return {each.shared.key: each.shared for each in outcomes if each.shared is not None}


_FACTS = ("seconds", "objective", "converged", "duality_gap")


@dataclass(frozen=True, eq=False, repr=False)
class Trial:
    """One learner with one setting, trained on one sample.

    Attributes
    ----------
    key : str
        A hash of all that determines the outcome.
    sample : int
        A place in the results' `samples`.
    learner : str
        The learner's name.
    params : dict
        The values of the parameters that its grid names.
    replicate : int or None
        The number of its bootstrap.
    predictions : dict of arrays
        Under "train", "validation" and "test", a label's number for each item. A bootstrap replicate has
        only "test".
    outcome : record
        Also `seconds`, `objective`, `converged`, `duality_gap`, and a `history` of the passes.
    """

    key: str
    sample: int
    learner: str
    params: dict[str, Any]
    replicate: int | None
    outcome: Outcome

    @property
    def predictions(self) -> Mapping[str, Array]:
        return self.outcome.predictions

    @property
    def _reuse_key_(self) -> tuple[object, ...]:
        return self.key, self.sample, self.learner, self.params, str(self.outcome.seconds)

    def __repr__(self) -> str:
        return f"<trial {self.learner}({describe(self.params)}) on sample {self.sample}>"


class Failure(str):
    """Why a trial failed, in words that anyone may see. No page may show the traceback."""

    traceback = ""


def describe(params: Mapping[str, Any]) -> str:
    """A setting in a few words, such as `C=0.1, order=0`."""
    return ", ".join(f"{name}={format_value(value)}" for name, value in params.items())


def format_value(value: Any) -> str:
    """A parameter's value as a user would type it."""
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return f"{value:.12g}" if isinstance(value, float) else str(value)
