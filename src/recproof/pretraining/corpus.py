"""Tokenise the training reviews, and build their vocabulary."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse
from numpy.typing import NDArray

from recproof.core.artifacts import Metadata
from recproof.core.errors import RecproofError
from recproof.data.events import compute_offsets, filter_lists
from recproof.data.words import TOKENIZER_VERSION, find_tokens
from recproof.pretraining.context import Context
from recproof.pretraining.settings import Tokens

_SEPARATOR_PATTERN = r"[^\p{L}\p{M}\p{N}']+"
_VERSION_FILE = "tokenizer-version.txt"
MIN_TOKEN_COVERAGE = 0.1


@dataclass(frozen=True)
class Texts:
    """Text `n` is `tokens[offsets[n]:offsets[n + 1]]`."""

    tokens: NDArray[Any]
    offsets: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.offsets) - 1


@dataclass(frozen=True)
class Corpus(Texts):
    """One text per training row. `words` is sorted by descending frequency."""

    words: list[str]
    tokenizer_version: int = TOKENIZER_VERSION
    # The share of the source texts' tokens that are in `words`. `save` does not store it.
    token_coverage: float | None = None

    @classmethod
    def load(cls, directory: Path) -> "Corpus":
        return cls(
            np.asarray(np.load(directory / "tokens.npy", mmap_mode="r")),
            np.load(directory / "offsets.npy"),
            (directory / "words.txt").read_text(encoding="utf-8").split("\n"),
            read_tokenizer_version(directory),
        )

    def save(self, directory: Path) -> None:
        np.save(directory / "tokens.npy", self.tokens)
        np.save(directory / "offsets.npy", self.offsets)
        (directory / "words.txt").write_text("\n".join(self.words), encoding="utf-8")
        (directory / _VERSION_FILE).write_text(str(self.tokenizer_version), encoding="utf-8")

    def count_words(self, column_count: int | None = None) -> scipy.sparse.csr_array:
        """Return term frequencies, shaped (texts, `column_count` or the vocabulary size)."""
        ones = np.ones(len(self.tokens), np.float32)
        shape = (len(self), column_count or len(self.words))
        counts = scipy.sparse.csr_array((ones, self.tokens, self.offsets), shape=shape, copy=True)
        counts.sum_duplicates()
        return counts


def read_tokenizer_version(directory: Path) -> int:
    """Return the version that built the corpus in `directory`. Version 1 wrote no version file."""
    path = directory / _VERSION_FILE
    return int(path.read_text(encoding="utf-8")) if path.exists() else 1


def _segment_chunks(chunks: pa.Array) -> pa.Array:
    """Replace each non-ASCII chunk with its normalized tokens, separated by spaces."""
    mask = pc.invert(pc.string_is_ascii(chunks))
    segmented = [
        " ".join(token.word for token in find_tokens(chunk))
        for chunk in chunks.filter(mask).to_pylist()
    ]
    return pc.replace_with_mask(chunks, mask, pa.array(segmented, chunks.type))


def _tokenise_texts(
    texts: pa.Array, tokenizer_version: int
) -> tuple[pa.DictionaryArray, NDArray[np.int64]]:
    """Return all lower-case words in order, and the text index of each."""
    chunks = pc.utf8_split_whitespace(texts)
    # The slow regular expression sees each distinct chunk once, not each occurrence.
    distinct = chunks.flatten().dictionary_encode()
    segmented = (
        distinct.dictionary if tokenizer_version == 1 else _segment_chunks(distinct.dictionary)
    )
    lower = pc.replace_substring(pc.utf8_lower(segmented), "\u2019", "'")
    if tokenizer_version > 1:
        # As in `find_tokens`, only a single apostrophe joins two segments.
        lower = pc.replace_substring(lower, "''", " ")
    pieces = pc.split_pattern_regex(lower, _SEPARATOR_PATTERN)
    words = pc.utf8_trim(pieces.flatten(), "'").dictionary_encode()
    token_ids = pa.ListArray.from_arrays(pieces.offsets, words.indices).take(distinct.indices)
    text_indices = chunks.value_parent_indices().take(token_ids.value_parent_indices())
    return pa.DictionaryArray.from_arrays(
        token_ids.flatten(), words.dictionary
    ), text_indices.to_numpy()


class _TokenBatch(NamedTuple):
    """A batch of texts, encoded with a per-batch dictionary."""

    words: pa.DictionaryArray
    offsets: NDArray[np.int64]

    @classmethod
    def from_texts(
        cls, texts: pa.Array, tokenizer_version: int = TOKENIZER_VERSION
    ) -> "_TokenBatch":
        words, text_indices = _tokenise_texts(texts, tokenizer_version)
        return cls(words, compute_offsets(np.bincount(text_indices, minlength=len(texts))))


def _select_vocabulary(batches: Iterable[_TokenBatch], settings: Tokens) -> tuple[list[str], int]:
    """Return the vocabulary, and the token count including out-of-vocabulary tokens."""
    count_tables = []
    for batch_words, _ in batches:
        counts = np.bincount(batch_words.indices.to_numpy(), minlength=len(batch_words.dictionary))
        count_tables.append(pa.table({"word": batch_words.dictionary, "count": counts}))
    totals = pa.concat_tables(count_tables).group_by("word").aggregate([("count", "sum")])
    totals = totals.filter(pc.field("word") != "")
    token_count = pc.sum(totals["count_sum"], min_count=0).as_py()
    totals = totals.filter(pc.field("count_sum") >= settings.min_count)
    ranked = totals.sort_by([("count_sum", "descending"), ("word", "ascending")])
    words: list[str] = ranked["word"][: settings.max_words].to_pylist()
    return words, token_count


def _encode_batches(batches: list[_TokenBatch], words: list[str]) -> Corpus:
    """Drop out-of-vocabulary words. Empties `batches` to release their memory."""
    tokens = np.empty(sum(len(batch.words) for batch in batches), np.int32)
    vocabulary, ends, end = pa.array(words, pa.large_string()), [np.zeros(1, np.int64)], 0
    while batches:
        batch_words, offsets = batches.pop(0)
        token_ids = (
            pc.index_in(batch_words.dictionary, vocabulary).fill_null(-1).take(batch_words.indices)
        )
        known_tokens, offsets = filter_lists(
            token_ids.to_numpy(), offsets, token_ids.to_numpy() >= 0
        )
        tokens[end : end + len(known_tokens)] = known_tokens
        ends.append(end + offsets[1:])
        end += len(known_tokens)
    return Corpus(tokens[:end], np.concatenate(ends), words)


def encode_texts(
    texts: pa.ChunkedArray, words: list[str], tokenizer_version: int = TOKENIZER_VERSION
) -> Texts:
    return _encode_batches(
        [_TokenBatch.from_texts(chunk, tokenizer_version) for chunk in texts.chunks], words
    )


def build_corpus(texts: Iterable[pa.Array], settings: Tokens) -> Corpus:
    batches = list(map(_TokenBatch.from_texts, texts))
    words, token_count = _select_vocabulary(batches, settings)
    corpus = _encode_batches(batches, words)
    return replace(corpus, token_coverage=len(corpus.tokens) / max(token_count, 1))


def check_coverage(corpus: Corpus, settings: Tokens, text_kind: str) -> None:
    """Raise if the vocabulary leaves a model almost no text."""
    if corpus.token_coverage is not None and corpus.token_coverage < MIN_TOKEN_COVERAGE:
        raise RecproofError(
            f"the vocabulary (size {len(corpus.words)}, min_count={settings.min_count}, "
            f"max_words={settings.max_words}) covers {corpus.token_coverage:.1%} of the tokens of "
            f"the training {text_kind}, below the minimum of {MIN_TOKEN_COVERAGE:.0%}: check that "
            "the column contains natural-language text, or use more rows"
        )


def build_metadata(corpus: Corpus) -> Metadata:
    return {
        "tokenizer_version": corpus.tokenizer_version,
        "vocabulary_size": len(corpus.words),
        "token_coverage": corpus.token_coverage,
    }


def fit_step(settings: Tokens, context: Context, output_directory: Path) -> Metadata:
    corpus = build_corpus(context.read_training_texts(), settings)
    if not corpus.words:
        raise RecproofError(
            f"no word occurs {settings.min_count} times (min_count) in the training reviews"
        )
    check_coverage(corpus, settings, "reviews")
    corpus.save(output_directory)
    return build_metadata(corpus)
