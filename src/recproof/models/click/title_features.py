"""An item's title as fields, for the models that read it as a bag."""

from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer

from recproof.data.words import split_words
from recproof.models.click_settings import FeatureSettings
from recproof.models.layers.item_features import Features
from recproof.pretraining.linking import Links
from recproof.pretraining.titles import Titles
from recproof.pretraining.vectors import LENGTH, load_vectors
from recproof.tasks.click import Clicks


def build_features(
    settings: FeatureSettings, training: Clicks, inputs: dict[str, Path]
) -> Features:
    if settings.reads == "attributes":
        return Features.from_catalogue(training.catalogue, training.known)
    titles = Titles.load(inputs["titles"])
    if settings.reads == "trigrams":
        blocks = [_count_trigrams(training.catalogue, training.known, titles.tokenizer_version)]
    else:
        counts = titles.count_words(len(titles.words) + 1)[:, :-1]
        blocks = [TfidfTransformer().fit(counts[: training.known]).transform(counts)]
    if settings.entities:
        blocks.append(_average_entity_vectors(titles, inputs))
    return Features.from_blocks(blocks)


def _count_trigrams(catalogue: pa.Table, known: int, tokenizer_version: int) -> csr_array:
    """DSSM's word hashing: each word as its runs of three letters, its two ends included."""
    titles = [
        " ".join(split_words(title or "", tokenizer_version))
        for title in catalogue["title"].to_pylist()
    ]
    hashing = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), use_idf=False)
    return csr_array(hashing.fit(titles[:known]).transform(titles))


def _average_entity_vectors(titles: Titles, inputs: dict[str, Path]) -> csr_array:
    """Each title's mean entity vector, scaled to about the norm of a TF-IDF vector."""
    vectors = load_vectors(inputs["entities"])
    rows, entities = Links.load(inputs["links"]).get_title_entities(titles.offsets)
    weights = csr_array(
        (1 / np.bincount(rows)[rows], (rows, entities)), (len(titles), len(vectors))
    )
    return csr_array(weights @ vectors / LENGTH)
