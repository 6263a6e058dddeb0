"""A file as people save it gives the clean file's table, or a message that names the cause."""

import bz2
import gzip
import io
import lzma
import pickle
import re
import tarfile

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from input_files import create_zip, write_file
from ratings import generate_films, generate_ratings, run_cli, run_inspect

from recproof.core.errors import RecproofError
from recproof.data.custom.interactions import read_interactions
from recproof.data.custom.settings import Layout
from recproof.data.io import lines
from recproof.data.readers import lara

FRAME = generate_ratings(users=4, rows_per_user=8)
CLEAN_CSV = FRAME.to_csv(index=False)
TIMESTAMPS = pd.to_datetime(FRAME["timestamp"], unit="s")


def read_frame(source, **layout):
    return read_interactions({"file": source}, Layout(**layout))[0].to_pandas()


def format_with_times(values):
    return FRAME.assign(timestamp=values).to_csv(index=False)


def serialize_frame(write, **options):
    write(buffer := io.BytesIO(), index=False, **options)
    return buffer.getvalue()


JSON_LINES = FRAME.to_json(orient="records", lines=True)
CONTENT_BY_NAME = {
    "clean.csv": CLEAN_CSV,
    "tabs.tsv": FRAME.to_csv(index=False, sep="\t"),
    "semicolons.csv": FRAME.to_csv(index=False, sep=";", decimal=","),
    "quoted-commas.csv": FRAME.to_csv(index=False, decimal=",", quoting=1),
    "windows.CSV": "\ufeff" + CLEAN_CSV.replace("\n", "\r\n"),
    "headers.csv": CLEAN_CSV.replace("userId,movieId,rating", " User ID , MOVIE_ID,Stars "),
    "amazon.csv": CLEAN_CSV.replace("userId,movieId,rating", "reviewerID,asin,overall"),
    "titled.csv": "Ratings, exported in May\n\n" + CLEAN_CSV.replace("\n", "\n,,,\n\n", 3),
    "indexed.csv": FRAME.iloc[:, ::-1].to_csv(),
    "joined.csv": FRAME[:5].to_csv(index=False) + FRAME[5:].to_csv(index=False),
    "milliseconds.csv": format_with_times(FRAME["timestamp"] * 1000),
    "nanoseconds.csv": format_with_times(FRAME["timestamp"] * 10**9),
    "grouped.csv": format_with_times(FRAME["timestamp"].map("{:,}".format)),
    "iso.csv": format_with_times(TIMESTAMPS),
    "zoned.csv": format_with_times(TIMESTAMPS.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
    "day-first.csv": format_with_times(TIMESTAMPS.dt.strftime("%d.%m.%Y %H:%M:%S")),
    "month-first.csv": format_with_times(TIMESTAMPS.dt.strftime("%m/%d/%Y %I:%M:%S %p")),
    "named-months.csv": format_with_times(TIMESTAMPS.dt.strftime("%d %b %Y %H:%M:%S")),
    "compact.csv": format_with_times(TIMESTAMPS.dt.strftime("%Y%m%d%H%M%S")),
    "r.jsonl": JSON_LINES.replace("userId", "USER ID", 2),
    "list.json": FRAME.to_json(orient="records", indent=1),
    "r.parquet": serialize_frame(
        FRAME.assign(timestamp=TIMESTAMPS).astype({"userId": "category", "rating": "f4"}).to_parquet
    ),
    "r.xlsx": serialize_frame(FRAME.assign(timestamp=TIMESTAMPS).to_excel, startrow=2, startcol=1),
    "r.csv.gz": gzip.compress(CLEAN_CSV.encode()),
    "r.csv.bz2": bz2.compress(CLEAN_CSV.encode()),
    "r.csv.zst": pa.compress(CLEAN_CSV.encode(), "zstd", asbytes=True),
    "r.jsonl.xz": lzma.compress(JSON_LINES.encode()),
    "r.zip": create_zip({"inner/r.parquet": serialize_frame(FRAME.to_parquet)}),
}


@pytest.mark.parametrize("name", [*CONTENT_BY_NAME, "a DataFrame"])
def test_every_format_reads_as_same_rows(tmp_path, name):
    table = read_frame(
        write_file(tmp_path, CONTENT_BY_NAME[name], name) if name in CONTENT_BY_NAME else FRAME
    )
    assert (
        table[["user", "item", "rating", "time"]].to_numpy().tolist() == FRAME.to_numpy().tolist()
    )


IDS = st.text(st.characters(exclude_categories=["C", "Z"]), min_size=1, max_size=6)


@given(st.lists(st.tuples(IDS, IDS, st.integers(0, 40)), min_size=1), st.sampled_from(",;\t|"))
def test_ids_round_trip(tmp_path_factory, rows, separator):
    rows = [("007", "NA", 1), ("7", "null", 2), ("1e3", "nan", 3), *rows]
    text = pd.DataFrame(rows, columns=["user", "item", "stars"]).to_csv(index=False, sep=separator)
    table = read_frame(write_file(tmp_path_factory.mktemp("ids"), text))
    assert list(table[["user", "item", "rating"]].itertuples(index=False)) == rows


def test_integer_id_is_independent_of_dtype(tmp_path):
    assert read_frame(write_file(tmp_path, "user,item\n7.0,a"))["user"][0] == "7"
    assert read_frame(pd.DataFrame({"user": pd.Categorical([7, "a"]), "item": 1}))["user"][0] == "7"
    frame = pd.DataFrame({"user": [7, "007", 7.0], "item": [1.0, None, 2.0]})
    assert read_frame(frame)[["user", "item"]].fillna("").to_numpy().tolist() == [
        ["7", "1"],
        ["007", ""],
        ["7", "2"],
    ]


@pytest.mark.parametrize(
    ("content", "message", "option", "column", "value"),
    [
        ("user,item,date\na,b,01/02/2024", "--dates", {"dates": "dmy"}, "time", 1706745600),
        ("user,item,date\na,b,01/02/24", "--dates", {"dates": "mdy"}, "time", 1704153600),
        ("user,item,stars,score\na,b,1,2", "--rating", {"rating": "Score"}, "rating", 2),
        ("user;item;stars\na;b;1,234", "--decimal", {"decimal": "."}, "rating", 1234),
        ("user,item,stars\na,b,-1\na,c,9", "--unrated", {"unrated": []}, "rating", -1),
        ("who,item\na,b", "--user", {"user": "who"}, "user", "a"),
        ("a,b,4\nc,d,5", "--header", {"header": "user,item,rating"}, "rating", 4),
        ("user,item\né,b".encode("cp1252"), "--encoding", {"encoding": "cp1252"}, "user", "é"),
        ("user\titem\né\tb".encode("utf-16"), "--encoding", {"encoding": "utf-16"}, "user", "é"),
    ],
)
def test_ambiguity_error_names_resolving_option(tmp_path, content, message, option, column, value):
    with pytest.raises(RecproofError, match=message):
        read_frame(write_file(tmp_path, content))
    assert read_frame(tmp_path / "ratings.csv", **option)[column][0] == value


@pytest.mark.parametrize(
    ("spelling", "seconds"),
    [
        ("Thu 01/02/2024", 0),
        ("10:30 01/02/2024", 37800),
        ("Thu Feb 01 2024 10:00:00 GMT+0200 (Eastern European Time)", 28800),
        ("2024-02-01 10:00 UTC+2", 28800),
        ("01022024", 0),
        ("01-FEB-24", 0),
        ("2024年2月1日 10:30", 37800),
        ("2024년 2월 1일", 0),
        ("01/Feb/2024:10:00:00 +0200", 28800),
        ("202402011030", 37800),
    ],
)
def test_timestamp_format_is_parsed(tmp_path, spelling, seconds):
    table = read_frame(write_file(tmp_path, f"user,item,date\na,b,{spelling}"), dates="dmy")
    assert table["time"][0] == 1706745600 + seconds


def test_weekday_context_rejects_counter(tmp_path):
    with pytest.raises(RecproofError, match="gives an order, but no weekday"):
        read_frame(write_file(tmp_path, "user,item,date\na,b,45"), context="weekday")


def test_two_sheets_require_sheet_option(tmp_path):
    with pd.ExcelWriter(tmp_path / "r.xlsx") as workbook:
        FRAME.to_excel(workbook, sheet_name="Old")
        FRAME[:3].to_excel(workbook, sheet_name="New")
    with pytest.raises(RecproofError, match=r"'Old' and 'New'.*--sheet"):
        read_frame(tmp_path / "r.xlsx")
    assert len(read_frame(tmp_path / "r.xlsx", sheet="New")) == 3


@pytest.mark.parametrize(
    ("content", "task", "message"),
    [
        ("", "rating", "ratings.csv: the file is empty"),
        (FRAME[:0].to_csv(), "rating", "ratings.csv: it has a header, and no rows"),
        (FRAME.assign(userId="a").to_csv(), "click", "it has only 1 user"),
        (FRAME.assign(rating=4).to_csv(), "rating", "every rating is 4"),
        (
            CLEAN_CSV + "a,b,five,1\n",
            "rating",
            "ratings.csv, line 34, column 'rating': 'five' is not a num",
        ),
        (CLEAN_CSV + "a,b,inf,1\n", "rating", "'inf' is not a number"),
        (CLEAN_CSV + "a,b,4\n", "rating", "ratings.csv, line 34: 3 cells"),
        (CLEAN_CSV + 'a,b,4,"1\nc,d,4,2\n', "rating", "ratings.csv, line 34, column 'timestamp'"),
        (CLEAN_CSV + "a,b,4,1.6E+12\n", "rating", "has lost its digits"),
        (
            format_with_times(["13/01/2024", "01/13/2024"] * 16),
            "rating",
            "line 3, column 'timestamp'",
        ),
        (format_with_times("9999-12-31"), "rating", "'9999-12-31' is not a time"),
        (CLEAN_CSV + "a,9.78044E+12,4,1\n", "rating", "'9.78044E+12' has lost its digits"),
        ('user\titem\ttext\na\tb\t"Hm\nc\td\tmy 55"\n', "rating", 'a " on line 2 opens a cell'),
        (format_with_times("May 4"), "rating", "'May 4' is not a time"),
        (FRAME.assign(label=3).to_csv(), "click", "'3' is not a label of 0 or 1"),
        (
            FRAME.iloc[:, :3].to_csv(),
            "next-item",
            "cannot serve the next-item task: it has no times",
        ),
        (FRAME.iloc[:, :2].to_csv(), "click", "neither labels nor ratings"),
    ],
    ids=lambda value: value[:30],
)
def test_invalid_data_raises_and_creates_no_output_directory(tmp_path, content, task, message):
    with pytest.raises(RecproofError, match=re.escape(message)):
        run_cli("compare", write_file(tmp_path, content), "--task", task, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_inspect_reports_counts_and_supported_models(tmp_path):
    path = write_file(tmp_path, CLEAN_CSV + "u0,,4,1\nu9,i1,,1\n" + CLEAN_CSV.splitlines()[1])
    metadata = run_inspect(
        path, "--items", write_file(tmp_path, generate_films().to_csv(index=False), "f.csv")
    )
    assert (metadata["rows_read"], metadata["rows"], metadata["users"]) == (35, 32, 4)
    assert metadata["items"] == FRAME["movieId"].nunique()
    assert metadata["rating_mean"] == pytest.approx(FRAME["rating"].mean())
    assert (metadata["time_min"], metadata["time_max"][:10]) == (
        "2020-09-13T12:26:40+00:00",
        "2020-10-14",
    )
    assert list(metadata["dropped"].values()) == [1, 1, 1]
    assert "dkn" in metadata["tasks"]["click"]["models"]
    assert "--text" in metadata["tasks"]["rating"]["not_served"]["deepconn"]
    assert "1: no rating" in run_cli("inspect", path)


def test_named_format_is_detected_from_file_name(tmp_path):
    path = write_file(tmp_path, CLEAN_CSV.partition("\n")[2].replace(",", "::"), "ratings.dat")
    assert [run_inspect(path)[name] for name in ("format", "rows")] == ["movielens", 32]
    with pytest.raises(RecproofError, match="no use for --user"):
        run_inspect(path, "--user", "a")


@pytest.mark.parametrize("name", ["r.csv.gz", "r.zip", "r.xlsx"])
def test_excessive_compression_ratio_is_rejected(tmp_path, monkeypatch, name):
    monkeypatch.setattr(lines, "ALWAYS_ALLOWED_BYTES", 1000)
    content = b"user,item\n" + b"a,b\n" * 500_000
    compressed = gzip.compress(content) if name.endswith("gz") else create_zip({"r.csv": content})
    with pytest.raises(RecproofError, match="unpacks to over 200 times"):
        read_frame(write_file(tmp_path, compressed, name))


def test_oversized_text_is_rejected(tmp_path):
    with pytest.raises(RecproofError, match=r"line 2.*longer than 1,000,000"):
        read_frame(write_file(tmp_path, "user,item,text\na,b," + "x" * 1_000_001))


def test_archive_is_read_without_extraction(tmp_path):
    (inner := tmp_path / "a/b").mkdir(parents=True)
    review = b"<Author>a\n<Content>b\n<Date>Jan 4, 2009\n<Rating>4\n"
    with tarfile.open(inner / "r.tar", "w") as archive:
        member = tarfile.TarInfo("../Texts/hotel_1_parsed.txt")
        member.size = len(review)
        archive.addfile(member, io.BytesIO(review))
    assert len(lara.read_dataset(inner / "r.tar").interactions) == 1
    assert len(
        read_frame(write_file(inner, create_zip({"../out.csv": CLEAN_CSV}), "r.zip"))
    ) == len(FRAME)
    assert {path.name for path in tmp_path.rglob("*")} == {"a", "b", "r.tar", "r.zip"}


@pytest.mark.parametrize(
    ("name", "actual_name"),
    [("r.parquet.gzip", "r.parquet"), ("r.parquet.gz", "r.parquet"), ("r.log", "r.jsonl")],
)
def test_parquet_and_json_are_read_under_any_suffix(tmp_path, name, actual_name):
    assert len(read_frame(write_file(tmp_path, CONTENT_BY_NAME[actual_name], name))) == len(FRAME)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("r.csv", CONTENT_BY_NAME["r.csv.gz"], "Add .gz"),
        ("r.csv", CONTENT_BY_NAME["r.xlsx"], "end in .xlsx"),
        ("r.xls", CLEAN_CSV, "end in .csv"),
        ("r.pkl", pickle.dumps([]), "a pickle"),
        ("r.tgz", gzip.compress(tarfile.TarInfo("r.csv").tobuf()), "a tar archive"),
    ],
    ids=["gzip", "workbook", "text", "pickle", "tar"],
)
def test_misleading_suffix_error_names_format(tmp_path, name, content, message):
    with pytest.raises(RecproofError, match=message):
        read_frame(write_file(tmp_path, content, name))
