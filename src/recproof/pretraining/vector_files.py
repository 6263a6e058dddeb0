"""Stream a file of word vectors. Its format and compression are detected from its content."""

import codecs
import io
import re
import struct
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recproof.core.errors import RecproofError
from recproof.data.io.lines import open_raw

MAX_DIMENSION = 4096
MAX_LINE_BYTES = 1 << 20
# A fastText model or an embedding matrix is loaded whole. This is 8 GiB of float32.
MAX_MATRIX_VALUES = 1 << 31

WordVector = tuple[str, NDArray[np.float32]]
_BLOCK_BYTES = 1 << 20
_COMPRESSION_SIGNATURES = {
    ".gz": rb"\x1f\x8b",
    ".bz2": rb"BZh\d1AY&SY",
    ".xz": rb"\xfd7zXZ",
    ".zst": rb"\x28\xb5\x2f\xfd",
    ".zip": rb"PK\x03\x04",
}
_FASTTEXT_SIGNATURE = struct.pack("<i", 793712314)
# The dimension, the bucket count and the word count.
_FASTTEXT_HEADER = struct.Struct("<8xi28xi24xi")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_NUMBER = re.compile(rb"[+-]?(\d+\.?\d*|\.\d+|nan|inf)(e[+-]?\d+)?", re.IGNORECASE)


def detect_compression(path: Path) -> str:
    """Return the suffix of the file's codec, or "" if it is uncompressed."""
    with open_raw(path, suffix="") as file:
        prefix = file.read(10)
    signatures = _COMPRESSION_SIGNATURES.items()
    return next((suffix for suffix, pattern in signatures if re.match(pattern, prefix)), "")


def open_vector_file(path: Path) -> AbstractContextManager[io.BufferedReader]:
    return open_raw(path, suffix=detect_compression(path))


def check_matrix_size(source: object, dimension: int, row_count: int = 1) -> None:
    if not 1 <= dimension <= MAX_DIMENSION:
        raise RecproofError(
            f"{source}: expected vectors of dimension 1 to {MAX_DIMENSION:,}, got {dimension:,}"
        )
    if row_count * dimension > MAX_MATRIX_VALUES:
        raise RecproofError(
            f"{source}: its {row_count:,} vectors of dimension {dimension} exceed the limit of "
            f"{MAX_MATRIX_VALUES:,} values. Export the vectors as word2vec text, which is streamed."
        )


def is_fasttext_model(path: Path) -> bool:
    """Return whether `path` has fastText's binary format. Refuse a model above the size limit."""
    with open_vector_file(path) as file:
        header = file.read(_FASTTEXT_HEADER.size)
        if not header.startswith(_FASTTEXT_SIGNATURE):
            return False
        if len(header) < _FASTTEXT_HEADER.size:
            raise EOFError("the fastText header is incomplete")
    dimension, bucket_count, word_count = _FASTTEXT_HEADER.unpack(header)
    check_matrix_size(path, dimension, bucket_count + word_count)
    return True


def parse_vectors(path: Path, is_selected: Callable[[str], bool]) -> Iterator[WordVector]:
    """Yield the selected entries of word2vec's binary format, or of word2vec or GloVe text."""
    with open_vector_file(path) as file:
        if file.peek().startswith((b"\x80", codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise RecproofError(
                f"{path}: expected UTF-8 text or binary vectors, got UTF-16 or a pickle. Save text "
                "as UTF-8, and a gensim model with `save_word2vec_format`."
            )
        lines = _enumerate_lines(file, path)
        line_number, line = next(lines, (1, b""))
        fields, location = line.split(), f"{path}, line {line_number}"
        if len(fields) != 2 or not all(field.isdigit() and len(field) < 19 for field in fields):
            if len(fields) < 2 or not all(map(_NUMBER.fullmatch, fields[1:])):
                raise RecproofError(
                    f"{location}: expected the word count and the dimension, or a word and its "
                    "vector, separated by spaces"
                )
            check_matrix_size(location, len(fields) - 1)
            lines = chain([(line_number, line)], lines)
            yield from _parse_text(lines, path, is_selected, 0, len(fields) - 1)
            return
        word_count, dimension = map(int, fields)
        check_matrix_size(location, dimension)
        if _is_text(file.peek()[: 1 << 16], dimension):
            yield from _parse_text(lines, path, is_selected, word_count, dimension)
        else:
            yield from _parse_binary(file, path, is_selected, word_count, dimension)


def _enumerate_lines(file: io.BufferedReader, path: Path) -> Iterator[tuple[int, bytes]]:
    for line_number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES + 1), b""), 1):
        if len(line) > MAX_LINE_BYTES:
            raise RecproofError(
                f"{path}, line {line_number}: the line is longer than {MAX_LINE_BYTES:,} bytes"
            )
        if line_number == 1:
            line = line.removeprefix(codecs.BOM_UTF8)
        if line.strip():
            yield line_number, line


def _is_text(sample: bytes, dimension: int) -> bool:
    """Return whether `sample`, the bytes after the header, is text, even if malformed."""
    components = sample.partition(b"\n")[0].split()[1:]
    if len(components) == dimension and all(map(_NUMBER.fullmatch, components)):
        return True
    # About one byte in eight of float32 data is a control byte, so a short sample can lack one.
    is_conclusive = len(sample) > 256 or "\ufffd" not in sample.decode(errors="replace")
    return is_conclusive and not _CONTROL_BYTE.search(sample)


def _decode_word(word: bytes) -> str:
    """The word2vec tool truncates long words inside a character. Those match no vocabulary."""
    return word.decode(errors="replace")


def _parse_text(
    lines: Iterator[tuple[int, bytes]],
    path: Path,
    is_selected: Callable[[str], bool],
    word_count: int,
    dimension: int,
) -> Iterator[WordVector]:
    row_count = 0
    for row_count, (line_number, line) in enumerate(lines, 1):
        # Unlike str.split, bytes.split does not split at U+00A0 or other Unicode spaces.
        word = _decode_word(line.split(maxsplit=1)[0])
        if not is_selected(word) and row_count > 1:
            continue
        components = line.split()[1:]
        # GloVe has words that contain spaces, such as "at name@domain.com".
        if len(components) > dimension and (row_count > 1 or not _NUMBER.fullmatch(components[0])):
            continue
        try:
            if len(components) != dimension:
                raise ValueError(f"expected {dimension} components, got {len(components)}")
            with np.errstate(over="ignore"):
                vector = np.array([_decode_word(value) for value in components], np.float32)
        except ValueError as error:
            raise RecproofError(f"{path}, line {line_number}: {error}") from None
        if is_selected(word):
            yield word, vector
    if row_count < word_count:
        raise EOFError(f"the header declares {word_count} words, but {row_count} follow")


def _parse_binary(
    file: io.BufferedReader,
    path: Path,
    is_selected: Callable[[str], bool],
    word_count: int,
    dimension: int,
) -> Iterator[WordVector]:
    buffer, remaining_count, vector_bytes = b"", word_count, 4 * dimension
    for block in iter(lambda: file.read(_BLOCK_BYTES), b""):
        buffer, start = buffer + block, 0
        while remaining_count and 0 <= (space := buffer.find(b" ", start)) < (
            len(buffer) - vector_bytes
        ):
            word = _decode_word(buffer[start:space].lstrip(b"\n"))
            if is_selected(word):
                yield word, np.frombuffer(buffer, "<f4", dimension, space + 1).copy()
            start, remaining_count = space + 1 + vector_bytes, remaining_count - 1
        buffer = buffer[start:]
        if len(buffer) > MAX_LINE_BYTES:
            break
    if remaining_count:
        raise EOFError(f"{remaining_count} of its {word_count} words are missing")
    if buffer.strip():
        raise RecproofError(
            f"{path}: data follows the {word_count} binary vectors of dimension {dimension} that "
            "its header declares"
        )
