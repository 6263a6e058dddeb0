"""The readers of ratings that come with a table of items."""

import zipfile

import pyarrow as pa
import pytest

from recproof.core.errors import RecproofError
from recproof.data.cleaning.items import choose_items
from recproof.data.cleaning.rows import clean_rows
from recproof.data.readers import anime, movielens, recbole
from recproof.data.settings import Cleaning, Dataset
from recproof.tasks.registry import get_task_spec

FLAGS = "0|0|0|0|0|1|0|0|0|0|0|0|0|0|1|0|0|0|0"
EDITIONS = {
    "latin-1": [
        {"u.data": "007\t1\t4\t978300760\n", "u.item": f"1|Léa, The (1995)|||url|{FLAGS}\n"},
        {
            "ratings.dat": "007::1::4::978300760\r\n",
            "movies.dat": "1::Léa, The (1995)::Comedy|Romance",
        },
    ],
    "utf-8": [
        {
            "ratings.csv": "userId,movieId,rating,timestamp\n007,1,4.0,978300760\n",
            "movies.csv": 'movieId,title,genres\n1,"Léa, The (1995)",Comedy|Romance\n',
        },
        {
            "ratings.csv": "Export\n\nMovie ID;USER ID;Rating;Timestamp\n1;007;4,0;978300760000",
            "movies.csv": "\ufeffmovieId;title;genres\n1;Léa, The (1995);Comedy|Romance\n;;\n",
        },
    ],
}


def write_files(directory, files, encoding="utf-8"):
    """Write `files` and a zip archive of them, and return both lists of paths."""
    with zipfile.ZipFile(directory / "all.zip", "w") as archive:
        for name, text in files.items():
            (directory / name).write_bytes(text.encode(encoding))
            archive.write(directory / name, f"edition/{name}")
    return [directory / name for name in files], [directory / "all.zip"]


def get_rows(table, *columns):
    return [tuple(row.values()) for row in table.select(columns or table.schema.names).to_pylist()]


@pytest.mark.parametrize(
    ("encoding", "files"),
    [(name, files) for name, editions in EDITIONS.items() for files in editions],
)
def test_movielens_editions_parse_identically(tmp_path, encoding, files):
    for paths in write_files(tmp_path, files, encoding):
        ratings, films, _ = movielens.read_dataset(*paths, encoding=encoding)
        assert get_rows(ratings) == [("007", "1", 4.0, 978300760, "")]
        assert get_rows(films) == [("1", "Léa, The (1995)", ["comedy", "romance"], 1995.0)]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"ratings.dat": "1::1::4::5\n1::2::4\n"}, "ratings.dat, line 2: expected a user"),
        ({"ratings.dat": "1::1::9::5\n"}, "line 1: the rating '9'"),
        ({"ratings.dat": "", "movies.dat": "1::Léa::Drama\n"}, "movies.dat, line 1: not UTF-8"),
        ({"ratings.dat": "", "movies.dat": "1::A::War\n1::B::War\n"}, "item 1 is described twice"),
    ],
)
def test_movielens_error_reports_location(tmp_path, files, message):
    with pytest.raises(RecproofError, match=message):
        movielens.read_dataset(*write_files(tmp_path, files, "latin-1")[0])


KAGGLE = {
    "rating.csv": "user_id,anime_id,rating\n1,5,10\n1,6,-1\n",
    "anime.csv": "anime_id,name,genre,type,episodes,rating,members\n"
    '5,Gin&#039;,"Action, Sci-Fi",TV,51,9.1,7\n6,B,,,Unknown,,3\n',
}
SAMPLE = {
    "anime_ratings.dat": "User_ID\tAnime_ID\tFeedback\n1\t5\t10\n",
    "anime_history.dat": "User_ID\tAnime_ID\tFeedback\n1\t5\t1\n1\t6\t1\n",
    "anime_info.dat": "anime_ids\tname\tgenre\ttype\tepisodes\trating\tmembers\n"
    "5\tGin&#039;\tAction, Sci-Fi\tTV\t51\t9.1\t7\n6\tB\t\t\tUnknown\t\t3\n",
}


@pytest.mark.parametrize("files", [KAGGLE, SAMPLE])
def test_anime_retains_unrated_rows_and_omits_aggregate_ratings(tmp_path, files):
    ratings, titles, _ = anime.read_dataset(*write_files(tmp_path, files)[1])
    assert get_rows(ratings, "item", "rating") == [("5", 10.0), ("6", None)]
    assert get_rows(titles) == [
        ("5", "Gin'", ["action", "sci-fi"], ["tv"], 51),
        ("6", "B", [], [], None),
    ]


@pytest.mark.parametrize(("task", "expected_row_count"), [("click", 2), ("rating", 1)])
def test_keep_unrated_applies_only_to_history_tasks(tmp_path, task, expected_row_count):
    ratings, _, _ = anime.read_dataset(*write_files(tmp_path, KAGGLE)[0])
    dataset = Dataset(format="anime", files={"ratings": {"name": "r"}}, keep_unrated=True)
    assert (
        len(clean_rows(ratings, get_task_spec(task).get_cleaning_settings(dataset)).table)
        == expected_row_count
    )


def test_deduplication_prefers_rated_row(tmp_path):
    text = "user_id,anime_id,rating\n" + "".join(f"1,{item},-1\n1,{item},7\n" for item in range(20))
    ratings, _, _ = anime.read_dataset(*write_files(tmp_path, {"rating.csv": text})[0])
    cleaned = clean_rows(ratings, Cleaning(format="anime", keep_unrated=True)).table
    assert cleaned["rating"].to_pylist() == [7] * 20


def test_recbole_field_types_map_to_attribute_types(tmp_path):
    files = {
        "a.inter": "user_id:token\titem_id:token\trating:float\ttimestamp:float\nNA\t1\t7.5\t9\n",
        "a.item": "item_id:token\tmovie_title:token_seq\tyear:token\tclass:token_seq\tcity:token\n"
        "1\tToy Story\tV\tAnimation Comedy\tNew York\n",
    }
    for paths in write_files(tmp_path, files):
        ratings, items, _ = recbole.read_dataset(*paths, numbers=["year"])
        assert get_rows(ratings) == [("NA", "1", 7.5, 9, "")]
        assert get_rows(items) == [("1", "Toy Story", ["animation", "comedy"], ["new york"], None)]


def test_recbole_rejects_ambiguous_placeholder(tmp_path):
    text = "user_id:token\titem_id:token\trating:float\n1\t1\t-1\n1\t2\t9\n"
    (path,), _ = write_files(tmp_path, {"a.inter": text})
    with pytest.raises(RecproofError, match="is -1 a rating"):
        recbole.read_dataset(path)
    assert recbole.read_dataset(path, unrated=[-1]).interactions["rating"].to_pylist() == [None, 9]


def test_choose_items_validates_attributes_and_ids(tmp_path):
    ratings, titles, _ = anime.read_dataset(*write_files(tmp_path, KAGGLE)[0])
    assert choose_items(titles, ["type"], ratings["item"]).schema.names[2:] == ["tags:type"]
    with pytest.raises(RecproofError, match="Did you mean 'genres'"):
        choose_items(titles, ["genre"], ratings["item"])
    with pytest.raises(RecproofError, match="describes none"):
        choose_items(titles, [], pa.chunked_array([["5.0"]], pa.large_string()))
