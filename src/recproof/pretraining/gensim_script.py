# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = [
#     "gensim==4.4.0",
#     "numpy==2.4.6",
#     "scipy==1.17.1",
#     "smart-open==10.1.0",
#     "wrapt==2.5.2",
# ]
# ///
"""Train gensim's Word2Vec or Doc2Vec, or read a fastText model.

Usage: gensim_script.py INPUT.npz OUTPUT.npz OPTIONS_JSON

gensim has no wheel for Python 3.14, so this script has its own environment and cannot import
recproof. The pins are the latest releases with wheels for all of 3.11 to 3.13, so the result
does not depend on which of them uv selects.
"""

import json
import os
import sys
import threading
import time
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from gensim.models import Doc2Vec, Word2Vec
from gensim.models.doc2vec import TaggedDocument
from gensim.models.fasttext import load_facebook_vectors
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]


class Sentences:
    """A re-iterable corpus of string tokens. gensim would treat integer tokens as row indices."""

    def __init__(self, tokens: NDArray[Any], offsets: NDArray[Any]) -> None:
        self.tokens, self.offsets = tokens, offsets
        self.words = [str(token) for token in range(tokens.max() + 1)]

    def __iter__(self) -> Iterator[list[str]]:
        words = np.array(self.words, dtype=object)
        for start, end in pairwise(self.offsets):
            yield words[self.tokens[start:end]].tolist()


class Documents:
    def __init__(self, sentences: Sentences, tags: NDArray[Any]) -> None:
        self.sentences, self.tags = sentences, tags

    def __iter__(self) -> Iterator[TaggedDocument]:
        for words, tags in zip(self.sentences, self.tags, strict=True):
            yield TaggedDocument(words, tags.tolist())


def train_word2vec(sentences: Sentences, options: dict[str, Any]) -> Arrays:
    model = Word2Vec(**options)
    counts = np.bincount(sentences.tokens).tolist()
    model.build_vocab_from_freq(dict(zip(sentences.words, counts, strict=True)))
    model.train(sentences, total_words=len(sentences.tokens), epochs=model.epochs)
    return {"word_vectors": model.wv[sentences.words]}


def train_doc2vec(sentences: Sentences, tags: NDArray[Any], options: dict[str, Any]) -> Arrays:
    model, documents = Doc2Vec(**options), Documents(sentences, tags)
    start_time = time.perf_counter()
    model.build_vocab(documents)
    model.train(documents, total_examples=len(tags), epochs=model.epochs)
    return {
        "training_seconds": np.array(time.perf_counter() - start_time),
        "tag_vectors": model.dv.vectors,
        "output_vectors": model.syn1neg[[model.wv.key_to_index[w] for w in sentences.words]],
    }


def read_fasttext_vectors(path: str, words: list[str]) -> Arrays:
    vectors = load_facebook_vectors(path)

    def get_vector(word: str) -> Any:
        # A model without n-gram buckets has no vector for an out-of-vocabulary word.
        if word not in vectors:
            return np.zeros(vectors.vector_size, np.float32)
        return vectors[word]

    return {
        "word_vectors": np.array(list(map(get_vector, words))),
        "is_whole": np.array([word in vectors.key_to_index for word in words]),
    }


def exit_on_stdin_eof() -> None:
    """The parent holds the pipe's write end, which closes even if it receives SIGKILL."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main(input_path: str, output_path: str, options_json: str) -> None:
    threading.Thread(target=exit_on_stdin_eof, daemon=True).start()
    inputs = np.load(input_path)
    # More than one worker makes the order of updates nondeterministic.
    options = json.loads(options_json) | {"workers": 1, "min_count": 1}
    if "fasttext_path" in options:
        words = inputs["words"].tobytes().decode().split("\n")
        outputs = read_fasttext_vectors(options["fasttext_path"], words)
    elif "tags" in inputs:
        outputs = train_doc2vec(
            Sentences(inputs["tokens"], inputs["offsets"]), inputs["tags"], options
        )
    else:
        outputs = train_word2vec(Sentences(inputs["tokens"], inputs["offsets"]), options)
    np.savez(output_path, allow_pickle=False, **outputs)


if __name__ == "__main__":
    main(*sys.argv[1:])
