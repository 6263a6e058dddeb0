"""Tokenise all item titles, with the vocabulary of the items that have a training row.

The titles of those items are also saved as a `Corpus`, for word2vec.
"""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from recproof.core.artifacts import Metadata
from recproof.core.errors import RecproofError
from recproof.data.events import compute_offsets, filter_lists
from recproof.data.words import split_words
from recproof.pretraining.context import Context
from recproof.pretraining.corpus import Corpus, build_metadata, check_coverage
from recproof.pretraining.knowledge_settings import TitleTokens


@dataclass(frozen=True)
class Titles(Corpus):
    """One text per item. An out-of-vocabulary word has the token id `len(words)`."""

    @classmethod
    def load(cls, directory: Path) -> "Titles":
        tokens, offsets = (
            np.load(directory / f"title-{name}.npy") for name in ("tokens", "offsets")
        )
        corpus = Corpus.load(directory)
        return cls(tokens, offsets, corpus.words, corpus.tokenizer_version)


def fit_step(settings: TitleTokens, context: Context, output_directory: Path) -> Metadata:
    catalogue, training_item_count = context.read_catalogue()
    titles = [split_words(title or "") for title in catalogue["title"].to_pylist()]
    counts = Counter(word for title in titles[:training_item_count] for word in title)
    frequent = [word for word, count in counts.items() if count >= settings.min_count]
    words = sorted(frequent, key=lambda word: (-counts[word], word))[: settings.max_words]
    if not words:
        raise RecproofError("no item that has a training row has a title")
    token_ids = {word: index for index, word in enumerate(words)}
    tokens = np.array(
        [token_ids.get(word, len(words)) for title in titles for word in title], np.int32
    )
    offsets = compute_offsets(np.array(list(map(len, titles))))
    np.save(output_directory / "title-tokens.npy", tokens)
    np.save(output_directory / "title-offsets.npy", offsets)
    training_tokens = tokens[: offsets[training_item_count]]
    corpus = Corpus(
        *filter_lists(
            training_tokens, offsets[: training_item_count + 1], training_tokens < len(words)
        ),
        words,
        token_coverage=float(np.mean(training_tokens < len(words))),
    )
    check_coverage(corpus, settings, "titles")
    corpus.save(output_directory)
    return build_metadata(corpus)
