"""The readers of events without text."""

import pytest

from recproof.core.errors import RecproofError
from recproof.data.cleaning.rows import clean_rows
from recproof.data.readers import amazon_ratings, events, sequences, yelp
from recproof.data.settings import Cleaning


def write_file(directory, text, name="raw"):
    (directory / name).write_bytes(text.encode())
    return directory / name


def get_rows(table, *columns):
    return [tuple(row.values()) for row in table.select(columns).to_pylist()]


@pytest.mark.parametrize(
    "text", ["user items\nu 9 10 9\nv 1\n", "\ufeffu,9,10,9\r\n,,,\r\n\r\nv,1,,\r\n"]
)
def test_sequences_preserve_order_and_repeats(tmp_path, text):
    table, items, _ = sequences.read_dataset(
        write_file(tmp_path, text), write_file(tmp_path, '{"9": [3, "A"]}', "j")
    )
    cleaned = clean_rows(table, Cleaning(format="sequences", columns=[], keep_repeats=True)).table
    assert get_rows(cleaned, "user", "item") == [("u", "9"), ("u", "10"), ("u", "9"), ("v", "1")]
    assert get_rows(items, "item", "tags:attributes") == [("9", ["3", "a"])]


@pytest.mark.parametrize(
    "text", ["u 007 1150243200\n", "User ID;Item ID;Timestamp\r\nu; 007;1150243200000\r\n;;\r\n"]
)
def test_events_accept_dialects(tmp_path, text):
    table = events.read_dataset(write_file(tmp_path, text)).interactions
    assert get_rows(table, "user", "item", "time") == [("u", "007", 1150243200)]


@pytest.mark.parametrize(
    ("edition", "text"),
    [
        (2014, "u,i,4.0,1150243200\n"),
        (2018, "i,u,4.0,1150243200\n"),
        (2023, "user_id,parent_asin,rating,timestamp\nu,i,4.0,1150243200000\n"),
    ],
)
def test_amazon_edition_sets_column_order(tmp_path, edition, text):
    table = amazon_ratings.read_dataset(write_file(tmp_path, text), edition).interactions
    assert get_rows(table, "user", "item", "rating", "time") == [("u", "i", 4, 1150243200)]


@pytest.mark.parametrize("categories", ['"Bars, Thai"', '["Bars", "Thai"]'])
def test_yelp_parses_business_attributes(tmp_path, categories):
    line = f'{{"business_id": "b", "name": "N", "city": "Reno", "categories": {categories}}}'
    _, items, _ = yelp.read_dataset(
        write_file(tmp_path, ""), write_file(tmp_path, line, "business")
    )
    assert get_rows(items, *items.schema.names) == [("b", "N", ["bars", "thai"], ["reno"])]


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (sequences.read_dataset, "u 1 5\nu 2 6\n", "line 2: the user u has a second line"),
        (sequences.read_dataset, 'u,"[1, 5]"\n', "line 1: .* without quotation marks"),
        (sequences.read_dataset, ",1,5\n", "line 1: expected a user"),
        (events.read_dataset, "u 1 5\nu 2\n", "line 2: 2 values"),
        (events.read_dataset, "item user time\n", "line 1: the time 'time'"),
    ],
)
def test_reader_error_reports_line_number(tmp_path, reader, text, message):
    with pytest.raises(RecproofError, match=message):
        reader(write_file(tmp_path, text))


def test_cleaning_applies_min_rating_and_user_core(tmp_path):
    text = "u,a,5,1\nu,b,4,2\nu,b,4,2\nu,c,3,3\nv,a,5,1\n"
    settings = Cleaning(
        format="amazon_ratings", columns=["time"], keep_repeats=True, least_rating=4, user_core=2
    )
    cleaned = clean_rows(
        amazon_ratings.read_dataset(write_file(tmp_path, text), 2014).interactions, settings
    )
    assert get_rows(cleaned.table, "user", "item") == [("u", "a"), ("u", "b")]
    assert list(cleaned.dropped.values()) == [1, 1, 1]
