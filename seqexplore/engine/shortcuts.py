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
    names = default_learners(source.load().X.kind) if learners is None else learner_names(learners)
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
    """Train learners over grids of settings. Trials that are stored are not trained again.

    Parameters
    ----------
    data : str, path, Corpus or Source
        A dataset's name, a file, or data in memory.
    learners : str, list of str or dict, optional
        Names, which sweep their default grids, or `{learner: {parameter: values}}`. By default, the
        seven of Nguyen and Guo, on words the HMM with suffixes, and any that were registered.
    measure : str
        What settings are chosen by: "average_loss", "item_error", "sequence_error", "unseen_error",
        "balanced_error", "macro_f1_loss" or "span_f1_loss".
    executor : int, Executor, Dask client or str, optional
        A number of threads, a `concurrent.futures.Executor`, or a Dask client or scheduler's address. By
        default, a thread for each core. Results do not depend on it.
    progress : bool
        Whether to draw a progress bar.
    **protocol
        Keywords of `sx.Protocol`, such as `train_sizes=[500, 1000]` or `repeats=10`.

    Returns
    -------
    Results
        Every trial. Start with its `best`, `table` and `model`, or with `sx.leaderboard`.

    Examples
    --------
    >>> results = sx.sweep("sample-sounds", ["hmm", "perceptron"], progress=False)
    >>> results.best()["learner"].tolist()
    ['hmm', 'perceptron']
    >>> type(results.model("hmm")).__name__
    'HMM'
    """
    return run(sweep_spec(data, learners, measure, **protocol), executor, progress)
