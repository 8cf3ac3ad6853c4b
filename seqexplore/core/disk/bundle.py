"""The container of saved models and studies: NumPy's .npz, with a JSON header and no pickle."""

import io
import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np

from seqexplore import __version__
from seqexplore.core import limits
from seqexplore.core.disk.arrays import Array, State, nest, pack_json, unnest, unpack_json
from seqexplore.core.disk.files import replacing
from seqexplore.core.disk.stored import plain
from seqexplore.core.errors import Cancelled, InputError

Place = str | os.PathLike[str] | BinaryIO


def name_of(place: Place) -> str:
    return os.fspath(place) if isinstance(place, str | os.PathLike) else getattr(place, "name", "The file")


@dataclass(frozen=True)
class Bundle:
    """A kind of file. Raise `format` only when older versions would misread it."""

    kind: str
    format: int

    def write(self, place: Place, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
        if isinstance(place, str | os.PathLike):
            with replacing(place) as stream:
                return self.write(stream, header, arrays)
        stamp = {"kind": self.kind, "format": self.format, "seqexplore": __version__, "n_arrays": len(arrays)}
        members = {"header": pack_json({**stamp, **header}), **nest("arrays", arrays)}
        return np.savez_compressed(place, allow_pickle=False, **members)

    @contextmanager
    def reading(self, place: Place) -> Iterator[tuple[dict[str, Any], State]]:
        """The header and the arrays. What goes wrong in making sense of them is reported as damage."""
        name = name_of(place)
        try:
            with zipfile.ZipFile(_expanded(place)) as archive:
                limits.check_memory(f"Opening {name}", sum(each.file_size for each in archive.infolist()))
                header = unpack_json(_array(archive, "header.npy"))
                self._check(header, name)
                members = {each.removesuffix(".npy"): _array(archive, each) for each in archive.namelist()}
            arrays = unnest("arrays", members)
            if len(arrays) != header.get("n_arrays", len(arrays)):
                raise ValueError("arrays are missing")  # no checksum covers the list of members
            yield header, arrays
        except (InputError, Cancelled):
            raise
        except OSError as error:
            raise InputError(
                f"{name} cannot be read: {error.strerror or error}. Check the path and the file."
            ) from error
        except Exception as error:  # zip, NumPy and the restoring code raise all sorts at wrong bytes
            raise InputError(
                f"{name} is damaged, or is not a seqexplore {self.kind}. Get a new copy, or save it again."
            ) from error

    def _check(self, header: Mapping[str, Any], name: str) -> None:
        if header["kind"] != self.kind:
            raise InputError(f"{name} is a saved {header['kind']}, not a {self.kind}. Choose another file.")
        if header["format"] > self.format:
            raise InputError(
                f"{name} was saved by seqexplore {header['seqexplore']} in format {header['format']}, and "
                f"this version reads up to format {self.format}. Upgrade seqexplore."
            )


def _expanded(place: Place) -> Place:
    return os.path.expanduser(place) if isinstance(place, str | os.PathLike) else place


def _array(archive: zipfile.ZipFile, member: str) -> Array:
    # Read whole, so that zip has compared its checksum before NumPy sees a byte.
    return plain(np.lib.format.read_array(io.BytesIO(archive.read(member)), allow_pickle=False))
