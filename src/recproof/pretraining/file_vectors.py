"""Read the vectors of a corpus's vocabulary from a file of pretrained word vectors."""

import shutil
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from recproof.core.artifacts import Metadata
from recproof.core.errors import RecproofError
from recproof.data.words import normalize_word
from recproof.pretraining.context import Context
from recproof.pretraining.corpus import Corpus
from recproof.pretraining.gensim_runner import run_script
from recproof.pretraining.imported_vectors import ImportedVectors, save_imported_vectors
from recproof.pretraining.settings import FileVectors
from recproof.pretraining.vector_files import (
    detect_compression,
    is_fasttext_model,
    open_vector_file,
    parse_vectors,
)


def fit_step(settings: FileVectors, context: Context, output_directory: Path) -> Metadata:
    corpus, path = Corpus.load(context.inputs["corpus"]), context.inputs["file"]
    if is_fasttext_model(path):
        imported = read_fasttext_model(path, corpus.words, output_directory)
    else:
        vectors_by_word = read_vectors(path, set(corpus.words))
        imported = ImportedVectors(vectors_by_word, vectors_by_word)
    return save_imported_vectors(
        imported, settings.file, corpus, settings, context.seed, output_directory
    )


def read_vectors(path: Path, words: Collection[str]) -> dict[str, NDArray[np.float32]]:
    """Map each of `words` to its first exact entry, or else the first that normalizes to it."""
    exact_matches: dict[str, NDArray[np.float32]] = {}
    normalized_matches: dict[str, NDArray[np.float32]] = {}
    entries = parse_vectors(path, lambda word: word in words or normalize_word(word) in words)
    for word, vector in entries:
        if word in words:
            exact_matches.setdefault(word, vector)
        else:
            normalized_matches.setdefault(normalize_word(word), vector)
    return normalized_matches | exact_matches


def read_fasttext_model(path: Path, words: list[str], output_directory: Path) -> ImportedVectors:
    """Read fastText's binary format. An out-of-vocabulary word gets the mean of its n-grams."""
    with TemporaryDirectory(dir=output_directory) as directory:
        # gensim selects a codec by suffix, so it gets an uncompressed file under a fixed name.
        model_path = Path(directory, "model.bin")
        if detect_compression(path):
            with open_vector_file(path) as file, model_path.open("wb") as model_file:
                shutil.copyfileobj(file, model_file)
        else:
            model_path.symlink_to(path.resolve())
        inputs = {"words": np.frombuffer("\n".join(words).encode(), np.uint8)}
        try:
            outputs = run_script(inputs, {"fasttext_path": str(model_path)}, output_directory)
        except RecproofError as error:
            raise RecproofError(f"{path}: cannot read the fastText model: {error}") from None
    vectors = zip(words, outputs["word_vectors"], strict=True)
    return ImportedVectors(
        {word: vector for word, vector in vectors if vector.any()},
        {words[index] for index in np.flatnonzero(outputs["is_whole"])},
    )
