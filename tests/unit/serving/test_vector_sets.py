import json
import subprocess
import sys
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest
from ratings import WORDS, add_texts, generate_films, generate_ratings, run_cli

import recproof
from recproof.core.errors import RecproofError
from recproof.pretraining.gensim_environment import prepare_environment
from recproof.serving import vector_labels
from recproof.serving.vector_set import LabelledRows, VectorSet

ROWS = add_texts(generate_ratings())
LABELS = ["a b", "a_b", "a%20b", "a\nb", "a\u2028b", "a\u00a0b", " ", "호텔", "007", "word:a"]
GENSIM_PROGRAM = """
import json, sys
from gensim.models import KeyedVectors
vectors = KeyedVectors.load_word2vec_format(sys.argv[1])
print(json.dumps({key: vectors.most_similar(key, topn=99) for key in vectors.index_to_key}))
"""


@pytest.fixture
def vector_set():
    words, items = np.random.default_rng(0).normal(size=(2, len(LABELS), 4))
    titles = {"007": "Grand Hotel", "a b": "Inn", "a_b": "Inn"}
    blocks = [LabelledRows("word", LABELS, words), LabelledRows("item", LABELS, items, titles)]
    return VectorSet.from_rows("example", blocks)


@pytest.fixture(scope="module")
def saved_ccann(tmp_path_factory):
    settings = {"epochs": 1, "size": 8, "entity_epochs": 100}
    rows = ROWS.assign(company=np.where(ROWS.rating > 3, "Family", "Alone"))
    directory = tmp_path_factory.mktemp("ccann") / "model"
    recproof.fit(rows, "ccann", settings=settings, context="company").save(directory)
    return directory


def test_gensim_loads_export_with_same_labels_and_neighbours(vector_set, tmp_path):
    vector_set.export(path := tmp_path / "vectors.txt")
    command = [prepare_environment(), "-I", "-c", GENSIM_PROGRAM, path]
    results = json.loads(subprocess.check_output(command))
    assert list(map(unquote, results)) == [f"{k}:{x}" for k in ("word", "item") for x in LABELS]
    for key, similarities in results.items():
        expected = {unquote(k[5:]): cosine for k, cosine in similarities if k.startswith("item:")}
        actual = vector_set.find_neighbours(*unquote(key).split(":", 1), 99, among="item")
        assert [row.label for row in actual] == list(expected)
        assert [row.cosine for row in actual] == pytest.approx([*expected.values()], abs=1e-5)


def test_parquet_export_keeps_labels_and_values(vector_set, tmp_path):
    vector_set.export(tmp_path / "items.parquet", "item")
    table = pd.read_parquet(tmp_path / "items.parquet")
    assert table.label.tolist() == LABELS
    np.testing.assert_array_equal(np.stack(table.vector), vector_set.vectors[len(LABELS) :])


def test_export_replaces_only_its_own_file(vector_set, tmp_path):
    vector_set.export(path := tmp_path / "vectors.txt")
    vector_set.export(path, "word")
    path.write_text("edited")
    with pytest.raises(RecproofError, match="would be overwritten"):
        vector_set.export(path)
    assert path.read_text() == "edited"


def test_title_selects_item(vector_set):
    expected = vector_set.find_neighbours("item", "007")
    assert vector_set.find_neighbours("item", "grand hotel") == expected


@pytest.mark.parametrize(
    ("kind", "label", "message"),
    [
        ("item", "Grnd Hotel", "Did you mean 'Grand Hotel'"),
        ("item", "inn", "2 ids have the title"),
        ("user", "u1", "has no user vectors"),
    ],
)
def test_invalid_query_names_cause(vector_set, kind, label, message):
    with pytest.raises(RecproofError, match=message):
        vector_set.find_neighbours(kind, label)


def test_factor_model_has_planted_neighbours():
    settings = {"user_penalty": 1, "item_penalty": 1}
    vectors = recproof.fit(ROWS, "pmf", settings=settings, items=generate_films()).load_vectors()
    neighbours = vectors.find_neighbours("item", "i7", 5)
    assert all("Wild" in row.title and int(row.label[1:]) % 2 for row in neighbours)
    assert all(int(row.label[1:]) % 2 for row in vectors.find_neighbours("user", "u7", 5))


@pytest.mark.slow
def test_entity2vec_context_is_nearest_to_planted_word_without_torch(saved_ccann):
    program = (
        "import sys, recproof; vectors = recproof.load_vectors(sys.argv[1])\n"
        "[row] = vectors.find_neighbours('context', 'company=Family', 1, among='word')\n"
        "print(row.label, 'torch' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", program, saved_ccann], text=True)
    assert output.split() in [[word, "False"] for word in WORDS[True]]
    outputs = [run_cli("vectors", saved_ccann, "--word", word) for word in ("film", "FILM!")]
    assert outputs[0] == outputs[1]


@pytest.mark.slow
def test_entity2vec_without_stored_words_names_remedy(saved_ccann, monkeypatch):
    monkeypatch.setattr(vector_labels, "WORD_VECTORS", "absent.npy")
    vectors = recproof.load_vectors(saved_ccann)
    assert len(vectors["ccann/entity2vec"].find_neighbours("item", "i7")) == 10
    with pytest.raises(RecproofError, match="without word vectors"):
        vectors.find_neighbours("item", "i7", among="word")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "expected_kinds"),
    {
        **dict.fromkeys(["ials", "bpr", "lightgcn", "hft", "fm"], "user item"),
        **dict.fromkeys(["gru4rec", "cities", "sdiv", "pmn", "dmf"], "item"),
        "deepconn": "user item word",
        "dkn": "item word entity",
    }.items(),
)
def test_model_has_labelled_vectors(model, expected_kinds):
    films = generate_films()
    triples = pd.DataFrame({"head": films.movieId, "relation": "is", "tail": films.genres})
    options = {"items": films, "triples": triples, "context": "company"}
    vectors = recproof.fit(ROWS, model, settings={"epochs": 1}, **options).load_vectors()
    assert {kind for vector_set in vectors for kind in vector_set.kinds} == set(
        expected_kinds.split()
    )
    neighbours = vectors.find_neighbours("item", "i7", 99)
    assert {row.label for row in neighbours} == set(films.movieId) - {"i7"}
