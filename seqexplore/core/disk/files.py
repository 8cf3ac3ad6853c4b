"""Writing files so that a failure destroys nothing."""

import contextlib
import errno
import os
import re
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from seqexplore.core.errors import StoreError

_PAUSES = (0.02, 0.1, 0.3, 0.6)  # seconds


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A stream that takes the place of `path` only once it is whole and on the disk."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    partial = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        _move(partial, target)
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "Free some space" if full else "Choose a place that you can write to"
        if _is_in_use(error):
            remedy = "Close it in any program that has it open, or choose another place"
        raise StoreError(
            f"{path} could not be written: {'the disk is full' if full else error.strerror or error}. "
            f"Nothing was changed. {remedy}, and try again."
        ) from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def _move(source: Path, target: Path) -> None:
    """Windows cannot replace a file that is open, as it is for a moment to a reader or a virus scanner."""
    for pause in _PAUSES:
        try:
            source.replace(target)
            return
        except OSError as error:
            if not _is_in_use(error):
                raise
        time.sleep(pause)
    source.replace(target)


def _is_in_use(error: OSError) -> bool:
    return getattr(error, "winerror", None) in (5, 32)  # access denied, and a sharing violation


def write_file(path: str | os.PathLike[str], content: bytes) -> Path:
    with replacing(path) as stream:
        stream.write(content)
    return Path(path)


def remove_file(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise StoreError(
            f"{path} is out of date and could not be removed: {error.strerror}. "
            "Close it in any program that has it open, and try again."
        ) from error


def file_stem(title: str) -> str:
    """A title as a name that is safe on every file system."""
    return "-".join(re.findall(r"[^\W_]+", title.lower()))[:60].rstrip("-") or "untitled"


def make_folder(out: Path | None) -> None:
    """Fail before the work, not after it."""
    if out is None:
        return
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StoreError(f"The folder {out} cannot be made ({error.strerror}). Give another one.") from error
    if not os.access(out, os.W_OK):
        raise StoreError(f"The folder {out} is read-only. Give another one.")
