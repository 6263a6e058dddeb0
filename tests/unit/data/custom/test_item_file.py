"""The item file: which column joins it to the rows, and which columns become attributes."""

import pandas as pd
import pyarrow as pa
import pytest
from input_files import ROWS, format_rows, write_file
from ratings import run_inspect

from recproof.core.errors import RecproofError
from recproof.data.custom.item_file import read_items
from recproof.data.custom.settings import Layout

IDS = list("12345678")
ITEMS = pd.DataFrame({"item": IDS, "title": [f"Book {n}" for n in IDS], "genre": ["a|b", "c"] * 4})


def read_item_file(source, row_ids=IDS, **options):
    return read_items(source, Layout(**options), "item", pa.array(row_ids, pa.large_string()))


@pytest.mark.parametrize("value", ["0.5", "1", "50%", "$ 3", "4.5 stars", "7/10"])
def test_numeric_column_is_not_read_by_default(value):
    item_file = read_item_file(ITEMS.assign(conversion=[value] * 7 + ["not yet"]))
    assert item_file.table.schema.names == ["item", "title", "tags:genre"]
    assert item_file.attribute_columns == ["genre"]
    assert "--attributes" in item_file.exclusions["conversion"]


def test_prose_and_summary_columns_are_not_read_by_default():
    item_file = read_item_file(ITEMS.assign(plot="A long story " * 9, popularity="high"))
    assert list(item_file.exclusions) == ["plot", "popularity"]
    assert item_file.table["tags:genre"][0].as_py() == ["a", "b"]


@pytest.mark.parametrize("placeholder", ["\u2014", "Unknown", "on request"])
def test_named_numeric_column_has_missing_values(placeholder):
    frame = ITEMS.assign(Price=[placeholder, "$4.50", *IDS[2:]])
    item_file = read_item_file(frame, attributes="price")
    assert item_file.table["number:price"].to_pylist() == [None, 4.5, 3, 4, 5, 6, 7, 8]
    assert item_file.attribute_columns == ["Price"]


def test_item_described_twice_is_reported():
    with pytest.raises(RecproofError, match=r"row 9.*'1' is described twice"):
        read_item_file(pd.concat([ITEMS, ITEMS[:1].assign(genre="d")]))


def test_title_that_starts_with_a_quoted_word(tmp_path):
    rows = [(n, '"Sunrise" live' if n == "3" else "Book") for n in IDS]
    path = write_file(tmp_path, format_rows(rows, "item,title", "\t"), "items.tsv")
    titles = read_item_file(path).table["title"].to_pylist()
    assert titles == ["Book"] * 2 + ['"Sunrise" live'] + ["Book"] * 5


def test_join_uses_the_id_column_that_matches():
    isbns = [f"{n}0X" for n in IDS]
    frame = ITEMS.rename(columns={"item": "book_id"}).assign(isbn=isbns)
    assert read_item_file(frame).table["item"].to_pylist() == IDS
    assert read_item_file(frame, isbns).table["item"].to_pylist() == isbns
    frame["isbn"] = IDS[::-1]
    with pytest.raises(RecproofError, match="--item-key"):
        read_item_file(frame)
    assert read_item_file(frame, item_key="isbn").table["item"].to_pylist() == IDS[::-1]


def test_ids_without_leading_zeros_need_an_option(tmp_path):
    path = write_file(tmp_path, format_rows([(u, f"00{i}" if i < 8 else i, r) for u, i, r in ROWS]))
    arguments = [path, "--items", write_file(tmp_path, ITEMS.to_csv(index=False), "items.csv")]
    with pytest.raises(RecproofError, match=r"'1' is spelled '001'.*1 of 8 items.*--item-match"):
        run_inspect(*arguments)
    for mode, count in (("loose", 8), ("exact", 1)):
        coverage = run_inspect(*arguments, "--item-match", mode)["item_coverage"]
        assert coverage == {"described": count, "total": 8}


@pytest.mark.parametrize("value", [["a", "b"], "['a', 'b']", '["a","b"]', [["a", "b"], ["a"]]])
def test_list_cell_is_split_into_tags(value):
    item_file = read_item_file(ITEMS.assign(genre=[value] * 8))
    assert item_file.table["tags:genre"][0].as_py() == ["a", "b"]


@pytest.mark.parametrize("name", ["also_view", "also_viewed", "also_buy"])
def test_related_items_column_is_not_read_by_default(name):
    assert list(read_item_file(ITEMS.assign(**{name: "1|2"})).exclusions) == [name]
