"""Downloads, against a server on this machine that fails in every usual way."""

import gzip
import re
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from conftest import (
    LABELS,
    PROJECT,
    SCRIPT,
    SHIPPED,
    TEST_LABELS,
    flags,
    read_mnist_once,
    start,
    write_folder,
)

import neural_network as nn

ARCHIVE = SHIPPED / f"{LABELS}.gz"
CAUSES = {
    "403": "403",
    "404": "404",
    "500": "500",
    "html": "web page",
    "cut": "IncompleteRead|cut short",
    "cut-unsized": "cut short",
    "stall": "timed out",
    "other": "not MNIST's",
    "refused": "refused|timed out",
    "301": "IPv6|parse|Invalid",
}


class Mirror(BaseHTTPRequestHandler):
    """The first part of the path says how to behave."""

    def do_GET(self):
        _, mode, name = self.path.split("/")
        body = (SHIPPED / (f"{TEST_LABELS}.gz" if mode == "other" else name)).read_bytes()
        body = b"<html>Please log in</html>" if mode == "html" else body
        self.send_response(int(mode) if mode.isdigit() else 200)
        self.send_header("Location", "http://[" if mode == "301" else f"/good/{name}")
        if mode != "cut-unsized":
            self.send_header("Content-Length", len(body))
        if mode == "encoded":
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(body[:999] if mode in ("cut", "cut-unsized", "stall") else body)
        if mode == "stall":
            self.rfile.read(1)  # until the client hangs up

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def url():
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        ports = {"refused": deaf.getsockname()[1]}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield lambda mode: f"http://127.0.0.1:{ports.get(mode, server.server_port)}/{mode}"
        server.shutdown()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(nn, "DATA_FOLDER", tmp_path / "mnist_data")
    monkeypatch.setattr(nn, "read_mnist", read_mnist_once.__wrapped__)
    return nn.DATA_FOLDER


def download(*mirrors):
    nn.MIRRORS[:] = mirrors
    return nn.download(nn.DATA_FOLDER / ARCHIVE.name, nn.HASHES["train-labels-idx1"], timeout=0.3)


@pytest.mark.parametrize("mode", ["good", "302", "encoded"])
def test_download(url, folder, mode):
    assert download(url(mode)) == ARCHIVE.read_bytes() == (folder / ARCHIVE.name).read_bytes()


@pytest.mark.parametrize("mode", CAUSES)
def test_a_failure_is_named_leaves_nothing_and_moves_on(url, folder, mode):
    with pytest.raises(nn.Problem, match=f"(?s){LABELS}.gz: .*({CAUSES[mode]}).*404") as failure:
        download(url(mode), url("404"))
    assert str(folder) in str(failure.value) and not folder.exists()
    assert download(url(mode), url("good")) == ARCHIVE.read_bytes()


@pytest.mark.parametrize("mirror", ["mirror", "http://", "http://[", "http://127.0.0.1:port"])
def test_a_malformed_mirror_is_named(run, folder, mirror):
    assert (
        f"Download failed:\n  {mirror.rstrip('/')}"
        in run(*flags(), "--mirror", mirror, fails=True).error
    )


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: content[:-5]])
def test_a_foreign_file_is_kept_and_not_mixed(run, url, folder, small, pack):
    (path,) = write_folder(folder, {TEST_LABELS: small[TEST_LABELS]}, pack=pack).iterdir()
    before = path.read_bytes()
    error = run(*flags(), "--mirror", url("good"), fails=True).error
    assert path.name in error and "Delete" in error and "--data" in error
    assert path.read_bytes() == before


def test_two_runs_at_once_use_only_the_given_mirror(url, tmp_path):
    script = tmp_path / SCRIPT.name
    script.write_text(re.sub(r"https://\S+/mnist", url("404"), SCRIPT.read_text("utf-8")), "utf-8")
    shutil.copytree(PROJECT / "workshop", tmp_path / "workshop")
    words = ["--gradcheck", "--mirror", url("good") + "/", *flags()]
    for process in [start(*words, script=script) for _ in range(2)]:
        out, err = process.communicate()
        assert (err, process.returncode) == ("", 0) and url("404") not in out
    downloaded = {path.name: path.read_bytes() for path in (tmp_path / "mnist_data").iterdir()}
    assert downloaded == {path.name: path.read_bytes() for path in SHIPPED.glob("*.gz")}
