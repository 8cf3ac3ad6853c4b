"""Finds a dataset's files, downloading and checking them on first use."""

import gzip
import hashlib
import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seqexplore.core.errors import DownloadError
from seqexplore.core.folders import home

# Called with a file's name, the bytes received, and the bytes expected (0 when the server does not say).
Progress = Callable[[str, int, int], None]

GITHUB = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 20
_GZIP_MAGIC = b"\x1f\x8b"


@dataclass(frozen=True)
class RemoteFile:
    folder: str
    name: str
    sha256: str  # of the content once decompressed, since mirrors compress differently
    urls: tuple[str, ...]  # tried in turn

    @property
    def path(self) -> Path:
        return (_given_folder() or home() / "downloads") / self.folder / self.name


def fetch(file: RemoteFile, progress: Progress | None = None) -> bytes:
    """The file's checked, decompressed content. Without `progress`, a download draws a text bar."""
    content = _checked(file.path, file.sha256)
    if content is not None:
        return content
    if _given_folder():
        fault = "fails its checksum" if file.path.exists() else "is missing"
        raise DownloadError(
            f"{file.path} {fault}, and nothing is downloaded while SEQEXPLORE_DATA is set. "
            f"Unset it, or get {file.name} from {file.urls[0]} and put it in {file.path.parent}."
        )
    try:
        file.path.parent.mkdir(parents=True, exist_ok=True)
        file.path.unlink(missing_ok=True)  # it failed its check
    except OSError as error:
        raise DownloadError(
            f"Cannot keep {file.name} in {file.path.parent} ({error.strerror}). "
            "Set SEQEXPLORE_HOME to a folder that can be written."
        ) from error
    failures = []
    for url in file.urls:
        try:
            _download(file, url, progress)
            return _decompressed(file.path.read_bytes())
        except (OSError, DownloadError) as error:
            failures.append(f"{url} ({_reason(error)})")
    raise DownloadError(
        f"Could not download {file.name} from {' or '.join(failures)}. "
        f"Try again, or get the file by hand and put it in {file.path.parent}."
    )


def _given_folder() -> Path | None:
    given = os.environ.get("SEQEXPLORE_DATA")
    return Path(given).expanduser() if given else None


def _decompressed(content: bytes) -> bytes:
    return gzip.decompress(content) if content.startswith(_GZIP_MAGIC) else content


def _checked(path: Path, sha256: str) -> bytes | None:
    try:
        content = _decompressed(path.read_bytes())
    except (OSError, EOFError, zlib.error):
        return None
    return content if hashlib.sha256(content).hexdigest() == sha256 else None


def _download(file: RemoteFile, url: str, progress: Progress | None) -> None:
    """pooch writes to a temporary file, and gives it the real name only if `receive` returns."""
    import pooch  # slow to import, and most starts download nothing

    bar = True if progress is None else _Bar(file.name, progress)
    transfer = pooch.HTTPDownloader(progressbar=bar, chunk_size=2**16, timeout=_TIMEOUT_SECONDS)

    def receive(address: str, temporary: Any, owner: Any, check_only: bool | None = None) -> None:
        transfer(address, temporary, owner)
        content = _checked(Path(temporary), file.sha256)
        if content is None:
            raise DownloadError("what arrived has the wrong checksum")
        if file.name.endswith(".gz"):
            Path(temporary).write_bytes(gzip.compress(content, compresslevel=1))

    keeper = pooch.Pooch(file.path.parent, "", registry={file.name: None}, urls={file.name: url})
    keeper.fetch(file.name, downloader=receive)


def _reason(error: Exception) -> str:
    from requests import exceptions

    if isinstance(error, exceptions.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, exceptions.ChunkedEncodingError):
        return "the transfer was cut off"
    if isinstance(error, exceptions.ConnectionError | exceptions.Timeout):
        return "no answer from the server"
    return str(error)


class _Bar:
    """Passes on what pooch tells a progress bar."""

    def __init__(self, name: str, progress: Progress) -> None:
        self.total = 0
        self._name = name
        self._progress = progress
        self._received = 0

    def update(self, size: int) -> None:
        self._received += size
        # pooch counts whole chunks, after any decompression, and ends by replaying the total.
        if size:
            self._progress(self._name, min(self._received, self.total or self._received), self.total)

    def reset(self) -> None:
        self._received = 0

    def close(self) -> None:
        """Nothing is held open."""
