import gzip
import hashlib
import threading
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from lpp_gplvm.data import download
from lpp_gplvm.data.download import fetch

CONTENT = bytes(range(256)) * 400
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def server(monkeypatch):
    """A server on loopback that answers each request as the next entry of its `script` says."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    finished = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            action = self.server.script.pop(0)
            if action == "silent":
                finished.wait()
                return
            if isinstance(action, tuple):
                self.send_response(action[0])
                self.send_header("Retry-After", action[1])
            else:
                self.send_response(404 if action == "absent" else 200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write({"cut": CONTENT[:1000], "corrupt": CONTENT[::-1]}.get(action, CONTENT))

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.address = f"http://127.0.0.1:{running.server_port}/data.bin"
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        finished.set()
        running.shutdown()


NOW = 1_800_000_000


@pytest.fixture
def waits(monkeypatch):
    """The pauses that a download asks for, on a clock that stands still."""
    asked = []
    monkeypatch.setattr(download, "time", SimpleNamespace(sleep=asked.append, time=lambda: NOW))
    return asked


@pytest.mark.parametrize(
    ("status", "header", "seconds"),
    [
        (429, "17", 17),
        (503, formatdate(NOW + 90, usegmt=True), 90),
        (503, formatdate(NOW - 90, usegmt=True), 1),
        (429, "soon", 1),
        (429, "-5", 1),
    ],
)
def test_a_busy_server_is_left_alone_for_as_long_as_it_asks(
    server, tmp_path, waits, status, header, seconds
):
    server.script = [(status, header), "whole"]
    fetch(tmp_path / "data.bin", server.address, SHA256)
    assert waits == [seconds]
    assert (tmp_path / "data.bin").read_bytes() == CONTENT


def test_a_wait_of_hours_is_reported_and_not_cut_short(server, tmp_path, waits):
    server.script = [(429, "7200"), "whole"]
    with pytest.raises(ValueError, match="429 and asked for a wait of 7,200 s"):
        fetch(tmp_path / "data.bin", server.address, SHA256)
    assert (waits, server.script) == ([], ["whole"])


def test_a_cut_download_is_retried(server, tmp_path):
    server.script = ["cut", "whole"]
    fetch(tmp_path / "data.bin", server.address, SHA256, attempts=2)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"data.bin": CONTENT}


@pytest.mark.parametrize(
    ("action", "cause"),
    [("cut", "was cut"), ("corrupt", "wrong checksum"), ("absent", "404"), ("silent", "no answer")],
)
def test_a_failure_names_the_ways_out_and_leaves_nothing(server, tmp_path, action, cause):
    server.script = [action]
    timeout = 0.2 if action == "silent" else 30
    with pytest.raises(ValueError, match=cause) as failure:
        fetch(tmp_path / "data.bin", server.address, SHA256, timeout=timeout, attempts=1)
    for part in ("data.bin", server.address, "LPP_GPLVM_MIRROR", "mirrors:", "./run demo"):
        assert part in str(failure.value)
    assert not list(tmp_path.iterdir())


def test_mirrors_come_first_and_only_the_right_content_counts(server, tmp_path):
    server.script = ["whole"]
    copies = {
        "namesake": gzip.compress(b"another data set"),
        "cut": gzip.compress(CONTENT)[:200],
        "repacked": gzip.compress(CONTENT, compresslevel=1, mtime=5),
    }
    for folder, content in copies.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "data.gz").write_bytes(content)
    fetch(tmp_path / "data.gz", server.address, SHA256, [tmp_path / it for it in ("no", *copies)])
    assert gzip.decompress((tmp_path / "data.gz").read_bytes()) == CONTENT
    assert server.script == ["whole"]
