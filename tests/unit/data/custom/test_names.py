import unicodedata

import pandas as pd
import pytest

import recproof
from recproof.core.errors import RecproofError
from recproof.core.settings import check_is_name
from recproof.data.custom.names import find_identifier, make_identifiers
from recproof.data.synthetic.korean_reviews import write_korean_reviews

COLUMNS = {"user": "사용자", "item": "영화", "rating": "평점"}


def decompose_text(text):
    return unicodedata.normalize("NFD", text)


def test_identifiers_keep_every_script_and_are_valid_names():
    names = [decompose_text("동행"), "동행", "Trip Type", "Größe", "दिन", "दान", "../", "旅" * 99]
    identifiers = make_identifiers(names)
    expected = ["동행", "동행-2", "trip-type", "größe", "दिन", "दान", "column-7", "旅" * 60]
    assert identifiers == expected
    assert [check_is_name(name, "test") for name in identifiers] == expected


@pytest.mark.parametrize("name", ["../동행", "동 행", "Ж", "동행\n", "", 1])
def test_invalid_names_are_rejected(name):
    with pytest.raises(RecproofError, match="must be lower-case"):
        check_is_name(name, "test")


def test_accents_are_ignored_only_without_an_exact_match():
    assert find_identifier("Género", ["genero", "género"]) == "género"
    assert find_identifier("genero", ["género"]) == "género"
    assert find_identifier("दिन", ["दान"]) is None


def test_korean_names_reach_predictions_filters_and_errors(tmp_path):
    write_korean_reviews(tmp_path, film_count=60)
    rows, films = (pd.read_csv(tmp_path / name) for name in ("리뷰.csv", "영화.csv"))
    rows["계절"] = ["여름", "겨울"] * 90
    model = recproof.fit(
        rows.rename(columns=decompose_text),
        "ain",
        settings={"epochs": 2},
        items=films.assign(장르=films["장르"].map(decompose_text)),
        title="제목",
        context="동행,계절",
        **COLUMNS,
    )
    context = {decompose_text("동행"): decompose_text("연인"), "계절": "겨울"}
    best = model.recommend(["사용자0"], k=5, context=context, where={"장르": "액션"})
    assert len(best) == 5
    assert set(best["item"]) <= set(films["영화"][films["장르"] == "액션"])
    pairs = pd.DataFrame(
        {"사용자": "사용자0", "영화": best["item"], "동행": "연인", "계절": "겨울"}
    )
    predictions = model.predict(pairs).tolist()
    assert model.predict(pairs.assign(동행=decompose_text("연인"))).tolist() == predictions
    assert model.predict(pairs.assign(동행="혼자")).tolist() != predictions
    with pytest.raises(RecproofError, match="동행"):
        model.recommend(["사용자0"], context={"날씨": "비"})

    # Earlier releases stored these contexts under positional identifiers.
    contexts = model.user_histories.contexts
    model.user_histories.contexts = {"column-1": contexts["동행"], "column-2": contexts["계절"]}
    assert list(contexts) == ["동행", "계절"]
    assert model.predict(pairs).tolist() == predictions


@pytest.mark.slow
def test_deepconn_finds_the_effect_in_korean_stems(tmp_path):
    write_korean_reviews(tmp_path)
    rows = pd.read_csv(tmp_path / "리뷰.csv")
    test_rows = rows.iloc[::3]
    training_rows = rows.drop(test_rows.index)
    settings = {"word_vectors": "random", "word_size": 24, "kernels": 16, "factors": 8}
    settings |= {"document_length": 32, "learning_rate": 0.01, "epochs": 15, "batch_size": 50}

    def compute_mse(texts):
        model = recproof.fit(
            training_rows.assign(리뷰=texts), "deepconn", settings=settings, text="리뷰", **COLUMNS
        )
        return ((model.predict(test_rows) - test_rows["평점"]) ** 2).mean()

    # One ASCII word for each whitespace token, which hides the stems from the tokenizer.
    letters = str.maketrans("0123456789", "ghijklmnop")
    unsegmented_texts = training_rows["리뷰"].map(
        lambda text: " ".join(word.encode().hex().translate(letters) for word in text.split())
    )
    stem_mse, whitespace_mse = compute_mse(training_rows["리뷰"]), compute_mse(unsegmented_texts)
    assert stem_mse < 0.8 * min(whitespace_mse, test_rows["평점"].var())
