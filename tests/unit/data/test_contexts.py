import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recproof.core.errors import RecproofError
from recproof.data.cleaning.rows import clean_rows
from recproof.data.contexts import count_values
from recproof.data.io.tables import build_review_table
from recproof.data.readers import carskit, ccann
from recproof.data.sample_splits import generate_review_table
from recproof.data.settings import Cleaning
from recproof.data.splitting.partitions import assign_rows
from recproof.data.splitting.settings import Splitting

CSV = "UserID,ItemID,Rating,TripType\n007,NA,4.5,Solo\n8,b,2,NA\n"
ROWS = [
    {"user": "007", "item": "NA", "rating": 4.5, "context:trip-type": "solo"},
    {"user": "8", "item": "b", "rating": 2.0, "context:trip-type": None},
]
SUNDAY_IN_JANUARY = 1231027200
SPARSE = generate_review_table(users=150, items=100, rows=600)


def clean_table(raw, **settings):
    return clean_rows(raw, Cleaning(**{"format": "carskit", "min_context_rows": 1} | settings))


def read_trips(path):
    return clean_table(
        carskit.read_dataset(path).interactions, columns=["rating"], contexts=["trip-type"]
    ).table.to_pylist()


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeffMy ratings, 2018\r\n\r\n" + CSV.replace("\n", "\r\n") + ",,,\r\n",
        CSV.replace("\n", "\r"),
        CSV.replace(",", ";").replace(".", ","),
        CSV.replace(",", "\t").upper().replace("\tB", "\tb"),
        '"Trip type", "rating", "user_id", "Item"\n"solo", 4.5, "007", NA\n"", 2, 8, b\n',
        "user,item,rating,triptype:solo,triptype:family,triptype:na\n007,NA,4.5,1,0,0\n8,b,2,0,0,1\n",
    ],
)
def test_carskit_dialects_parse_identically(tmp_path, text):
    (tmp_path / "r.csv").write_bytes(text.encode())
    assert read_trips(tmp_path / "r.csv") == ROWS


def test_zip_with_several_files_requires_member(tmp_path):
    with zipfile.ZipFile(tmp_path / "r.zip", "w") as archive:
        archive.writestr("set/r.csv", CSV)
        archive.writestr("set/other.csv", "")
    assert len(carskit.read_dataset(tmp_path / "r.zip", member="r.csv").interactions) == 2
    with pytest.raises(RecproofError, match="option `member`, set it to one of"):
        carskit.read_dataset(tmp_path / "r.zip")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        (CSV + "9,c,3\n", "line 4: 3 cells, where the header has 4"),
        (CSV + "9,c,3,5,Solo\n", "line 4: 5 cells"),
        (CSV + "9,c,good,Solo\n", "line 4: the rating 'good' is not a number"),
        (CSV + '9,c,3,"Solo\n', "line 4: unexpected end of data"),
        (CSV.replace("TripType", "user"), "line 1: the columns userid and user mean the same"),
        (CSV.replace("TripType", "TripTypes"), "Did you mean 'triptypes'"),
        ("user,item,rating,dimension,condition\n", "loose form"),
    ],
)
def test_carskit_error_reports_location(tmp_path, text, message):
    (tmp_path / "r.csv").write_text(text)
    with pytest.raises(RecproofError, match=message):
        read_trips(tmp_path / "r.csv")


@given(st.text("a :", max_size=8).map(str.strip))
def test_ccann_text_may_contain_separator(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "reviews.txt"
    path.write_text(f"u::i::4::{text}::solo::May::\n")
    assert list(ccann.read_dataset(path).interactions.to_pylist()[0].values()) == [
        "u",
        "i",
        4,
        None,
        text,
        "solo",
        "May",
        "",
    ]


def test_ccann_error_reports_line_number(tmp_path):
    (tmp_path / "r.txt").write_text(
        "user::item::rating::text::companion::month::city\nu::i::4::x::solo\n"
    )
    with pytest.raises(RecproofError, match="line 2: expected 7 fields"):
        ccann.read_dataset(tmp_path / "r.txt")


def test_contexts_map_rare_values_to_unk_and_derive_from_time():
    cities = ["Bogotá", " BOGOTA\u0301", "Rome", "", "Unknown", None]
    rows = [
        ("u", f"i{index}", 4.0, SUNDAY_IN_JANUARY if index else None, "", city)
        for index, city in enumerate(cities)
    ]
    table = clean_table(
        build_review_table(rows, ["City"]),
        contexts=["city", "month", "weekday"],
        min_context_rows=2,
    ).table
    assert count_values(table) == {
        "city": {"UNK": 4, "bogotá": 2},
        "month": {"january": 5, "UNK": 1},
        "weekday": {"sunday": 5, "UNK": 1},
    }


def test_deduplication_is_per_context_and_unbiased():
    rows = [
        (f"u{index}", "i", rating, None, "", trip)
        for index in range(200)
        for rating, trip in [(1, "a"), (5, "a"), (3, "b")]
    ]
    table = clean_table(build_review_table(rows, ["trip"]), contexts=["trip"]).table
    assert len(table) == 400
    assert table["rating"].to_numpy().mean() == pytest.approx(3, abs=0.2)


def test_language_filter_drops_foreign_texts_and_retains_short_texts():
    english = [
        "",
        "Great!",
        "Nice hotel",
        "5/5",
        "Ok",
        "The Hotel de la Paix is near the Gare du Nord, and we loved it.",
    ]
    foreign = [
        "Das Zimmer war klein, aber sauber, und das Personal sehr freundlich.",
        "La chambre était petite mais très propre.",
        "部屋はとてもきれいでした。",
    ]
    raw = build_review_table(
        [("u", f"i{index}", 4.0, None, text) for index, text in enumerate(english + foreign)]
    )
    result = clean_table(raw, language="en")
    assert result.table["text"].to_pylist() == english
    assert result.dropped == {"text not in the language 'en'": 3}
    assert result.checksum == clean_table(raw).checksum


@given(st.integers(0, 1000))
def test_covering_split_trains_on_every_user_and_item(seed):
    partitions = assign_rows(SPARSE, Splitting(cover=True), seed)
    assert len(partitions["test"]) == round(len(SPARSE) / 10)
    for name in ("user", "item"):
        assert set(SPARSE[name].take(partitions["train"]).to_pylist()) == set(
            SPARSE[name].to_pylist()
        )
