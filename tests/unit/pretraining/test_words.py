import re

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recproof.data.sample_splits import generate_review_table, make_split
from recproof.pretraining import corpus
from recproof.pretraining.settings import TfidfVectors, Tokens, Word2Vec
from recproof.pretraining.vectors import load_vectors
from recproof.testing.runs import run_pretraining


def create_text_column(texts):
    return pa.chunked_array([texts], pa.large_string())


@pytest.fixture(scope="module")
def split(tmp_path_factory):
    return make_split(tmp_path_factory.mktemp("split"), generate_review_table())


@given(st.lists(st.text("abÉé1 '’.,-\n", max_size=25), min_size=1, max_size=7))
def test_tokens_match_reference_regex(texts):
    expected = [re.findall(r"\w+(?:'\w+)*", text.lower().replace("’", "'")) for text in texts]
    batches = [
        create_text_column(texts[first : first + 3]).chunk(0) for first in range(0, len(texts), 3)
    ]
    encoded = corpus.build_corpus(batches, Tokens(min_count=1))
    words = encoded.words
    assert (
        corpus.encode_texts(create_text_column(texts), words).tokens.tolist()
        == encoded.tokens.tolist()
    )
    token_lists = np.split(encoded.tokens, encoded.offsets[1:-1])
    assert [[words[token] for token in tokens] for tokens in token_lists] == expected


def test_the_vocabulary_keeps_the_most_frequent_words():
    texts = create_text_column(["b a c c", "c b a d"])
    assert corpus.build_corpus(texts.chunks, Tokens(min_count=2)).words == ["c", "a", "b"]
    assert corpus.build_corpus(texts.chunks, Tokens(min_count=1, max_words=2)).words == ["c", "a"]


@pytest.mark.parametrize("step", [Word2Vec(size=16, epochs=20), TfidfVectors(size=8)])
def test_words_of_one_planted_topic_are_neighbours(split, step):
    words = corpus.Corpus.load(run_pretraining(step.tokens, split)).words
    vector = dict(zip(words, load_vectors(run_pretraining(step, split)), strict=True))
    distance = {word: np.linalg.norm(vector["drum"] - vector[word]) for word in ("snare", "piano")}
    assert distance["snare"] < distance["piano"]
