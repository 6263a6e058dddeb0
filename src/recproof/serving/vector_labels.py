"""Attaches external labels to the matrices of models and of pretraining steps."""

from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from recproof.core.artifacts import read_inputs
from recproof.core.checksums import verify_artifact
from recproof.core.errors import RecproofError
from recproof.data.graphs import NAMES, get_graph_path
from recproof.data.schema import CONTEXT
from recproof.data.splitting.storage import get_field_sizes, read_catalogue, read_ids
from recproof.models.base import FieldVectors
from recproof.pretraining.corpus import Corpus
from recproof.pretraining.settings import Entity2Vec
from recproof.pretraining.vectors import WORD_VECTORS, load_vectors
from recproof.serving.vector_set import LabelledRows, VectorSet

FIELD_KINDS = ("user", "item", "context")


def list_pretrained_kinds(directory: Path) -> tuple[str, ...]:
    """Return the kinds of vector that the artifact `directory` can have, from its record."""
    if not (directory / "vectors.npy").exists():
        return ()
    if directory.parent.name == Entity2Vec.step:
        return (*FIELD_KINDS, "word")
    roles = read_inputs(directory).keys()
    return ("entity",) if roles & {"subgraph", "links"} else ("word",) * ("corpus" in roles)


def label_fields(name: str, vectors: FieldVectors, split: Path) -> list[LabelledRows]:
    """`vectors` has a matrix for some fields of `split`, with a row for each code."""
    blocks, fields = [], get_field_sizes(split)
    for field, matrix in vectors.items():
        if field not in fields:
            raise RecproofError(f"{name}: compute_vectors gave {field!r}, not one of {[*fields]}")
        labels, titles = read_ids(split, field), {}
        if field == "item":
            catalogue = read_catalogue(split)
            labels = catalogue["item"].to_pylist()
            titles = dict(zip(labels, catalogue["title"].to_pylist(), strict=True))
        elif field.startswith(CONTEXT):
            labels = [value and f"{field.removeprefix(CONTEXT)}={value}" for value in labels]
        matrix = np.asarray(matrix)
        width = np.shape(next(iter(vectors.values())))[-1]
        if matrix.shape[1:] != (width,) or len(matrix) > len(labels):
            raise RecproofError(
                f"{name}: compute_vectors gave the shape {matrix.shape} for {field!r}, "
                f"not (at most {len(labels)}, {width})"
            )
        kind = "context" if field.startswith(CONTEXT) else field
        blocks.append(LabelledRows(kind, labels, matrix, {k: v for k, v in titles.items() if k}))
    return blocks


def read_pretrained_set(name: str, directory: Path) -> VectorSet:
    inputs, kinds = read_inputs(directory), list_pretrained_kinds(directory)
    label_roles = inputs.keys() & {"split", "corpus", "subgraph", "links"}
    for artifact in (directory, *(inputs[role] for role in label_roles)):
        verify_artifact(artifact)
    vectors = load_vectors(directory)
    if kinds == ("entity",):
        return VectorSet.from_rows(name, [_label_entities(vectors, inputs)])
    words: list[str | None] = [*Corpus.load(inputs["corpus"]).words]
    if kinds == ("word",):
        return VectorSet.from_rows(name, [LabelledRows("word", words, vectors[: len(words)])])
    sizes = get_field_sizes(inputs["split"])
    matrices = np.split(vectors, np.cumsum([*sizes.values()])[:-1])
    blocks = label_fields(name, dict(zip(sizes, matrices, strict=True)), inputs["split"])
    if not (directory / WORD_VECTORS).exists():
        message = (
            f"{name} was stored by an earlier release, without word vectors. "
            "Train it again with `recproof run` or `recproof.fit`."
        )
        return VectorSet.from_rows(name, blocks, {"word": message})
    word_rows = LabelledRows("word", words, np.load(directory / WORD_VECTORS))
    return VectorSet.from_rows(name, [*blocks, word_rows])


def _label_entities(vectors: np.ndarray, inputs: dict[str, Path]) -> LabelledRows:
    directory = inputs.get("subgraph") or inputs["links"]
    if not (directory / "entities.parquet").exists():
        # An earlier release stored only the ids of the mentioned entities, which come first.
        directory = read_inputs(directory)["links"]
    entities = pq.ParquetFile(directory / "entities.parquet").read()["entity"].to_pylist()
    names: dict[str, str] = {}
    if (path := get_graph_path(inputs["split"], NAMES)).exists():
        for entity, name in zip(*pq.ParquetFile(path).read().to_pydict().values(), strict=True):
            names.setdefault(entity, name)
    return LabelledRows("entity", entities, vectors[: len(entities)], names)
