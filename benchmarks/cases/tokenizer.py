"""CPU seconds to tokenize generated reviews: English against version 1, Korean and Chinese."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.results import Measurement, ResultRow
from recproof.data.words import TOKENIZER_VERSION, split_words
from recproof.pretraining.corpus import encode_texts

REVIEW_LENGTH, WORD_COUNT, BATCH_SIZE = 30, 20_000, 50_000
# Per language: the alphabet, the word length, the suffixes, the separator and the review count.
LANGUAGES = {
    "English": ("abcdefghijklmnopqrstuvwxyz", 5, ["", ",", ".", "'s"], " ", 1_000_000),
    "Korean": ("가나다라마바사아자차영화연기음악배우감독", 3, ["", "은", "를", "에서"], " ", 5_000),
    "Chinese": ("我喜欢这部电影音乐演员故事很好看不错导", 2, ["", "", "的", "。"], "", 5_000),
}


def generate_reviews(language: str, quick: bool) -> pa.ChunkedArray:
    """Draw random words by Zipf's law, each with a random suffix."""
    alphabet, word_length, suffixes, separator, review_count = LANGUAGES[language]
    review_count //= 100 if quick else 1
    generator = np.random.default_rng(0)
    stems = map("".join, generator.choice(list(alphabet), (WORD_COUNT, word_length)))
    words = pa.array([stem + suffix for stem in stems for suffix in suffixes])
    weights = (1 / np.arange(1, WORD_COUNT + 1)).repeat(len(suffixes))
    batches = []
    for start in range(0, review_count, BATCH_SIZE):
        token_count = min(BATCH_SIZE, review_count - start) * REVIEW_LENGTH
        tokens = words.take(generator.choice(len(words), token_count, p=weights / weights.sum()))
        offsets = np.arange(0, token_count + 1, REVIEW_LENGTH)
        batches.append(pc.binary_join(pa.ListArray.from_arrays(offsets, tokens), separator))
    return pa.chunked_array(batches).cast(pa.large_string())


def measure_cpu_seconds(reviews: pa.ChunkedArray, tokenizer_version: int) -> Measurement:
    vocabulary = split_words(reviews[0].as_py())  # Also loads the segmentation library.
    start_time = time.process_time()
    encode_texts(reviews, vocabulary, tokenizer_version)
    return Measurement(seconds=time.process_time() - start_time)


def run_case(work_directory: Path, quick: bool) -> Iterator[ResultRow]:
    for language in LANGUAGES:
        reviews = generate_reviews(language, quick)
        has_peer = language == "English"
        yield ResultRow(
            "tokenizer version 1" if has_peer else "",
            measure_cpu_seconds(reviews, 1) if has_peer else Measurement(),
            measure_cpu_seconds(reviews, TOKENIZER_VERSION),
            "",
            f"CPU seconds for {len(reviews)} generated {language} reviews of {REVIEW_LENGTH} words",
        )
