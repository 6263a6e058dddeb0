import bz2
import gzip
import json
import lzma
import struct
import subprocess

import pytest

from recproof.core.errors import RecproofError
from recproof.pretraining import vector_files
from recproof.pretraining.file_vectors import read_fasttext_model, read_vectors
from recproof.pretraining.gensim_environment import prepare_environment

WORDS = ["drum", "café", "연기", "10"]
WRITE_GENSIM_FILES = """
import json, sys
import numpy as np
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import load_facebook_vectors, save_facebook_model

words, expected = json.loads(sys.argv[1]), {}
vectors = KeyedVectors(5)
vectors.add_vectors(["unused", *words], np.random.default_rng(0).normal(size=(5, 5)))
for name in ("binary", "text", "glove"):
    binary, no_header = name == "binary", name == "glove"
    vectors.save_word2vec_format(name, binary=binary, write_header=not no_header)
    loaded = KeyedVectors.load_word2vec_format(name, binary=binary, no_header=no_header)
    expected[name] = {word: loaded[word].tolist() for word in words}
save_facebook_model(FastText([words], vector_size=5, min_count=1, bucket=50, workers=1), "fasttext")
loaded = load_facebook_vectors("fasttext")
expected["fasttext"] = {word: loaded[word].tolist() for word in [*words, "drums"]}
print(json.dumps(expected))
"""


@pytest.fixture(scope="module")
def gensim_files(tmp_path_factory):
    directory = tmp_path_factory.mktemp("vectors")
    command = [prepare_environment(), "-I", "-c", WRITE_GENSIM_FILES, json.dumps(WORDS)]
    return directory, json.loads(subprocess.check_output(command, cwd=directory))


def convert_to_lists(vectors_by_word):
    return {word: vector.tolist() for word, vector in vectors_by_word.items()}


@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("name", ["binary", "text", "glove"])
def test_vectors_equal_gensims_under_any_suffix(
    gensim_files, tmp_path, monkeypatch, name, compress
):
    monkeypatch.setattr(vector_files, "_BLOCK_BYTES", 29)
    directory, expected = gensim_files
    path = tmp_path / "vectors.bin.gz"
    path.write_bytes(compress((directory / name).read_bytes()))
    assert convert_to_lists(read_vectors(path, {*WORDS, "absent"})) == expected[name]


def test_compressed_fasttext_model_equals_gensims(gensim_files, tmp_path):
    directory, expected = gensim_files
    path = tmp_path / "vectors.txt"
    path.write_bytes(gzip.compress((directory / "fasttext").read_bytes()))
    assert vector_files.is_fasttext_model(path)
    imported = read_fasttext_model(path, [*WORDS, "drums"], tmp_path)
    assert convert_to_lists(imported.vectors_by_word) == expected["fasttext"]
    assert imported.whole_words == set(WORDS)


def test_oversized_fasttext_model_is_refused_before_loading(tmp_path):
    header = struct.pack("<3i28xi24xi", 793712314, 12, 300, 2_000_000_000, 10)
    (tmp_path / "v.bin").write_bytes(header)
    with pytest.raises(RecproofError, match="exceed the limit"):
        vector_files.is_fasttext_model(tmp_path / "v.bin")


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(b"1 2\ngood 1.00000 2.00000\n", id="text-named-bin"),
        pytest.param("3 2\ngood\xa0 5 6\n\xa0 3 4\ngood 1 2\n".encode(), id="unicode-space"),
        pytest.param("Good 1 2\ngood\xa0 5 6\n".encode(), id="unicode-space-last"),
        pytest.param(b"2 2\ngood\xc3 3 4\ngood 1 2\n", id="invalid-utf8"),
        pytest.param("good 1 2\ngood\xa0 10 3 4\ngood 10 3 4\n".encode(), id="space-and-digit"),
        pytest.param(b"\xef\xbb\xbf1 2\r\n\r\ngood\t1\t2 \r\n", id="bom-crlf-tabs"),
        pytest.param(b"Good 3 4\ngood 1 2\ngood 5 6\n", id="first-exact-match"),
        pytest.param("ＧＯＯＤ 1 2\nGood 3 4\n".encode(), id="first-normalized-match"),
    ],
)
def test_unusual_entries_do_not_affect_other_words(tmp_path, content):
    (tmp_path / "v.bin").write_bytes(content)
    assert convert_to_lists(read_vectors(tmp_path / "v.bin", {"good"})) == {"good": [1, 2]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"x 1 2 3\ndrum 1 2\n", "line 2: expected 3 components, got 2"),
        (b"1 2\nx 1 2 3\n", "line 2: expected 2 components, got 3"),
        (b"x 1 2\ndrum 1,5 2\n", "line 2: could not convert .*1,5"),
        (b"3 2\ndrum 1 2\n", "declares 3 words, but 1 follow"),
        (b"2 3\ndrum " + bytes(12) + b"x " + bytes(5), "truncated"),
        (b"1 3\ndrum " + bytes(24), "data follows"),
        (b"1 5000\n", "dimension 1 to 4,096, got 5,000"),
        pytest.param(b"x" * (1 << 21), "line 1: the line is longer", id="long-line"),
        (b"drum,1,2\n", "line 1: expected the word count"),
        (b"", "line 1: expected the word count"),
        (b"\x80\x04gensim", "pickle"),
    ],
)
def test_invalid_file_is_refused(tmp_path, content, message):
    (tmp_path / "v.txt").write_bytes(content)
    with pytest.raises(RecproofError, match=message):
        read_vectors(tmp_path / "v.txt", {"drum"})
