import gzip
import hashlib
import os
import random
import socket
import threading
import zipfile
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from recproof.core.errors import RecproofError
from recproof.core.yaml_files import read_yaml
from recproof.data.io import http_download
from recproof.data.io.download import fetch_raw_file
from recproof.data.settings import RawFile

CONTENT = random.Random(0).randbytes(1000)
NEW_CONTENT = CONTENT[::-1]
CHECKSUM = hashlib.sha256(CONTENT).hexdigest()
HTML_PAGE = b"<!DOCTYPE html>\n<html><body>Sign in</body></html>"
GZIP_HEADERS = {"Content-Encoding": "gzip"}
DATE = "Mon, 01 Jan 2024 00:00:00 GMT"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        """Send the next of the server's `responses`. The last one repeats."""
        responses, requests = self.server.responses, self.server.requests
        requests.append(self.headers)
        self.send_file(**responses[min(len(requests), len(responses)) - 1])

    def send_file(self, body=CONTENT, status=200, headers=(), max_bytes=None, ignored_headers=()):
        """Close the connection after `max_bytes`. A header whose value is None is omitted."""
        headers = {"ETag": f'"{hashlib.sha256(body).hexdigest()}"'} | dict(headers)
        validators = (headers["ETag"], headers.get("Last-Modified"))
        is_current = "If-Range" in ignored_headers or self.headers["If-Range"] in validators
        has_range = "Range" in self.headers and "Range" not in ignored_headers
        if status == 200 and has_range and is_current:
            offset, size = int(self.headers["Range"].removeprefix("bytes=")[:-1]), len(body)
            status, span = (206, f"{offset}-{size - 1}") if offset < size else (416, "*")
            headers, body = {"Content-Range": f"bytes {span}/{size}"} | headers, body[offset:]
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[:max_bytes])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/file"
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def delays(monkeypatch):
    """The retry delays, recorded instead of slept."""
    recorded_delays = []
    monkeypatch.setattr(http_download, "time", SimpleNamespace(sleep=recorded_delays.append))
    return recorded_delays


@pytest.fixture
def fetch_file(server, tmp_path):
    def fetch_file(*responses, name="file", **options):
        server.responses, server.requests = responses, []
        fetch_raw_file(RawFile(**{"name": name, "url": server.url} | options), tmp_path / name)
        assert [path.name for path in tmp_path.iterdir()] == [name]
        return (tmp_path / name).read_bytes()

    return fetch_file


def get_ranges(server):
    return [request["Range"] for request in server.requests]


def test_download_shows_progress(fetch_file, server, capsys):
    assert fetch_file({}, sha256=CHECKSUM) == CONTENT
    assert "file: 100%" in capsys.readouterr().err
    assert [request["Accept-Encoding"] for request in server.requests] == ["identity"]


@pytest.mark.parametrize("status", [408, 429, 500, 502, 503, 504])
def test_transient_status_is_retried(fetch_file, status, caplog):
    assert fetch_file({"status": status, "body": HTML_PAGE}, {}) == CONTENT
    assert f"file: HTTP {status}. Retrying in 0 s." in caplog.text


def test_backoff_doubles_until_retries_are_exhausted(fetch_file, delays):
    with pytest.raises(RecproofError, match="HTTP 503, after 7 retries"):
        fetch_file({"status": 503})
    assert delays == [0, 2, 4, 8, 16, 32, 60]


@pytest.mark.parametrize(("retry_after", "expected"), [("600", 600), (DATE, 0), ("invalid", 0)])
def test_retry_after_sets_delay(fetch_file, delays, retry_after, expected):
    assert fetch_file({"status": 429, "headers": {"Retry-After": retry_after}}, {}) == CONTENT
    assert delays == [expected]


def test_retry_after_date_sets_delay(fetch_file, delays, monkeypatch):
    monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(time=lambda: 1_700_000_000))
    headers = {"Retry-After": formatdate(1_700_000_090, usegmt=True)}
    assert fetch_file({"status": 503, "headers": headers}, {}) == CONTENT
    assert delays == [90]


def test_unreachable_server_gets_two_retries(fetch_file, delays):
    with socket.socket() as closed_socket:
        closed_socket.bind(("127.0.0.1", 0))
        with pytest.raises(RecproofError, match="Connection refused, after 2 retries"):
            fetch_file(url=f"http://127.0.0.1:{closed_socket.getsockname()[1]}/file")
    assert delays == [0, 2]


@pytest.mark.parametrize(
    "headers",
    [{}, {"ETag": None, "Last-Modified": DATE}, {"ETag": 'W/"1"', "Last-Modified": DATE}],
)
def test_progress_resets_retry_count(fetch_file, server, headers):
    assert fetch_file({"max_bytes": 100, "headers": headers}) == CONTENT
    assert get_ranges(server) == [None, *(f"bytes={offset}-" for offset in range(100, 1000, 100))]


@pytest.mark.parametrize("failure", [{"status": 503}, {"status": 404}, {"body": HTML_PAGE}])
def test_next_run_resumes_failed_download(fetch_file, server, tmp_path, failure):
    with pytest.raises(RecproofError, match="Run again to resume at byte 300"):
        fetch_file({"max_bytes": 300}, failure)
    assert {path.suffix for path in tmp_path.iterdir()} == {".partial"}
    assert fetch_file({}, sha256=CHECKSUM) == CONTENT
    assert get_ranges(server) == ["bytes=300-"]


def test_changed_url_discards_partial_file(fetch_file, server):
    with pytest.raises(RecproofError, match="HTTP 404"):
        fetch_file({"max_bytes": 300}, {"status": 404})
    assert fetch_file({}, url=f"{server.url}2") == CONTENT
    assert get_ranges(server) == [None]


def test_resume_follows_redirect(fetch_file, server):
    redirect = {"status": 302, "body": b"", "headers": {"Location": "/moved"}}
    assert fetch_file(redirect, {"max_bytes": 300}, redirect, {}) == CONTENT
    assert get_ranges(server)[-1] == "bytes=300-"


@pytest.mark.parametrize(
    "response",
    [
        pytest.param({"ignored_headers": ["Range"]}, id="range-ignored"),
        pytest.param({"body": NEW_CONTENT}, id="file-changed"),
        pytest.param({"body": NEW_CONTENT, "ignored_headers": ["If-Range"]}, id="if-range-ignored"),
        pytest.param({"body": NEW_CONTENT[:99], "ignored_headers": ["If-Range"]}, id="416"),
        pytest.param({"headers": {"Content-Range": "bytes 0-699/1000"}}, id="wrong-offset"),
    ],
)
def test_unusable_range_restarts_download(fetch_file, server, response):
    assert fetch_file({"max_bytes": 300}, response) == response.get("body", CONTENT)
    assert get_ranges(server)[1] == "bytes=300-"


@pytest.mark.parametrize("etag", [None, 'W/"1"'])
def test_download_without_validator_restarts(fetch_file, server, etag):
    assert fetch_file({"max_bytes": 300, "headers": {"ETag": etag}}, {}) == CONTENT
    assert get_ranges(server) == [None, None]


def test_repeated_truncation_fails(fetch_file, tmp_path):
    with pytest.raises(RecproofError, match="closed before the end of the body, after 7 retries"):
        fetch_file({"max_bytes": 300, "ignored_headers": ["Range"]})
    assert not (tmp_path / "file").exists()


@pytest.mark.parametrize("max_bytes", [300, None])
@pytest.mark.parametrize("ignored_headers", [[], ["Range"]])
def test_size_is_confirmed_without_content_length(fetch_file, server, max_bytes, ignored_headers):
    response = {"headers": {"Content-Length": None}, "ignored_headers": ignored_headers}
    assert fetch_file(response | {"max_bytes": max_bytes}, response) == CONTENT
    assert get_ranges(server)[1] == f"bytes={max_bytes or 1000}-"


def test_truncated_chunked_body_is_retried(fetch_file, server):
    response = {
        "body": b"3\r\nabc\r\n3\r\ndef\r\n0\r\n\r\n",
        "headers": {"Content-Length": None, "Transfer-Encoding": "chunked", "ETag": None},
    }
    assert fetch_file(response | {"max_bytes": 8}, response) == b"abcdef"
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("name", "gzip_layers", "expected_layers"), [("file", 1, 0), ("f.gz", 1, 1), ("f.gz", 2, 1)]
)
def test_content_encoding_is_decoded_after_resume(
    fetch_file, server, name, gzip_layers, expected_layers
):
    bodies = [CONTENT, compressed := gzip.compress(CONTENT), gzip.compress(compressed)]
    response = {"body": bodies[gzip_layers], "headers": GZIP_HEADERS, "max_bytes": 600}
    assert fetch_file(response, name=name) == bodies[expected_layers]
    assert get_ranges(server) == [None, "bytes=600-"]


@pytest.mark.parametrize("body", [b"user,item\n", b"<Author>name\n<Content><html>"])
def test_data_labelled_as_html_is_accepted(fetch_file, body):
    assert fetch_file({"body": body, "headers": {"Content-Type": "text/html"}}) == body


@pytest.mark.parametrize(
    ("response", "message"),
    [
        ({"status": 404}, r"failed \(HTTP 404\).*RECPROOF_MIRROR"),
        ({"status": 206}, "HTTP 206"),
        ({"status": 503, "headers": {"Retry-After": "601"}}, "601, which exceeds .* 600 s"),
        ({"body": NEW_CONTENT}, "wrong checksum"),
        ({"body": b""}, "body is empty"),
        ({"body": HTML_PAGE}, "HTML page"),
        ({"body": b"\xef\xbb\xbf\n<?xml version='1.0'?><!-- a\nb --> <HTML lang=en>"}, "HTML page"),
        ({"body": gzip.compress(HTML_PAGE), "headers": GZIP_HEADERS}, "HTML page"),
        ({"body": gzip.compress(CONTENT)[:500], "headers": GZIP_HEADERS}, "invalid gzip"),
        ({"headers": {"Content-Encoding": "br"}}, "unsupported Content-Encoding: br"),
    ],
)
def test_permanent_failure_leaves_no_file(fetch_file, server, tmp_path, response, message):
    with pytest.raises(RecproofError, match=message) as error:
        fetch_file(response, sha256=CHECKSUM)
    assert "\n" not in str(error.value)
    assert len(server.requests) == 1
    assert not list(tmp_path.iterdir())


def test_mirror_takes_precedence_and_is_verified(server, tmp_path, monkeypatch):
    server.responses, server.requests = [{"max_bytes": 300}, {"status": 404}], []
    file, target = RawFile(name="f", url=server.url, sha256=CHECKSUM), tmp_path / "set" / "f"
    with pytest.raises(RecproofError, match="HTTP 404"):
        fetch_raw_file(file, target)
    mirror_path = tmp_path / "second" / "set" / "f"
    mirror_path.parent.mkdir(parents=True)
    monkeypatch.setenv("RECPROOF_MIRROR", f"{tmp_path / 'first'}{os.pathsep}{tmp_path / 'second'}")
    mirror_path.write_bytes(b"other")
    with pytest.raises(RecproofError, match="second/set/f: wrong checksum"):
        fetch_raw_file(file, target)
    mirror_path.write_bytes(CONTENT)
    fetch_raw_file(file, target)
    assert target.read_bytes() == CONTENT
    assert list(target.parent.iterdir()) == [target]


def test_bundled_datasets_use_https():
    urls = [
        file["url"]
        for path in Path(__file__).parents[3].glob("workflow/datasets/*.yaml")
        for dataset in read_yaml(path).values()
        for file in dataset.get("files", {}).values()
        if "url" in file
    ]
    assert {url.partition(":")[0] for url in urls} == {"https"}


def test_wheel_is_downloaded_by_pip(tmp_path, monkeypatch):
    wheel = tmp_path / "films-1.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("films-1.0.dist-info/METADATA", "Name: films\nVersion: 1.0\n")
        archive.writestr("films-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    fetch_raw_file(RawFile(name="f", pypi="films==1.0"), tmp_path / "set" / "f")
    assert (tmp_path / "set" / "f").read_bytes() == wheel.read_bytes()
    with pytest.raises(RecproofError, match=r"films==2.0: the download failed \(.*No matching"):
        fetch_raw_file(RawFile(name="g", pypi="films==2.0"), tmp_path / "set" / "g")
