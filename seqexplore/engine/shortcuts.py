"""The common experiments, each in one call."""

from collections.abc import Iterable, Mapping
from typing import Any

from seqexplore.core.errors import InputError
from seqexplore.engine.plan import default_grids
from seqexplore.engine.results import Results
from seqexplore.engine.runner import run
from seqexplore.engine.source import Source
from seqexplore.engine.spec import Spec, learner_names, protocol_of
from seqexplore.learners.registry import default_learners

Learners = str | Iterable[str] | Mapping[str, Mapping[str, Any] | None] | None


def sweep_spec(data: Any, learners: Learners = None, measure: str = "average_loss", **protocol: Any) -> Spec:
    """The spec that `sweep` runs."""
    for name in protocol.keys() & {"grid", "grids", "replicates"}:
        raise InputError(
            f'A sweep takes no {name}=. Give grids as learners={{"crf": {{"sigma": [1, 2]}}}}, '
            "and for replicates use run(Spec(data, grids=..., replicates=200))."
        )
    source, chosen = Source.of(data), protocol_of(protocol, "A sweep's protocol")
    names = default_learners() if learners is None else learner_names(learners)
    grids = default_grids(source.load(), names)
    if isinstance(learners, Mapping):
        grids |= {name: grid for name, grid in learners.items() if grid is not None}  # type: ignore[misc]
    return Spec(source, chosen, grids, measure=measure)


def sweep(
    data: Any,
    learners: Learners = None,
    *,
    measure: str = "average_loss",
    executor: Any = None,
    progress: bool = True,
    **protocol: Any,
) -> Results:
    """Train learners over their grids on a dataset's name, a file or a corpus.

    `learners` is a list of names, which sweep their default grids, or `{name: {parameter: values}}`.
    Without it: the seven of Nguyen and Guo, and any that were registered. Further keywords are those
    of `Protocol`, such as `train_sizes=[500, 1000]` or `repeats=10`.
    """
    return run(sweep_spec(data, learners, measure, **protocol), executor, progress)
