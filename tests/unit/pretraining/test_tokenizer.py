"""The tokenizer in each script, its stored version and the coverage check."""

import subprocess
import sys
import unicodedata
from types import SimpleNamespace

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recproof.core.errors import RecproofError
from recproof.data.items import Mention
from recproof.data.words import find_tokens, split_words
from recproof.pretraining import corpus
from recproof.pretraining.linking import Linker, link_mentions
from recproof.pretraining.settings import Tokens


def create_texts(texts):
    return pa.array(texts, pa.large_string())


def tokenize_review(text):
    encoded = corpus.build_corpus([create_texts([text])], Tokens(min_count=1))
    return [encoded.words[token] for token in encoded.tokens]


def run_corpus_step(texts, directory, min_count):
    context = SimpleNamespace(read_training_texts=lambda: [create_texts(texts)])
    return corpus.fit_step(Tokens(min_count=min_count), context, directory)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("我喜欢电影OK", ["我", "喜欢", "电影", "ok"]),
        ("この映画は面白い", ["この", "映画", "は", "面白い"]),
        ("ภาษาไทย", ["ภาษา", "ไทย"]),
        ("\uff2f\uff2b Brand™ Cafe\u0301 café", ["ok", "brand", "café", "café"]),
        pytest.param("iPhone을 연기가", ["iphone", "을", "연기", "가"], marks=pytest.mark.slow),
    ],
)
def test_reviews_and_titles_are_segmented_by_script(text, expected):
    assert tokenize_review(text) == split_words(text) == expected


@given(st.text("abÉe\u03011_ .,-电影ก", max_size=20))
def test_ascii_fast_path_matches_find_tokens(text):
    assert tokenize_review(text) == [token.word for token in find_tokens(text)]


@pytest.mark.slow
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_korean_names_link_before_a_particle(form):
    title, name = (unicodedata.normalize(form, text) for text in ("서울의 밤", "서울"))
    expected = ["seoul", None, None]
    assert Linker([("seoul", "서울")], {}).link_words(split_words(title)) == expected
    assert link_mentions(title, [Mention("seoul", 0, len(name))]) == expected


def test_english_imports_no_segmentation_library():
    script = (
        "import sys; from recproof.data.words import split_words; split_words('Good café'); "
        "sys.exit(bool({'icu4py', 'kiwipiepy'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize(("version", "expected"), [(1, ["喜欢电影"]), (2, ["喜欢", "电影"])])
def test_stored_corpus_encodes_with_its_tokenizer_version(tmp_path, version, expected):
    run_corpus_step(["喜欢 电影"], tmp_path, min_count=1)
    (tmp_path / "words.txt").write_text("喜欢\n电影\n喜欢电影", encoding="utf-8")
    if version == 1:
        (tmp_path / "tokenizer-version.txt").unlink()
    stored = corpus.Corpus.load(tmp_path)
    texts = pa.chunked_array([create_texts(["喜欢电影"])])
    encoded = corpus.encode_texts(texts, stored.words, stored.tokenizer_version)
    assert [stored.words[token] for token in encoded.tokens] == expected
    assert split_words("喜欢电影", stored.tokenizer_version) == expected


def test_corpus_step_records_vocabulary_size_and_coverage(tmp_path):
    metadata = run_corpus_step(["a, a b!", "a"], tmp_path, min_count=2)
    assert metadata == {"tokenizer_version": 2, "vocabulary_size": 1, "token_coverage": 0.75}


def test_corpus_step_rejects_low_token_coverage(tmp_path):
    texts = ["ok ok", *(f"id{index}" for index in range(98))]
    with pytest.raises(RecproofError, match=r"size 1, min_count=2.* covers 2\.0% of the tokens"):
        run_corpus_step(texts, tmp_path, min_count=2)


def test_capitalized_name_skips_lowercase_word_in_title_with_capitals():
    linker = Linker([("a", "Apple"), ("v", "The Verge")], {})
    assert linker.link_title("Apple sells apple") == ["a", None, None]
    assert linker.link_title("apple verge") == ["a", "v"]


@pytest.mark.parametrize(("listing_count", "expected"), [(1, ["p", "a"]), (9, [None, "a"])])
def test_link_probability_applies_only_to_mention_counts(listing_count, expected):
    names = [("p", "Police"), *[("a", "Austin")] * listing_count]
    titles = [f"police austin {index}" for index in range(100)]
    assert Linker(names, {}, titles).link_title("police austin") == expected


@pytest.mark.slow
def test_nfc_and_nfd_reviews_share_one_vocabulary(tmp_path):
    texts = [unicodedata.normalize(form, "배송 포장 가격 품질") for form in ("NFC", "NFD")]
    run_corpus_step(texts, tmp_path, min_count=2)
    assert sorted(corpus.Corpus.load(tmp_path).words) == ["가격", "배송", "포장", "품질"]


def test_distinct_unspaced_reviews_share_their_words(tmp_path):
    texts = ["我喜欢电影", "电影我喜欢", "喜欢电影我"]
    metadata = run_corpus_step(texts, tmp_path, min_count=3)
    assert (metadata["vocabulary_size"], metadata["token_coverage"]) == (3, 1)
