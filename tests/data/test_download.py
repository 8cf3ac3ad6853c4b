import gzip
import hashlib
import os
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from seqexplore.core.errors import DownloadError
from seqexplore.data import download
from seqexplore.data.datasets import DATASETS, load
from seqexplore.data.download import RemoteFile, fetch
from seqexplore.data.named.dataset import Dataset

CONTENT = b"<>\nG _\nV h\n" * 20_000
BODIES = {"/good": CONTENT, "/packed": gzip.compress(CONTENT), "/wrong": b"<html>Sign in</html>"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.path == "/gone":
            self.send_error(404)
            return
        if self.path == "/down" or (self.path == "/busy" and len(self.server.asked) < 3):
            self.send_response(503)
            self.send_header("Retry-After", "2")
            self.end_headers()
            return
        body = BODIES.get(self.path, CONTENT)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if self.path == "/cut" else body)

    def do_CONNECT(self):
        self.send_error(407)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.delenv("SEQEXPLORE_DATA", raising=False)
    monkeypatch.setenv("SEQEXPLORE_HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.pauses = [], []
        monkeypatch.setattr(download, "time", SimpleNamespace(sleep=server.pauses.append))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def remote(server, *paths, name="toy.data", scheme="http"):
    urls = tuple(f"{scheme}://127.0.0.1:{server.server_port}{path}" for path in paths)
    return RemoteFile("toy", name, hashlib.sha256(CONTENT).hexdigest(), urls)


def test_a_file_is_downloaded_once_with_progress(server):
    file, reports = remote(server, "/good"), []
    assert fetch(file, lambda *report: reports.append(report)) == CONTENT
    assert fetch(file) == CONTENT
    assert server.asked == ["/good"]
    assert reports[0][1] < len(CONTENT) and reports == sorted(reports)
    assert reports[-1] == ("toy.data", len(CONTENT), len(CONTENT))


@pytest.mark.parametrize(
    ("path", "reason"), [("/cut", "cut off"), ("/wrong", "wrong checksum"), ("/gone", "answered 404")]
)
def test_a_failure_is_explained_and_keeps_nothing(server, path, reason):
    file = remote(server, path)
    with pytest.raises(DownloadError, match=reason) as raised:
        fetch(file)
    assert all(fact in str(raised.value) for fact in (file.name, file.urls[0], str(file.path.parent)))
    assert list(file.path.parent.iterdir()) == []


@pytest.mark.parametrize("path", ["/cut", "/wrong", "/gone"])
def test_the_mirror_is_tried_next(server, path):
    assert fetch(remote(server, path, "/good")) == CONTENT
    assert server.asked == [path, "/good"]


@pytest.mark.parametrize("path", ["/good", "/packed"])
def test_the_checksum_holds_however_a_mirror_compresses(server, path):
    file = remote(server, path, name="toy.data.gz")
    assert fetch(file) == CONTENT
    assert gzip.decompress(file.path.read_bytes()) == CONTENT


def test_a_passing_failure_is_tried_again_after_the_pause_that_the_server_asks(server):
    assert fetch(remote(server, "/busy")) == CONTENT
    assert server.pauses == [2, 3]


def test_only_passing_failures_are_tried_again_and_not_for_ever(server):
    with pytest.raises(DownloadError, match=r"answered 404.*answered 503"):
        fetch(remote(server, "/gone", "/down", "/wrong"))
    assert server.asked == ["/gone", "/down", "/wrong", "/down", "/down"]


def test_an_unknown_certificate_is_named_and_the_remedy_works(server, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=toy"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    accept = server.get_request
    server.get_request = lambda: (context.wrap_socket(accept()[0], server_side=True), ("127.0.0.1", 0))
    file = remote(server, "/good", scheme="https")
    with pytest.raises(DownloadError, match=r"certificate could not be verified.*REQUESTS_CA_BUNDLE"):
        fetch(file)
    assert server.pauses == []
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    assert fetch(file) == CONTENT


def test_a_refusing_proxy_is_named_without_its_password(server, monkeypatch):
    monkeypatch.delenv("no_proxy")
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.setenv("https_proxy", f"http://me:sesame@127.0.0.1:{server.server_port}")
    with pytest.raises(DownloadError, match=r"the proxy.*HTTPS_PROXY") as raised:
        fetch(remote(server, "/good", scheme="https"))
    assert "sesame" not in str(raised.value)


def test_a_download_is_as_readable_as_any_new_file(server):
    file, earlier = remote(server, "/good"), os.umask(0o022)
    try:
        fetch(file)
    finally:
        os.umask(earlier)
    assert file.path.stat().st_mode & 0o044 == 0o044


def test_an_unreadable_file_is_named_as_such(server, tmp_path, monkeypatch):
    def refuse(_):  # permissions do not bind root
        raise PermissionError(13, "Permission denied")

    monkeypatch.setenv("SEQEXPLORE_DATA", str(tmp_path))
    monkeypatch.setattr(Path, "read_bytes", refuse)
    with pytest.raises(DownloadError, match=r"toy.data cannot be read \(Permission denied\).*chmod"):
        fetch(remote(server, "/good"))


def test_a_damaged_download_is_replaced(server):
    file = remote(server, "/good", name="toy.data.gz")
    fetch(file)
    file.path.write_bytes(file.path.read_bytes()[:50])
    assert fetch(file) == CONTENT


def test_an_interrupted_download_keeps_nothing(server):
    def interrupt(*_):
        raise KeyboardInterrupt

    file = remote(server, "/good")
    with pytest.raises(KeyboardInterrupt):
        fetch(file, interrupt)
    assert list(file.path.parent.iterdir()) == []


def test_a_home_that_cannot_be_written_is_explained(server, tmp_path):
    (tmp_path / "downloads").write_text("a file where the folder should be")
    with pytest.raises(DownloadError, match="SEQEXPLORE_HOME"):
        fetch(remote(server, "/good"))


def test_a_given_folder_is_only_read(server, tmp_path, monkeypatch):
    monkeypatch.setenv("SEQEXPLORE_DATA", str(tmp_path / "given"))
    file = remote(server, "/good")
    with pytest.raises(DownloadError, match="is missing"):
        fetch(file)
    file.path.parent.mkdir(parents=True)
    file.path.write_bytes(b"edited")
    with pytest.raises(DownloadError, match="fails its checksum"):
        fetch(file)
    assert file.path.read_bytes() == b"edited"
    file.path.write_bytes(CONTENT)
    assert fetch(file) == CONTENT
    assert server.asked == []


def test_load_downloads_and_parses(server, monkeypatch):
    protein = DATASETS["protein"]
    dataset = Dataset(
        protein.about, protein.build, (remote(server, "/good"), remote(server, "/good", name="b"))
    )
    monkeypatch.setitem(DATASETS, "toy", dataset)
    assert not dataset.is_local()
    assert load("toy").y[-1] == ["_", "h"]
    assert dataset.is_local()
