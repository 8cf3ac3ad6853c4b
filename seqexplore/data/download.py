"""Finds a dataset's files, downloading and checking them on first use."""

import gzip
import hashlib
import os
import time
import zlib
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from seqexplore.core.console import ProgressBar
from seqexplore.core.disk.files import write_file
from seqexplore.core.disk.folders import home
from seqexplore.core.errors import DownloadError, StoreError
from seqexplore.core.limits import MAX_FILE_BYTES

# Called with a file's name, the bytes received, and the bytes expected (0 when the server does not say).
Progress = Callable[[str, int, int], None]

GITHUB = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 20
_PAUSES = (1, 3)  # seconds before the second try and the third
_LONGEST_PAUSE = 15  # however long a server asks for
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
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


class _Failure(NamedTuple):
    reason: str
    remedy: str = "Try again"
    passing: bool = False  # whether another try may well succeed
    pause: int = 0  # the seconds that the server asked us to wait


def fetch(file: RemoteFile, progress: Progress | None = None) -> bytes:
    """The file's checked, decompressed content. Without `progress`, a download draws a text bar."""
    remedy = f"Unset it, or get {file.name} from {file.urls[0]} and put it in {file.path.parent}."
    try:
        if (content := _checked(file.path.read_bytes(), file.sha256)) is not None:
            return content
        fault = "fails its checksum"
    except (FileNotFoundError, NotADirectoryError):
        fault = "is missing"
    except OSError as error:
        fault = f"cannot be read ({error.strerror})"
        remedy = f"Ask its owner to let you read it, as chmod -R a+rX {file.path.parent} does."
    if _given_folder():
        raise DownloadError(
            f"{file.path} {fault}, and nothing is downloaded while SEQEXPLORE_DATA is set. {remedy}"
        )
    try:
        file.path.parent.mkdir(parents=True, exist_ok=True)
        file.path.unlink(missing_ok=True)
    except OSError as error:
        raise _not_kept(file, fault, error) from error
    content = _download(file, progress)
    try:
        write_file(file.path, gzip.compress(content, 1) if file.name.endswith(".gz") else content)
    except StoreError as error:
        raise _not_kept(file, fault, error.__cause__) from error
    return content


def _given_folder() -> Path | None:
    given = os.environ.get("SEQEXPLORE_DATA")
    return Path(given).expanduser() if given else None


def _not_kept(file: RemoteFile, fault: str, error: BaseException | None) -> DownloadError:
    return DownloadError(
        f"{file.path} {fault}, and a download cannot be kept there ({getattr(error, 'strerror', error)}). "
        "Set SEQEXPLORE_HOME to a folder that can be written."
    )


def _checked(packed: bytes, sha256: str) -> bytes | None:
    try:
        content = gzip.decompress(packed) if packed.startswith(_GZIP_MAGIC) else packed
    except (OSError, EOFError, zlib.error):
        return None
    return content if hashlib.sha256(content).hexdigest() == sha256 else None


def _download(file: RemoteFile, progress: Progress | None) -> bytes:
    """Tries every address before it waits to try again those whose failure may pass."""
    failures: dict[str, _Failure] = {}
    hopeful = list(file.urls)
    for pause in (*_PAUSES, None):
        for url in hopeful:
            try:
                if (content := _checked(_receive(file.name, url, progress), file.sha256)) is not None:
                    return content
                failures[url] = _Failure("what arrived has the wrong checksum")
            except OSError as error:  # as all of requests' errors are
                failures[url] = _failure(error)
        hopeful = [url for url in hopeful if failures[url].passing]
        if pause is None or not hopeful:
            break
        time.sleep(min(max(pause, *(failures[url].pause for url in hopeful)), _LONGEST_PAUSE))
    tried = " or ".join(f"{url} ({failure.reason})" for url, failure in failures.items())
    remedy = max((failure.remedy for failure in failures.values()), key=len)  # the most specific
    raise DownloadError(
        f"Could not download {file.name} from {tried}. "
        f"{remedy}, or get the file by hand and put it in {file.path.parent}."
    )


def _receive(name: str, url: str, progress: Progress | None) -> bytes:
    import requests  # slow to import, and most starts download nothing

    received = bytearray()
    with (
        requests.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response,
        closing(ProgressBar(name, "bytes")) as bar,
    ):
        response.raise_for_status()
        total = _number(response.headers.get("Content-Length", ""))
        for chunk in response.iter_content(2**16):
            received += chunk
            if len(received) > MAX_FILE_BYTES:
                raise OSError("what arrived is far too long")
            done = min(len(received), total or len(received))  # the total may be of a compressed transfer
            if progress is None:
                bar.show(done, total)
            else:
                progress(name, done, total)
    return bytes(received)


def _number(header: str) -> int:
    return int(header) if header.isdecimal() else 0


def _failure(error: OSError) -> _Failure:
    from requests import exceptions

    response = error.response if isinstance(error, exceptions.HTTPError) else None
    status = None if response is None else response.status_code
    if "CERTIFICATE_VERIFY_FAILED" in str(error) or "CA certificate bundle" in str(error):
        return _Failure(
            "its certificate could not be verified",
            "Check this machine's clock. If your network inspects secure traffic, set REQUESTS_CA_BUNDLE "
            "to the file of its certificate",
        )
    # The error's own words are left out, since a proxy's address may hold a password.
    if isinstance(error, exceptions.ProxyError | exceptions.InvalidProxyURL) or status == 407:
        return _Failure(
            "the proxy did not answer, or refused the request",
            "Check the proxy's address and password in HTTPS_PROXY and HTTP_PROXY",
        )
    if response is not None:
        pause = _number(response.headers.get("Retry-After", ""))
        return _Failure(f"the server answered {status}", passing=status in _PASSING_STATUSES, pause=pause)
    if isinstance(error, exceptions.SSLError):
        return _Failure("the secure connection failed", passing=True)
    if isinstance(error, exceptions.ChunkedEncodingError):
        return _Failure("the transfer was cut off", passing=True)
    if isinstance(error, exceptions.ConnectionError | exceptions.Timeout):
        # An attempt to connect has been repeated all through the timeout already.
        return _Failure("no answer from the server", passing=not isinstance(error, exceptions.ConnectTimeout))
    return _Failure(str(error))
