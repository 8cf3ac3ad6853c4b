"""Each visitor's outside predictions, kept on disk under the test data that they are for."""

from contextlib import suppress
from pathlib import Path

from seqexplore.core.cache import BoundedCache
from seqexplore.core.disk.arrays import digest
from seqexplore.core.disk.bundle import Bundle
from seqexplore.core.errors import InputError, LimitError, StoreError
from seqexplore.engine.results import Results, distinct_tests
from seqexplore.engine.storage.record import with_submissions
from seqexplore.engine.submission import Submission
from seqexplore.ui.session.uploads import shelf_of

MAX_PREDICTIONS = 20  # for each visitor and test set

_PREDICTIONS = Bundle("set of predictions", format=1)
_read: BoundedCache[Submission] = BoundedCache()


def predictions_of(visitor: str, results: Results) -> list[Submission]:
    """Those for any test set of these results, the oldest first. A damaged file is passed over."""
    found = []
    for sample in [] if results.spec.replicates else distinct_tests(results):
        folder = _folder(visitor, results.fingerprint, results.samples[sample].sequences("test").tolist())
        for path in folder.glob("*.npz"):
            with suppress(InputError, OSError):  # it may have been removed from another tab
                written = path.stat().st_mtime_ns
                found.append((written, _read.get((path, written), lambda: _opened(path))))  # noqa: B023
    return [each for _, each in sorted(found, key=lambda pair: pair[0])]


def with_predictions_of(visitor: str, results: Results) -> Results:
    own = predictions_of(visitor, results)
    return with_submissions(results, [*results.submissions, *own]) if own else results


def keep_predictions(visitor: str, submission: Submission) -> None:
    """They replace any of the same name for the same test data."""
    path = _path(visitor, submission)
    if not path.exists() and len(list(path.parent.glob("*.npz"))) >= MAX_PREDICTIONS:
        raise LimitError(
            f"You have {MAX_PREDICTIONS} sets of predictions here, which is the limit. Remove one."
        )
    _PREDICTIONS.write(path, {}, submission.to_state())


def remove_predictions(visitor: str, submission: Submission) -> None:
    try:
        _path(visitor, submission).unlink(missing_ok=True)
    except OSError as error:
        raise StoreError(f"{submission.name} could not be removed ({error.strerror}). Try again.") from error


def _folder(visitor: str, fingerprint: str, test: list[int]) -> Path:
    return shelf_of(visitor) / "predictions" / digest(fingerprint, test)


def _path(visitor: str, submission: Submission) -> Path:
    folder = _folder(visitor, submission.fingerprint, submission.sequences["test"].tolist())
    return folder / f"{digest(submission.name)}.npz"


def _opened(path: Path) -> Submission:
    with _PREDICTIONS.reading(path) as (_, arrays):
        return Submission.from_state(arrays)
