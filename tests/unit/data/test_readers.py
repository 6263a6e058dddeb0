import gzip
import io
import json
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recproof.core.errors import RecproofError
from recproof.data.io import lines
from recproof.data.readers import amazon, amazon2023, beer, lara, yelp
from recproof.data.schema import SCHEMA

EXPECTED = {"user": "007", "item": "B1", "rating": 4.0, "time": 1231027200, "text": "Loud & clear"}
AMAZON = {
    "reviewerID": "007",
    "asin": "B1",
    "overall": 4,
    "unixReviewTime": 1231027200,
    "reviewText": "Loud &amp; clear",
}
YELP = {
    "user_id": "007",
    "business_id": "B1",
    "stars": 4.0,
    "date": "2009-01-04",
    "text": "Loud & clear",
}
LINE = json.dumps(AMAZON)
HOTEL = (
    "<Author>007\r\n<Content>Loud &amp; clear \r\n<Date>Jan 4, 2009\r\n<Rating>4\t-1\t5\t\r\n\r\n"
)


def read_rows(reader, tmp_path, content, name="reviews.json"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    tables = reader.read_dataset(tmp_path / name)
    return tables.interactions.select(SCHEMA.names).to_pylist()


def create_archive(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("reader", "line"),
    [
        (amazon, LINE),
        (
            amazon2023,
            json.dumps(
                {
                    "user_id": "007",
                    "asin": "variant",
                    "parent_asin": "B1",
                    "rating": 4.0,
                    "timestamp": 1231027200999,
                    "text": "Loud<br />& clear",
                }
            ),
        ),
        (yelp, json.dumps(YELP)),
        (yelp, json.dumps(YELP | {"date": "2009-01-04 00:00:00"})),
        (
            beer,
            repr(
                {
                    "review/profileName": "007",
                    "beer/beerId": "B1",
                    "review/overall": "16/20",
                    "review/time": "1231027200",
                    "review/text": "Loud &#38; clear",
                }
            ),
        ),
    ],
)
def test_formats_parse_to_same_row(tmp_path, reader, line):
    assert read_rows(reader, tmp_path, line) == [EXPECTED]


@pytest.mark.parametrize(
    "content",
    [
        f"\ufeff{LINE}\r\n\r\n",
        f"\n  \n{LINE}",
        json.dumps(AMAZON | {"unixReviewTime": 1231027200000}),
        json.dumps({key.upper(): value for key, value in AMAZON.items()}),
        json.dumps({key: str(value) for key, value in AMAZON.items()}),
    ],
)
def test_amazon_dialects_parse_identically(tmp_path, content):
    assert read_rows(amazon, tmp_path, content) == [EXPECTED]


def test_amazon_text_is_optional(tmp_path):
    record = {key: value for key, value in AMAZON.items() if key != "reviewText"}
    assert read_rows(amazon, tmp_path, json.dumps(record)) == [EXPECTED | {"text": ""}]


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="&<")).map(str.strip))
def test_text_and_id_round_trip(tmp_path_factory, text):
    line = json.dumps(AMAZON | {"reviewText": text, "reviewerID": text}, ensure_ascii=False)
    (row,) = read_rows(amazon, tmp_path_factory.getbasetemp(), line)
    assert (row["text"], row["user"]) == (text, text or None)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (LINE[:-9], "not valid JSON"),
        ("[1]", "expected one JSON object"),
        (json.dumps(YELP), "no 'reviewerID' among its keys"),
        (json.dumps(AMAZON | {"overall": "good"}), "the rating 'good' is not a number"),
        (json.dumps(AMAZON | {"overall": "nan"}), "the rating 'nan' is not a number"),
        (json.dumps(AMAZON | {"overall": 40}), "the rating 40 is not between"),
        (json.dumps(AMAZON | {"asin": 1.5}), "the id 1.5"),
        (json.dumps(AMAZON | {"unixReviewTime": 20090104000000}), "the time .* not seconds"),
        ("caf\xe9".encode("latin-1"), "not UTF-8"),
        (" " * 2000 + LINE, "the line is longer"),
    ],
)
def test_malformed_line_reports_line_number(tmp_path, monkeypatch, line, reason):
    monkeypatch.setattr(lines, "MAX_LINE_LENGTH", 1000)
    content = f"{LINE}\n\n".encode() + (line if isinstance(line, bytes) else line.encode())
    with pytest.raises(RecproofError, match=f"reviews.json, line 3: {reason}"):
        read_rows(amazon, tmp_path, content)


def test_beer_line_is_not_executed(tmp_path):
    with pytest.raises(RecproofError, match="line 1: expected a dictionary"):
        read_rows(beer, tmp_path, "dict(a=1)")


def test_lara_nullifies_placeholder_authors_and_joins_cities(tmp_path):
    others = [
        HOTEL.replace("007", "A TripAdvisor Member"),
        HOTEL.replace("007", "lass="),
        HOTEL.replace(">4", ">0"),
    ]
    members = {
        "LARA/Data/Texts/hotel_1_parsed.txt": HOTEL + "".join(others),
        "LARA/Data/Texts/hotel_2_parsed.txt": "skipped",
        "LARA/static/hotel_3_parsed.txt": "not a hotel file",
    }
    (tmp_path / "a.tar.gz").write_bytes(create_archive(members))
    raw, row = (
        lara.read_dataset(tmp_path / "a.tar.gz", skip=["hotel_2"]).interactions,
        EXPECTED | {"item": "hotel_1"},
    )
    assert raw.to_pylist() == [
        row,
        *[row | {"user": None}] * 2,
        row | {"rating": None},
    ]
    (tmp_path / "cities").write_text("Hotel\tPrice\tLocation\r\nhotel_1_parsed\t9\tSan_Juan\r\n")
    located = lara.read_dataset(
        tmp_path / "a.tar.gz", tmp_path / "cities", skip=["hotel_2"]
    ).interactions
    assert set(located["context:city"].to_pylist()) == {"San Juan"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HOTEL.replace("<Date>", "<Day>"), "hotel_1_parsed.txt, line 3: expected <Date>"),
        (HOTEL.replace("Jan", "Foo"), "line 3: the date 'Foo 4, 2009'"),
        (HOTEL + "<Author>x", "ends before its <Content>"),
    ],
)
def test_lara_error_reports_location(tmp_path, text, message):
    with pytest.raises(RecproofError, match=message):
        read_rows(lara, tmp_path, create_archive({"Texts/hotel_1_parsed.txt": text}), "a.tar.gz")


@pytest.mark.parametrize("truncated_bytes", [1, 10, 60])
def test_truncated_archive_is_rejected(tmp_path, truncated_bytes):
    hotels = create_archive({"Texts/hotel_1_parsed.txt": HOTEL})
    for reader, content in [(amazon, gzip.compress(LINE.encode())), (lara, hotels)]:
        with pytest.raises(RecproofError, match=r"cut\.gz: the file is truncated"):
            read_rows(reader, tmp_path, content[:-truncated_bytes], "cut.gz")
