"""Writes a site into a folder that may hold other files, and harms none of them."""

import hashlib
import json
import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from seqexplore.core.disk.files import write_file
from seqexplore.core.errors import StoreError

# The hashes of the files that were published. Only a file that still has its hash is replaced or removed.
MANIFEST = ".seqexplore-site.json"


def require_free(out: Path, names: Collection[str]) -> None:
    ours = _published(out)
    for name in names:
        if os.path.lexists(out / name) and name not in ours:
            raise StoreError(
                f"{out / name} is in the way: seqexplore did not publish it, or it has been changed since. "
                "Nothing was written. Move it, or give another folder with --out."
            )


def write_site(out: Path, files: Mapping[str, bytes]) -> None:
    """Files are written in order, and those left from an earlier site are then removed."""
    require_free(out, files)
    old, new = _published(out), {name: _hash(content) for name, content in files.items()}
    _record(out, [*old.items(), *new.items()])  # so that a run which stops halfway can be repeated
    for name, content in files.items():
        if old.get(name) != new[name]:
            write_file(out / name, content)
    for name in old.keys() - new.keys():
        with suppress(OSError):
            (out / name).unlink()
    _record(out, _published(out).items())


def _published(out: Path) -> dict[str, str]:
    """The folder's files that are as a publication left them, with their hashes."""
    try:
        listed = [tuple(each) for each in json.loads((out / MANIFEST).read_bytes())["files"]]
        names = [name for name, _ in listed]
        paths = [path for path in out.iterdir() if path.name in names and not path.is_symlink()]
        found = [(path.name, _hash(path.read_bytes())) for path in paths if path.is_file()]
    except (OSError, ValueError, LookupError, TypeError):
        return {}
    return dict(each for each in found if each in listed)


def _record(out: Path, files: Iterable[tuple[str, str]]) -> None:
    write_file(out / MANIFEST, json.dumps({"files": sorted(set(files))}, indent=1).encode())


def _hash(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()  # git on Windows changes line ends
