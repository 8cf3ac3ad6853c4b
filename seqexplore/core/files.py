"""Writing files so that a failure destroys nothing."""

import contextlib
import errno
import os
import re
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from seqexplore.core.errors import StoreError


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
        partial.replace(target)
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "Free some space" if full else "Choose a place that you can write to"
        raise StoreError(
            f"{path} could not be written: {'the disk is full' if full else error.strerror or error}. "
            f"Nothing was changed. {remedy}, and try again."
        ) from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def write_file(path: str | os.PathLike[str], content: bytes) -> Path:
    with replacing(path) as stream:
        stream.write(content)
    return Path(path)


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
