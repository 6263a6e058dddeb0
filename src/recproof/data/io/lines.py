"""Reads plain or compressed text by line, so that errors can report line numbers."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

import pyarrow as pa

from recproof.core.errors import RecproofError

MAX_LINE_LENGTH = 16_000_000
# Real data unpacks to at most about 30 times its size.
MAX_UNPACKED_RATIO, ALWAYS_ALLOWED_BYTES = 200, 4_000_000
# These codecs compress a log with constant fields several hundred times.
_MAX_RATIOS = dict.fromkeys((".xz", ".bz2", ".zst"), 1000)
# Between the values of a line that has no header and no quoting.
CELL_SEPARATOR = r"\s*[,;]\s*|\s+"
_BAD_BYTE = re.compile("[\udc80-\udcff]")
_BLOCK_CHARACTERS = 1 << 16
# Decompression runs this far ahead, so that an excessive ratio usually fails before any parsing.
_READ_AHEAD_BYTES = 32 << 20
_DOCUMENTATION = re.compile(
    r"^(\.|readme|licen[cs]e|changelog|citation|copying|_success$)|\.(md|rst|html?|pdf|docx?|png)$",
    re.IGNORECASE,
)
_ZIPS = (".zip", ".whl")
_OPENERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".tgz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda file: pa.CompressedInputStream(file, "zstd"),
}


def check_unpacked_size(
    name: object,
    size: int,
    packed_size: int,
    allowed_size: int | None = None,
    max_ratio: int = MAX_UNPACKED_RATIO,
) -> None:
    """Refuse a `size` above both `allowed_size` and `max_ratio` times `packed_size`."""
    if size > max(allowed_size or ALWAYS_ALLOWED_BYTES, max_ratio * packed_size):
        raise RecproofError(
            f"{name}: it unpacks to over {max_ratio:,} times its size, which is the limit. "
            "If you trust it, save it as an uncompressed CSV file."
        )


class _BoundedStream(io.RawIOBase):
    """Compares the bytes produced by `file` with the bytes consumed from `packed_file`."""

    def __init__(self, file: IO[bytes], packed_file: IO[bytes], max_ratio: int) -> None:
        self.file, self.packed_file, self.size = file, packed_file, 0
        self.start_offset, self.max_ratio = packed_file.tell(), max_ratio

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self.file.read(min(len(buffer), _READ_AHEAD_BYTES))
        buffer[: len(block)] = block
        self.size += len(block)
        packed_size = self.packed_file.tell() - self.start_offset
        check_unpacked_size(self.packed_file.name, self.size, packed_size, max_ratio=self.max_ratio)
        return len(block)


@contextmanager
def open_raw(
    path: Path, member: str | None = None, suffix: str | None = None
) -> Iterator[io.BufferedReader]:
    """Open a file, unpacked as `suffix` or its own says. Of a zip, open its file or `member`."""
    suffix = path.suffix.lower() if suffix is None else suffix
    with _translate_read_errors(path), path.open("rb") as raw:
        if suffix not in (*_ZIPS, *_OPENERS):
            yield raw
            return
        with _open_member(raw, member) if suffix in _ZIPS else _OPENERS[suffix](raw) as file:
            reader: io.BufferedReader = io.BufferedReader(
                _BoundedStream(file, raw, _MAX_RATIOS.get(suffix, MAX_UNPACKED_RATIO)),
                _READ_AHEAD_BYTES,
            )
            reader.peek()
            yield reader


def get_inner_suffix(path: Path, member: str | None) -> str:
    """Return the suffix of the content that `open_raw` reads."""
    if member:
        return PurePosixPath(member).suffix.lower()
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()


def list_data_members(path: Path) -> list[str]:
    """List a zip archive's files other than documentation. Any other file has none."""
    if path.suffix.lower() not in _ZIPS:
        return []
    with _translate_read_errors(path), zipfile.ZipFile(path) as archive:
        return _exclude_documentation(_list_files(archive))


def _exclude_documentation(names: list[str]) -> list[str]:
    return [name for name in names if not _DOCUMENTATION.search(PurePosixPath(name).name)]


@contextmanager
def _translate_read_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (
        EOFError,
        OSError,
        UnicodeError,
        lzma.LZMAError,
        zlib.error,
        tarfile.TarError,
        zipfile.BadZipFile,
    ) as error:
        raise RecproofError(
            f"{path}: the file is truncated, damaged or unreadable ({error}). "
            "Replace it, or delete it to fetch it again."
        ) from error


def _list_files(archive: zipfile.ZipFile) -> list[str]:
    return [
        name
        for name in archive.namelist()
        if not name.endswith("/") and not name.startswith("__MACOSX/")
    ]


def find_archive_member(path: Path, patterns: Sequence[str]) -> str | None:
    """Return the zip member that matches one of `patterns`, or None if there is none."""
    if path.suffix.lower() not in _ZIPS:
        return None
    with _translate_read_errors(path), zipfile.ZipFile(path) as archive:
        names = _list_files(archive)
    matches = [name for name in names if any(map(PurePosixPath(name).match, patterns))]
    if len(matches) > 1:
        raise RecproofError(
            f"{path} holds both {matches[0]} and {matches[1]}. Unpack the one to read."
        )
    return next(iter(matches), None)


def _open_member(file: IO[bytes], member: str | None) -> IO[bytes]:
    with zipfile.ZipFile(file) as archive:
        names = _list_files(archive)
        matches = [name for name in names if member in (name, name.rpartition("/")[2])]
        if member is None:
            matches = _exclude_documentation(names)
        if len(matches) != 1:
            raise RecproofError(
                f"{file.name}: unpack the file to read or, if the format has the option `member`, "
                f"set it to one of {', '.join(names[:20]) or 'none'}"
            )
        info = archive.getinfo(matches[0])
        check_unpacked_size(file.name, info.file_size, info.compress_size)
        try:
            return archive.open(info)
        except RuntimeError as error:
            raise RecproofError(
                f"{file.name}: {info.filename} is encrypted, or its compression method is "
                "unsupported. Unpack it first."
            ) from error


def read_text_blocks(
    file: IO[bytes], name: object, encoding: str, max_line_length: int | None
) -> Iterator[tuple[int, str]]:
    """Yield blocks of whole decoded lines, each with the number of its first line."""
    line_number = 1
    # Invalid bytes are escaped here and detected below, where the line number is known.
    with io.TextIOWrapper(file, encoding, "surrogateescape") as text:
        while block := text.read(_BLOCK_CHARACTERS):
            block += text.readline(max_line_length + 1 if max_line_length else -1)
            last_line_start = block.rfind("\n", 0, -1) + 1
            if max_line_length and len(block) - last_line_start > max_line_length:
                line_number += block.count("\n", 0, last_line_start)
                limit = f"{max_line_length:,} characters"
                raise RecproofError(f"{name}, line {line_number}: the line is longer than {limit}")
            match = None if block.isascii() else _BAD_BYTE.search(block)
            # UTF-16 without a byte-order mark is valid UTF-8, with a NUL after each letter.
            if match or (line_number == 1 and "\0" in block[:2]):
                line_number += block.count("\n", 0, match.start() if match else 0)
                raise RecproofError(
                    f"{name}, line {line_number}: not {encoding.upper()}. Save it as UTF-8 or, if "
                    "the format takes it, name its encoding, as in --encoding cp1252 or "
                    "--encoding utf-16 (utf-16-le without a byte-order mark)."
                )
            yield line_number, block.removeprefix("\ufeff") if line_number == 1 else block
            line_number += block.count("\n")


def enumerate_lines(
    file: IO[bytes], name: object, encoding: str = "utf-8"
) -> Iterator[tuple[int, str]]:
    return split_blocks(read_text_blocks(file, name, encoding, MAX_LINE_LENGTH))


def split_blocks(blocks: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Yield numbered lines. A block of only whitespace is skipped in one step."""
    for line_number, block in blocks:
        if not block.isspace():
            yield from enumerate(io.StringIO(block), line_number)


def parse_lines[T](
    file: IO[bytes], name: object, parse_line: Callable[[str], T | None], encoding: str = "utf-8"
) -> Iterator[T]:
    """Yield `parse_line(line)` for non-blank lines. Its ValueError gets the line number."""
    for line_number, line in enumerate_lines(file, name, encoding):
        try:
            parsed = parse_line(text) if (text := line.strip()) else None
        except ValueError as error:
            raise RecproofError(f"{name}, line {line_number}: {error}") from None
        if parsed is not None:
            yield parsed


def parse_file[T](path: Path, parse_line: Callable[[str], T | None]) -> Iterator[T]:
    with open_raw(path) as file:
        yield from parse_lines(file, path, parse_line)
