"""Downloads a URL with retries, resuming interrupted transfers by Range requests."""

import gzip
import logging
import re
import shutil
import time
import zlib
from contextlib import suppress
from http.client import IncompleteRead
from itertools import chain
from pathlib import Path

import requests
import urllib3
from tqdm import tqdm

from recproof.data.io.partial_download import PartialDownload, Representation

logger = logging.getLogger(__name__)

RETRY_POLICY = urllib3.Retry(total=7, backoff_factor=1, backoff_max=60)
# Until the server has responded once, the likely reason is an offline machine or a wrong URL.
INITIAL_RETRY_POLICY = RETRY_POLICY.new(total=2)
RETRYABLE_STATUSES = (408, 429, 500, 502, 503, 504)
MAX_RETRY_AFTER_SECONDS = 600
TIMEOUT_SECONDS = 60
CHUNK_BYTES = 2**16
GZIP_MAGIC = b"\x1f\x8b"
_HTML_PREFIX = re.compile(
    rb"(\xef\xbb\xbf)?\s*((?><\?xml.*?>|<!--.*?-->)\s*)*"
    rb"<(!doctype\s+html|html|head|body|title|meta|script|h1|div|p|br)[\s/>]",
    re.IGNORECASE | re.DOTALL,
)


class DownloadError(Exception):
    """A failure that ends the download. The message is the reason, without the URL."""


class _RetryableError(Exception):
    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


def download_url(url: str, partial: PartialDownload, output_path: Path, file_name: str) -> None:
    """Write the complete, decoded body to `output_path`. A failed transfer stays in `partial`."""
    if (stored := partial.read_representation()) and stored.url != url:
        partial.delete_files()
    _transfer_with_retries(url, partial, file_name)
    try:
        _decode_body(partial, output_path, file_name)
    finally:
        partial.delete_files()


def _transfer_with_retries(url: str, partial: PartialDownload, file_name: str) -> None:
    retry, has_responded, max_size = INITIAL_RETRY_POLICY, False, partial.get_size()
    while True:
        retry_after = 0.0
        try:
            with _send_request(url, partial) as response:
                if not has_responded:
                    retry, has_responded = RETRY_POLICY, True
                _check_status(response)
                _receive_body(url, response, partial, file_name)
                return
        except _RetryableError as error:
            reason, retry_after = str(error), error.retry_after
        except requests.exceptions.SSLError as error:
            raise DownloadError(_describe_error(error)) from error
        except (requests.ConnectionError, requests.Timeout, urllib3.exceptions.HTTPError) as error:
            reason = _describe_error(error)
        except requests.RequestException as error:
            raise DownloadError(_describe_error(error)) from error
        # Only a new maximum counts as progress, so that restarts from byte 0 cannot loop forever.
        if partial.get_size() > max_size:
            retry, max_size = RETRY_POLICY, partial.get_size()
        try:
            retry = retry.increment()
        except urllib3.exceptions.MaxRetryError:
            raise DownloadError(f"{reason}, after {len(retry.history)} retries") from None
        delay = max(retry_after, retry.get_backoff_time())
        logger.warning("%s: %s. Retrying in %.0f s.", file_name, reason, delay)
        time.sleep(delay)


def _describe_error(error: BaseException) -> str:
    """Return the innermost exception's message. The outer ones repeat it inside their reprs."""
    while inner_error := error.__cause__ or error.__context__:
        error = inner_error
    if isinstance(error, IncompleteRead):
        return "the connection closed before the end of the body"
    return " ".join(str(error).split()) or type(error).__name__


def _send_request(url: str, partial: PartialDownload) -> requests.Response:
    headers = {"Accept-Encoding": "identity"}
    stored = partial.read_representation()
    if stored and stored.validator and (offset := partial.get_resume_offset()):
        headers |= {"Range": f"bytes={offset}-", "If-Range": stored.validator}
    return requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS)


def _check_status(response: requests.Response) -> None:
    status = response.status_code
    if status == 200 or (status in (206, 416) and "Range" in response.request.headers):
        return
    if status not in RETRYABLE_STATUSES:
        raise DownloadError(f"HTTP {status}")
    retry_after = 0.0
    with suppress(urllib3.exceptions.InvalidHeader):
        retry_after = RETRY_POLICY.parse_retry_after(response.headers.get("Retry-After", "0"))
    if retry_after > MAX_RETRY_AFTER_SECONDS:
        raise DownloadError(
            f"HTTP {status} with Retry-After: {response.headers['Retry-After']}, "
            f"which exceeds the limit of {MAX_RETRY_AFTER_SECONDS} s"
        )
    raise _RetryableError(f"HTTP {status}", retry_after)


def _parse_representation(url: str, response: requests.Response) -> Representation:
    etag = response.headers.get("ETag")
    strong_etag = etag if etag and not etag.startswith("W/") else None
    encoding = response.headers.get("Content-Encoding", "").lower().removeprefix("x-") or "identity"
    if encoding not in ("identity", "gzip"):
        raise DownloadError(f"unsupported Content-Encoding: {encoding}")
    return Representation(url, strong_etag or response.headers.get("Last-Modified"), encoding)


def _receive_body(
    url: str, response: requests.Response, partial: PartialDownload, file_name: str
) -> None:
    """Store the body in `partial`. Return only if `partial` then holds the whole file."""
    previous_size, stored = partial.get_size(), partial.read_representation()
    content_range = response.headers.get("Content-Range", "")
    if response.status_code == 416:
        if content_range == f"bytes */{previous_size}":
            return
        partial.delete_files()
        raise _RetryableError(f"HTTP 416 for offset {previous_size}")

    # Ranges refer to the encoded bytes, so decoding waits until the transfer is complete.
    chunks = response.raw.stream(CHUNK_BYTES, decode_content=False)
    representation = _parse_representation(url, response)
    if response.status_code == 206:
        match = re.fullmatch(rf"bytes {previous_size}-\d+/(\d+)", content_range)
        # Some servers ignore If-Range, and send a range of the changed file.
        if not match or representation != stored:
            partial.delete_files()
            raise _RetryableError(
                f"Content-Range '{content_range}' does not extend the partial file"
            )
        total_size: int | None = int(match[1])
    else:
        total_size = response.raw.length_remaining
        # Checked first, so that an error page does not replace the bytes already received.
        _check_not_html(first_chunk := next(chunks, b""))
        partial.reset_body(representation)
        chunks = chain([first_chunk], chunks)

    progress_bar = tqdm(
        desc=file_name, total=total_size, initial=partial.get_size(), unit="B", unit_scale=True
    )
    with progress_bar, partial.path.open("ab") as file:
        for chunk in chunks:
            progress_bar.update(file.write(chunk))

    size = partial.get_size()
    if total_size is not None and size != total_size:
        raise _RetryableError(f"received {size} of {total_size} bytes")
    # Without a length or chunks, a closed connection looks like the end of the body.
    if total_size is None and not response.raw.chunked and size != previous_size:
        raise _RetryableError("no Content-Length, so a second response must confirm the size")


def _check_not_html(prefix: bytes) -> None:
    """Content-Type is not used: servers label data as text/html, and error pages as data."""
    if _HTML_PREFIX.match(prefix):
        raise DownloadError("the server sent an HTML page instead of the file")


def _decode_body(partial: PartialDownload, output_path: Path, file_name: str) -> None:
    stored = partial.read_representation()
    if stored and stored.content_encoding == "gzip":
        try:
            with gzip.open(partial.path) as source, output_path.open("wb") as destination:
                shutil.copyfileobj(source, destination)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise DownloadError(f"invalid gzip Content-Encoding: {error}") from error
        prefix = _read_prefix(output_path)
        _check_not_html(prefix)
        # Some servers declare a .gz file's own compression as its Content-Encoding.
        if file_name.endswith((".gz", ".tgz")) and not prefix.startswith(GZIP_MAGIC):
            partial.path.replace(output_path)
    else:
        partial.path.replace(output_path)
        prefix = _read_prefix(output_path)
        _check_not_html(prefix)
    if not prefix:
        raise DownloadError("the response body is empty")


def _read_prefix(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(CHUNK_BYTES)
