import json
import shutil
import unicodedata

import numpy as np
import pyarrow as pa
import pytest
import safetensors.numpy
from huggingface_hub import constants
from scipy.spatial.distance import pdist

from recproof.core.artifacts import read_record
from recproof.core.errors import RecproofError
from recproof.data.sample_splits import create_films_split, generate_review_table, make_split
from recproof.models.registry import get_settings_class
from recproof.pretraining import hub_vectors
from recproof.pretraining.corpus import Corpus, build_corpus
from recproof.pretraining.file_vectors import read_vectors
from recproof.pretraining.knowledge_settings import TitleTokens
from recproof.pretraining.settings import (
    FileVectors,
    HubVectors,
    RandomVectors,
    TfidfVectors,
    Tokens,
    Word2Vec,
)
from recproof.pretraining.vectors import load_vectors
from recproof.testing.runs import predict_test_rows, run_pretraining, train_model

COMMIT = "a" * 40


@pytest.fixture(scope="module")
def split(tmp_path_factory):
    return make_split(tmp_path_factory.mktemp("split"), generate_review_table(40, 20, 400))


@pytest.fixture(scope="module")
def corpus(split):
    return Corpus.load(run_pretraining(Tokens(), split))


@pytest.fixture(autouse=True)
def hub_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def generate_vectors(row_count, dimension=6):
    """Norms grow with the row index, so frequent words have small ones, as in MiniLM."""
    vectors = np.random.default_rng(0).normal(size=(row_count, dimension))
    return (vectors * np.arange(1, row_count + 1)[:, None]).astype(np.float32)


def write_vector_file(path, words):
    vectors = generate_vectors(len(words))
    rows = zip(words, vectors, strict=True)
    path.write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in rows), "utf-8")
    return path


def write_model(directory, tokens):
    directory.mkdir(parents=True)
    vocabulary = {token: index for index, token in enumerate([*tokens, "[UNK]"])}
    model = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": model | {"max_input_chars_per_word": 100, "vocab": vocabulary},
    }
    (directory / "tokenizer.json").write_text(json.dumps(tokenizer))
    tensors = {"embeddings.word_embeddings.weight": generate_vectors(len(vocabulary))}
    safetensors.numpy.save_file(tensors, directory / "model.safetensors")
    return str(directory)


def test_mean_token_norms_agree_across_kinds(split, corpus, tmp_path):
    steps = [
        Word2Vec(size=6),
        TfidfVectors(size=6),
        RandomVectors(size=6),
        FileVectors(size=6, file=write_vector_file(tmp_path / "v.txt", corpus.words[::2])),
        HubVectors(size=4, model=write_model(tmp_path / "model", corpus.words)),
    ]
    for step in steps:
        token_vectors = load_vectors(run_pretraining(step, split))[corpus.tokens]
        assert np.linalg.norm(token_vectors, axis=1).mean() == pytest.approx(0.7, rel=0.01)
        assert np.abs(token_vectors.mean(axis=0)).max() < 1e-3


def test_file_vectors_are_aligned_and_coverage_is_recorded(split, corpus, tmp_path):
    file = write_vector_file(tmp_path / "v.txt", corpus.words[9::-1])
    directory = run_pretraining(FileVectors(size=300, file=file), split)
    vectors = load_vectors(directory)
    assert vectors.shape == (len(corpus.words), 6)
    ratios = pdist(vectors[9::-1]) / pdist(generate_vectors(10))
    np.testing.assert_allclose(ratios, ratios[0], rtol=1e-4)
    coverage = read_record(directory)["coverage"]
    assert coverage["token_share"] == pytest.approx(np.mean(corpus.tokens < 10))
    assert coverage["word_share"] == pytest.approx(10 / len(corpus.words))


def test_reduction_keeps_the_distances_of_low_rank_vectors(split, corpus, tmp_path):
    # Four points span three dimensions.
    file = write_vector_file(tmp_path / "v.txt", corpus.words[:4])
    vectors = load_vectors(run_pretraining(FileVectors(size=3, file=file), split))
    ratios = pdist(vectors[:4]) / pdist(generate_vectors(4))
    assert vectors.shape[1] == 3
    np.testing.assert_allclose(ratios, ratios[0], rtol=1e-4)


def test_low_coverage_names_the_missing_words(split, corpus, tmp_path):
    file = write_vector_file(tmp_path / "v.txt", ["연기", corpus.words[-1]])
    with pytest.raises(RecproofError, match=f"below the minimum of 5%.* are {corpus.words[0]},"):
        run_pretraining(FileVectors(size=6, file=file), split)


def test_non_finite_vector_is_refused(split, corpus, tmp_path):
    (tmp_path / "v.txt").write_text("".join(f"{word} 1 nan\n" for word in corpus.words))
    with pytest.raises(RecproofError, match="is not finite"):
        run_pretraining(FileVectors(size=2, file=tmp_path / "v.txt"), split)


def test_word_gets_the_mean_of_its_pieces(split, corpus, tmp_path):
    whole_words = [word for word in corpus.words if word != "drum"]
    model = write_model(tmp_path / "model", ["dr", "##um", *whole_words])
    directory = run_pretraining(HubVectors(size=6, model=model), split)
    indices = [corpus.words.index(word) for word in ["drum", *whole_words[:3]]]
    embeddings = generate_vectors(5)
    expected = [embeddings[:2].mean(axis=0), *embeddings[2:]]
    ratios = pdist(load_vectors(directory)[indices]) / pdist(expected)
    np.testing.assert_allclose(ratios, ratios[0], rtol=1e-3)
    coverage = read_record(directory)["coverage"]
    assert coverage["token_share"] == 1 > coverage["whole_token_share"]
    assert hub_vectors.split_into_pieces(tmp_path / "model/tokenizer.json", ["연기"]) == {}


def test_cached_model_is_pinned_and_read_offline(split, corpus, hub_cache):
    repository = hub_cache / "models--owner--model"
    local_model = write_model(repository / "snapshots" / COMMIT, corpus.words)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(COMMIT)
    step = HubVectors(size=6, model="owner/model").pin_sources()
    assert step.model == f"owner/model@{COMMIT}"
    expected = load_vectors(run_pretraining(HubVectors(size=6, model=local_model), split))
    np.testing.assert_array_equal(load_vectors(run_pretraining(step, split)), expected)
    shutil.rmtree(hub_cache)
    assert step.pin_sources() == step


@pytest.mark.parametrize("model", ["owner/unknown", "/missing/model/directory"])
def test_unavailable_model_is_named(model):
    with pytest.raises(RecproofError, match=f"'{model}' is not a directory or a cached model"):
        HubVectors(size=6, model=model).pin_sources()


def test_pickled_weights_are_refused(tmp_path):
    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(RecproofError, match=r"no \.safetensors file"):
        HubVectors(size=6, model=str(tmp_path)).get_inputs()


@pytest.mark.parametrize("model", ["deepconn", "convmf"])
def test_review_model_needs_no_word_size(split, corpus, tmp_path, model):
    file = write_vector_file(tmp_path / "v.txt", corpus.words)
    settings = get_settings_class(model)(word_file=file, epochs=1, kernels=4, document_length=20)
    assert isinstance(settings.get_inputs()["vectors"], FileVectors)
    assert predict_test_rows(train_model(settings, split)).std() > 0


def test_title_models_read_pretrained_vectors(tmp_path):
    split = create_films_split(tmp_path, "movielens", users=20, items=30, rows=300)
    words = Corpus.load(run_pretraining(TitleTokens(), split)).words
    file = write_vector_file(tmp_path / "v.txt", words)
    values = {"word_size": 8, "entities": False, "train_words": False, "filters": 2, "epochs": 1}
    expected = load_vectors(
        run_pretraining(FileVectors(tokens=TitleTokens(), size=8, file=file), split)
    )
    tokens = Corpus.load(run_pretraining(TitleTokens(), split)).tokens
    assert np.linalg.norm(expected[tokens], axis=1).mean() == pytest.approx(0.3, rel=0.01)
    for model, extra_values in [("kpcnn", {}), ("dkn", {"context": False})]:
        run = train_model(
            get_settings_class(model)(word_file=file, **values, **extra_values), split
        )
        np.testing.assert_array_equal(run.model.network.words[:-1, :6], expected)


@pytest.mark.slow
def test_korean_stems_find_their_vectors(tmp_path):
    texts = pa.array(["연기가 좋았다", "음악은 연기를 살렸다"], pa.large_string())
    words = build_corpus([texts], Tokens(min_count=1)).words
    file = write_vector_file(tmp_path / "ko.vec", ["연기", unicodedata.normalize("NFD", "음악")])
    assert read_vectors(file, set(words)).keys() == {"연기", "음악"}
