"""Word vectors from the input embeddings of a Hugging Face model. No model code runs."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from recproof.core.artifacts import Metadata
from recproof.core.errors import RecproofError
from recproof.pretraining.context import Context
from recproof.pretraining.corpus import Corpus
from recproof.pretraining.hub_files import TOKENIZER, MissingFileError, fetch_model_file
from recproof.pretraining.imported_vectors import ImportedVectors, save_imported_vectors
from recproof.pretraining.settings import HubVectors
from recproof.pretraining.vector_files import check_matrix_size

_WEIGHTS = "model.safetensors"
# The names in BERT, GPT-2, T5 and BART, Llama, ModernBERT, GPT-NeoX and static embedding models.
_EMBEDDING_NAME = re.compile(
    r"(.*\.)?(word_embeddings|wte|shared|embed_tokens|tok_embeddings|embed_in)\.weight"
    r"|embeddings|embedding\.weight"
)


def fit_step(settings: HubVectors, context: Context, output_directory: Path) -> Metadata:
    corpus = Corpus.load(context.inputs["corpus"])
    tokenizer_path = context.inputs.get(TOKENIZER) or fetch_model_file(settings.model, TOKENIZER)
    local_weights = [path for path in context.inputs.values() if path.suffix == ".safetensors"]
    embeddings = read_embeddings(local_weights or _fetch_weights(settings.model), settings.model)
    pieces_by_word = split_into_pieces(tokenizer_path, corpus.words)
    if any(max(ids) >= len(embeddings) for ids in pieces_by_word.values()):
        raise RecproofError(
            f"{settings.model}: {TOKENIZER} has token ids beyond the {len(embeddings)} embeddings"
        )
    imported = ImportedVectors(
        {word: embeddings[ids].mean(0, np.float64) for word, ids in pieces_by_word.items()},
        {word for word, ids in pieces_by_word.items() if len(ids) == 1},
    )
    return save_imported_vectors(
        imported, settings.model, corpus, settings, context.seed, output_directory
    )


def _fetch_weights(model: str) -> list[Path]:
    """Of a sharded model, fetch only the shard that has the input embeddings."""
    try:
        return [fetch_model_file(model, _WEIGHTS)]
    except MissingFileError as error:
        try:
            index_path = fetch_model_file(model, f"{_WEIGHTS}.index.json")
        except MissingFileError:
            raise error from None
    shards = json.loads(index_path.read_bytes())["weight_map"]
    names = list(filter(_EMBEDDING_NAME.fullmatch, shards))
    return [fetch_model_file(model, shards[name]) for name in names[:1]]


def read_embeddings(paths: Iterable[Path], model: str) -> NDArray[np.floating]:
    for path in paths:
        try:
            with safe_open(path, "numpy") as file:
                name = min(filter(_EMBEDDING_NAME.fullmatch, file.keys()), key=len, default=None)
                if name is None or len(shape := file.get_slice(name).get_shape()) != 2:
                    continue
                check_matrix_size(model, shape[1], shape[0])
                if file.get_slice(name).get_dtype() != "BF16":
                    return np.asarray(file.get_tensor(name))
            # numpy has no bfloat16.
            with safe_open(path, "pt") as file:
                return np.asarray(file.get_tensor(name).float())
        except SafetensorError as error:
            raise RecproofError(f"{path}: invalid safetensors file ({error})") from None
    raise RecproofError(
        f"{model}: its weights have no input embedding matrix, such as `word_embeddings.weight`"
    )


def split_into_pieces(tokenizer_path: Path, words: list[str]) -> dict[str, list[int]]:
    """Return the token ids of each word that the tokenizer encodes without its unknown token."""
    try:
        definition = json.loads(tokenizer_path.read_bytes()) | {"padding": None, "truncation": None}
        tokenizer = Tokenizer.from_str(json.dumps(definition)).compile()
    except (TypeError, ValueError) as error:
        raise RecproofError(f"{tokenizer_path}: invalid tokenizer ({error})") from None
    unknown_id = definition["model"].get("unk_id")
    if unknown_token := definition["model"].get("unk_token"):
        unknown_id = tokenizer.token_to_id(unknown_token)
    # SentencePiece and byte-level BPE can emit the leading space as a token of its own.
    space_ids = {tokenizer.token_to_id(marker) for marker in "▁Ġ"}
    pieces_by_word = {}
    for word in words:
        # Without the space, byte-level BPE would encode `word` as the suffix of another.
        encoding = tokenizer.encode(f" {word}", add_special_tokens=False)
        ids = [token_id for token_id in encoding.ids if token_id not in space_ids]
        if ids and unknown_id not in ids:
            pieces_by_word[word] = ids
    return pieces_by_word
