"""Every row of a file is imported or counted, and an ambiguity names an option that works."""

import json
import re
from decimal import Decimal
from uuid import UUID

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from input_files import ROWS, create_zip, format_rows, import_file, read_column, write_file
from ratings import run_inspect

import recproof
from recproof.core.artifacts import RECORD
from recproof.core.errors import RecproofError
from recproof.data.custom import json_tables
from recproof.data.custom.identifiers import find_id_indices
from recproof.data.custom.interactions import read_interactions
from recproof.data.custom.settings import CustomData, Layout
from recproof.planning.custom_data import adopt_data
from recproof.workflow.job_runner import run_job

CSV = format_rows()
FRAME = pd.DataFrame(ROWS, columns=["user", "item", "rating"])
RECORDS = FRAME.to_dict("records")
RATINGS = FRAME["rating"].tolist()


@pytest.mark.parametrize("separator", ",\t;")
@pytest.mark.parametrize("text_index", [0, 2, 3])
def test_stray_quotes_that_enclose_rows_are_reported(tmp_path, separator, text_index):
    texts = ["fine"] * 3 + ['"great'] + ["fine"] * 11 + ['fits a 15"'] + ["fine"] * 24
    frame = FRAME.copy()
    frame.insert(text_index, "review", texts)
    path = write_file(tmp_path, format_rows(frame.to_numpy(), ",".join(frame), separator))
    with pytest.raises(RecproofError, match=r'" on line 5 .* line 17\. Give --multiline no'):
        import_file(path)
    assert read_column(path, "text", multiline="no") == texts
    assert len(import_file(path, multiline="yes").table) == 28


@pytest.mark.parametrize(
    ("separator", "cell", "expected"),
    [
        ("\t", '"Sunrise" live', '"Sunrise" live'),
        ("\t", '"Never closed', '"Never closed'),
        (",", '"great, he said', "great, he said"),
        (",", r'"a \"good\" film, really"', 'a "good" film, really'),
        (",", '"Good.\nCheap, light, small, and red"', "Good.\nCheap, light, small, and red"),
    ],
)
def test_quotes_in_text_lose_no_row(tmp_path, separator, cell, expected):
    rows = [(*row, cell if index == 3 else "ok") for index, row in enumerate(ROWS)]
    path = write_file(tmp_path, format_rows(rows, "user,item,rating,review", separator))
    assert read_column(path, "text") == ["ok"] * 3 + [expected] + ["ok"] * 36


@pytest.mark.parametrize(
    "footer", ["Total,60,181", "Grand Total,,181", ",Average,3.1", f"Yhteensä,40,{sum(RATINGS)}"]
)
def test_totals_row_is_dropped_and_counted(tmp_path, footer):
    metadata = run_inspect(write_file(tmp_path, CSV + footer))
    assert (metadata["rows_read"], metadata["rows"], metadata["dropped"]) == (
        41,
        40,
        {"totals row": 1},
    )


def test_id_named_total_is_kept(tmp_path):
    path = write_file(tmp_path, format_rows([("Total", 1, 4), *ROWS, (3, "Average", 2)]))
    assert len(import_file(path).table) == 42


def test_row_above_header_is_counted(tmp_path):
    path = write_file(tmp_path, "Exported in May\n99,1,5\n" + CSV)
    assert import_file(path).dropped == {"line above the header": 1}


@pytest.mark.parametrize(
    ("name", "value", "options", "expected"),
    [
        ("date", "44187.5", {}, "2020-12-22 12:00"),
        ("time", "44187", {"time_unit": "excel"}, "2020-12-22"),
        ("date", "44187", {"time_unit": "seconds"}, "1970-01-01 12:16:27"),
        ("time", "2019", {}, "2019-01-01"),
        ("time", "201907", {}, "2019-07-01"),
        ("time", "2024-03-01 12:00:00 PST", {}, "2024-03-01 20:00"),
        ("time", "03/25/2024 1:00 PM CET", {}, "2024-03-25 12:00"),
        ("time", "Fri Mar 01 12:00:00 EST 2024", {}, "2024-03-01 17:00"),
    ],
)
def test_time_formats(tmp_path, name, value, options, expected):
    path = write_file(tmp_path, f"user,item,{name}\na,b,{value}")
    assert read_column(path, "time", **options) == [pd.Timestamp(expected, tz="UTC").timestamp()]


@pytest.mark.parametrize(
    ("value", "message"), [("44187", "--time-unit excel"), ("2024-03-01 12:00 CST", "time zone")]
)
def test_ambiguous_time_is_refused(tmp_path, value, message):
    with pytest.raises(RecproofError, match=f"line 2.*{value}.*{message}"):
        import_file(write_file(tmp_path, f"user,item,time\na,b,{value}"))


def test_float_ids_match_integer_ids(tmp_path):
    path = write_file(tmp_path, "user,item\n1.0,a\n1,b\n007,c\n7,d")
    assert read_column(path, "user") == ["1", "1", "007", "7"]
    indices = find_id_indices(pa.array(["1.0", "2.0", "07"]), pa.array(["1", "2", "2.0", "7"]))
    assert indices.to_pylist() == [0, 2, None]


def test_float_ids_among_text_ids_need_an_option(tmp_path):
    path = write_file(tmp_path, "user,item\n1.0,a\n1,b\nann,c")
    with pytest.raises(RecproofError, match=r"line 2.*--ids numeric"):
        import_file(path)
    assert read_column(path, "user", ids="numeric") == ["1", "1", "ann"]
    assert read_column(path, "user", ids="text") == ["1.0", "1", "ann"]


@pytest.mark.parametrize("placeholder", [0, -1, 99])
def test_placeholder_rating_needs_an_option(placeholder):
    frame = FRAME.assign(rating=[placeholder] * 24 + [6, 7, 8, 9] * 4)
    with pytest.raises(RecproofError, match=f"24 of 40 rows.*--unrated={placeholder}"):
        import_file(frame)
    assert read_column(frame, "rating", unrated=placeholder).count(None) == 24
    assert read_column(frame, "rating", unrated="none").count(placeholder) == 24


def test_scale_that_starts_at_zero_needs_no_option():
    assert read_column(FRAME.assign(rating=[0, 1, 2, 3, 4] * 8), "rating").count(0) == 8


def test_fit_takes_option_values_as_keywords():
    frame = FRAME.assign(rating=[-1] * 4 + [4, 5] * 18)
    assert recproof.fit(frame, "mean", unrated=-1).predict(frame[:1])[0] > 4
    assert recproof.fit(frame, "mean", unrated="none").predict(frame[:1])[0] < 4.3


@pytest.mark.parametrize("column_name", ["event", "Behavior Type", "type"])
def test_event_types_need_an_option(column_name):
    event_types = ["view", "view", "remove_from_cart", "Purchase"] * 10
    frame = FRAME[["user", "item"]].assign(**{column_name: event_types})
    with pytest.raises(RecproofError, match=r"'remove_from_cart' \(10\).*--events purchase"):
        import_file(frame)
    imported = import_file(frame, events="purchase,view")
    assert (len(imported.table), imported.dropped) == (30, {"event type not in --events": 10})
    assert len(import_file(frame, events="all").table) == 40
    with pytest.raises(RecproofError, match="Did you mean 'purchase'"):
        import_file(frame, events="purchases")
    assert len(read_interactions({"file": frame}, Layout(events="purchase"))[0]) == 40


def test_differing_repeats_without_times_need_an_option(tmp_path):
    path = write_file(tmp_path, format_rows([*ROWS, (*ROWS[0][:2], 4.5)]))
    with pytest.raises(RecproofError, match=r"1 rows repeat.*--repeats last"):
        import_file(path)
    imported = import_file(path, repeats="last")
    assert imported.table["rating"].to_pylist() == [*RATINGS[1:], 4.5]
    assert imported.dropped.total() == 1


@pytest.mark.parametrize("time_column", ["none", "time"])
def test_repeats_that_differ_in_an_unused_column_need_an_option(tmp_path, time_column):
    frame = pd.concat([FRAME.assign(company="alone"), FRAME.assign(company="family")])
    path = write_file(tmp_path, frame.assign(time=range(80), row=range(80)).to_csv(index=False))
    with pytest.raises(RecproofError, match="Give --context 'company' to keep"):
        import_file(path, time=time_column)
    assert run_inspect(path, "--time", time_column, "--context", "company")["rows"] == 80
    assert run_inspect(path, "--time", time_column, "--repeats", "last")["rows"] == 40


def test_pair_log_with_repeats_needs_no_option():
    pairs = pd.concat([FRAME.assign(shop="a"), FRAME.assign(shop="b")]).drop(columns="rating")
    assert len(import_file(pairs).table) == 80


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (format_rows([*ROWS, (2, "9,78123E+12", 4)], separator=";"), "r.csv"),
        (CSV + "2,9,five", "r.csv"),
        (CSV + "2,9", "r.csv"),
        ("\n" + "\n".join(map(json.dumps, RECORDS)) + '\n{"user": 2, "it', "r.jsonl"),
    ],
    ids=["rounded id", "rating", "cell count", "JSON"],
)
def test_skip_bad_rows_drops_and_counts_the_row(tmp_path, content, name):
    path = write_file(tmp_path, content, name)
    with pytest.raises(RecproofError, match=r"line 42.*--skip-bad-rows"):
        import_file(path)
    metadata = run_inspect(path, "--skip-bad-rows")
    assert (metadata["rows_read"], metadata["rows"], list(metadata["dropped"].values())) == (
        41,
        40,
        [1],
    )


NESTED_RECORDS = [{"user": {"id": u}, "item": {"id": i}, "rating": r} for u, i, r in ROWS]
CONTAINERS = {
    "spaces.txt": format_rows(separator=" "),
    "indented.json": json.dumps({"shop": "a", "reviews": RECORDS}, indent=1),
    "wrapped.json": json.dumps({"data": {"rows": RECORDS}, "links": [{"next": None}]}),
    "nested.jsonl": "\n".join(map(json.dumps, NESTED_RECORDS)),
    "readme.zip": create_zip({"set/ratings.csv": CSV, "set/README.html": "<p>", ".DS_Store": ""}),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_only_table_of_a_file_is_read(tmp_path, name):
    table = import_file(write_file(tmp_path, CONTAINERS[name], name)).table.to_pandas()
    assert table[["user", "item", "rating"]].astype(int).equals(FRAME)


def test_space_separated_file_without_header(tmp_path):
    path = write_file(tmp_path, format_rows(header="", separator=" "), "ratings.txt")
    metadata = run_inspect(path, "--header", "user,item,rating")
    assert (metadata["rows"], metadata["users"], metadata["items"]) == (40, 10, 8)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("two.zip", create_zip({"a/old": CSV, "a/new": format_rows(ROWS[:3])})),
        ("two.json", json.dumps({"old": RECORDS, "new": RECORDS[:3]})),
    ],
    ids=["zip", "JSON"],
)
def test_several_tables_need_an_option(tmp_path, name, content):
    path = write_file(tmp_path, content, name)
    with pytest.raises(RecproofError, match="--sheet"):
        import_file(path)
    assert read_column(path, "rating", sheet="new") == RATINGS[:3]


def test_nan_in_json_lines_is_a_missing_value(tmp_path):
    content = '{"user":1,"item":1,"rating":NaN}\n{"user":1,"item":2,"rating":2}'
    assert read_column(write_file(tmp_path, content, "r.jsonl"), "rating") == [None, 2]


def test_directory_of_parquet_parts(tmp_path):
    frame = FRAME.assign(user=FRAME["user"].map("{:03}".format))
    frame.to_parquet(directory := tmp_path / "spark.parquet", partition_cols=["user"])
    write_file(directory, "", "_SUCCESS")
    assert read_column(directory, "user") == frame["user"].tolist()
    assert read_column(directory, "rating") == RATINGS


def test_unknown_column_error_lists_the_real_header(tmp_path):
    path = write_file(tmp_path, "user-id,game-title,value,\n1,Game 4,3,1\n1,Game 5,3,\n")
    message = "no item column among 'user-id', 'game-title', 'value', ''. Name it with --item"
    with pytest.raises(RecproofError, match=re.escape(message)):
        import_file(path)
    assert read_column(path, "item", item="game-title") == ["Game 4", "Game 5"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_encoding_error_offers_utf_16(tmp_path, encoding):
    path = write_file(tmp_path, CSV.encode(encoding))
    with pytest.raises(RecproofError, match=f"--encoding.*{encoding}"):
        import_file(path)
    assert read_column(path, "rating", encoding=encoding) == RATINGS


def test_missing_file_of_a_named_format_names_its_option(tmp_path):
    path = write_file(tmp_path, "1\tU0\t11/12/2019 9:00:00 AM\tN1\tN3-1 N4-0\n", "behaviors.tsv")
    with pytest.raises(RecproofError, match="--file test=PATH"):
        run_inspect(path)
    with pytest.raises(RecproofError, match="--file news=PATH"):
        run_inspect(path, "--file", f"test={path}")


def test_recbole_converter_column_names(tmp_path):
    header = "review_id:token,user_id:token,business_id:token,stars:float,date:float"
    rows = [(index, *row, 1_600_000_000 + index) for index, row in enumerate(ROWS)]
    metadata = run_inspect(write_file(tmp_path, format_rows(rows, header, "\t"), "shops.inter"))
    assert (metadata["items"], metadata["rating_max"], metadata["time_min"][:4]) == (8, 5, "2020")

    header = "user_id:token,item_id:token,label:float"
    rows = [(user, item, rating % 2) for user, item, rating in ROWS]
    path = write_file(tmp_path, format_rows(rows, header, "\t"), "films.inter")
    header = "item_id:token,movie_name:token_seq,year:token,ctr:float,class:token_seq"
    items = format_rows([(n, f"Film {n}", 1990 + n, n / 9, "a b") for n in range(9)], header, "\t")
    metadata = run_inspect(path, "--items", write_file(tmp_path, items, "films.item"))
    assert metadata["tasks"]["click"]["refused"] is None
    assert (metadata["knowledge"], metadata["attributes"]) == (["titles"], ["class"])
    assert list(metadata["left_out"]) == ["year", "ctr"]


def test_import_record_has_no_absolute_path(tmp_path):
    items = write_file(tmp_path, "item,genre\n1,a", "items.csv")
    data = CustomData(file=write_file(tmp_path, CSV), items=items)
    record = (adopt_data("own", data, run_job, tmp_path / "workspace") / RECORD).read_text()
    assert json.loads(record)["attribute_columns"] == ["genre"]
    assert str(tmp_path) not in record


def test_next_item_needs_four_distinct_times(tmp_path):
    path = write_file(tmp_path, FRAME.assign(time=1_600_000_000).to_csv(index=False))
    assert "--time none --in-order" in run_inspect(path)["tasks"]["next-item"]["refused"]
    assert (
        run_inspect(path, "--time", "none", "--in-order")["tasks"]["next-item"]["refused"] is None
    )


@pytest.mark.parametrize("name", ["r.jsonl", "r.json"])
@pytest.mark.parametrize(
    ("late_values", "options"),
    [({"text": "late"}, {}), ({"notes": {"body": "late"}}, {"text": "notes.body"})],
)
def test_json_key_after_first_batch_is_read(tmp_path, monkeypatch, name, late_values, options):
    monkeypatch.setattr(json_tables, "BATCH_ROWS", 10)
    records = [
        *RECORDS[:30],
        RECORDS[30] | {"unused": 1},
        *RECORDS[31:39],
        RECORDS[39] | late_values,
    ]
    content = "\n".join(map(json.dumps, records)) if name == "r.jsonl" else json.dumps(records)
    path = write_file(tmp_path, content, name)
    assert read_column(path, "text", **options) == [""] * 39 + ["late"]
    with pytest.raises(RecproofError, match="unknown column 'absent'"):
        import_file(path, text="absent")


@pytest.mark.parametrize("orientation", ["columns", "index", "split", "table", "list"])
def test_dataframe_json_orientation_is_read(tmp_path, orientation):
    is_list = orientation == "list"
    content = json.dumps(FRAME.to_dict("list")) if is_list else FRAME.to_json(orient=orientation)
    assert import_file(write_file(tmp_path, content, "r.json")).table == import_file(FRAME).table


@pytest.mark.parametrize(
    "footer",
    ["Average rating,4.5,2.6", f"Toplam,8,{sum(RATINGS)}\nOrtalama,4.5,2.6", "Median,4,3\nMax,8,5"],
)
def test_every_footer_row_is_dropped_and_counted(tmp_path, footer):
    imported = import_file(write_file(tmp_path, CSV + footer))
    assert imported.table["rating"].to_pylist() == RATINGS
    assert imported.dropped == {"totals row": len(footer.splitlines())}


def test_last_rows_of_new_users_are_not_totals(tmp_path):
    path = write_file(tmp_path, CSV + "Max,Total Recall,5\nMin,Mean Girls,4")
    assert len(import_file(path).table) == 42


def test_separator_line_is_dropped_and_counted(tmp_path):
    imported = import_file(write_file(tmp_path, CSV.replace("\n", "\n----,----,------\n", 1)))
    assert (len(imported.table), imported.dropped) == (40, {"separator line": 1})


def test_totals_row_of_named_format_is_dropped_and_counted(tmp_path):
    rows = [*ROWS, ("Total", 8, sum(RATINGS))]
    content = format_rows(rows, "user_id:token,item_id:token,rating:float", "\t")
    metadata = run_inspect(write_file(tmp_path, content, "shop.inter"))
    assert (metadata["rows"], metadata["dropped"]) == (40, {"totals row": 1})


@pytest.mark.parametrize("writer", ["csv", "json", "parquet"])
def test_list_of_items_is_not_an_id(tmp_path, writer):
    histories, path = (
        FRAME.groupby("user")["item"].agg(list).reset_index(),
        tmp_path / f"r.{writer}",
    )
    getattr(histories, f"to_{writer}")(path)
    with pytest.raises(RecproofError, match=r"column 'item': .* is a list or an object"):
        import_file(path)


def test_struct_is_not_an_id():
    with pytest.raises(RecproofError, match=r"column 'user': .* is a list or an object"):
        import_file(FRAME.assign(user=[{"id": user} for user in FRAME["user"]]))


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("user", pa.array([UUID(int=255).bytes], pa.uuid()), str(UUID(int=255))),
        ("user", pa.array([Decimal(0)], pa.decimal128(38, 10)), "0"),
        ("label", pa.array([Decimal(0)], pa.decimal128(38, 10)), 0),
        ("rating", pa.array([4.5], pa.float16()), 4.5),
        ("time", pa.array(pd.period_range("2021-03-01", periods=1).array), 1614556800),
    ],
    ids=["uuid", "decimal id", "decimal label", "float16", "period"],
)
def test_parquet_logical_type_is_read(tmp_path, name, values, expected):
    pq.write_table(pa.table({"user": ["a"], "item": ["b"], name: values}), tmp_path / "r.parquet")
    assert read_column(tmp_path / "r.parquet", name) == [expected]


def test_merged_cell_applies_to_all_of_its_rows(tmp_path):
    FRAME.set_index(["user", "item"]).to_excel(tmp_path / "r.xlsx", merge_cells=True)
    assert import_file(tmp_path / "r.xlsx").table == import_file(FRAME).table


@pytest.mark.parametrize("values", [["review", "rating"], ["interview", "cartoon"]])
def test_content_types_are_not_event_types(values):
    assert len(import_file(FRAME.assign(type=values * 20)).table) == 40


def test_event_type_column_precedes_event_id_column():
    frame = FRAME.assign(event=range(40), event_type=["view", "remove_from_cart"] * 20)
    assert len(import_file(frame, events="view").table) == 20


def test_rare_timed_repeat_needs_no_option():
    frame = pd.DataFrame({"user": [*range(200), 0], "item": 1, "rating": 4, "time": range(201)})
    assert len(import_file(frame.assign(size=["S"] * 200 + ["L"])).table) == 201


def test_repeated_bing_impression_is_counted(tmp_path):
    rows = [(user, f"title {item}", rating % 2) for user, item, rating in ROWS]
    path = write_file(tmp_path, format_rows([*rows, (1, "title 2", 0)], "", "\t"), "raw_train.txt")
    test_path = write_file(tmp_path, "1\ttitle 7\t1\n", "raw_test.txt")
    metadata = run_inspect(path, "--file", f"test={test_path}")
    assert (metadata["rows_read"], metadata["rows"]) == (42, 41)


def test_repeat_question_of_named_format_offers_only_its_options(tmp_path):
    content = format_rows([*ROWS, (*ROWS[0][:2], 4.5)], "userid,itemid,rating")
    arguments = [write_file(tmp_path, content), "--format", "carskit"]
    with pytest.raises(RecproofError, match=r"newer\. Give --repeats last"):
        run_inspect(*arguments)
    assert run_inspect(*arguments, "--repeats", "last")["rows"] == 40


@pytest.mark.parametrize(
    "counts",
    [
        dict.fromkeys([0, 25, 50, 75, 100], 400),
        dict(enumerate([250, 50, 50, 100, 100, 300, 250, 500, 900, 850, 1650])),
    ],
    ids=["steps of 25", "net promoter score"],
)
def test_scale_with_frequent_zeros_needs_no_option(counts):
    ratings = [rating for rating, count in counts.items() for _ in range(count)]
    frame = pd.DataFrame({"user": range(len(ratings)), "item": 1, "rating": ratings})
    assert read_column(frame, "rating") == ratings


def test_large_negative_placeholder_needs_an_option():
    with pytest.raises(RecproofError, match="--unrated=-9"):
        import_file(FRAME.assign(rating=[-9, *RATINGS[1:]]))


@pytest.mark.parametrize(
    ("rows", "message"),
    [([], "it has no rows"), ([(1, 1, 4, 9), ("1.0", 2, 4, 9)], "user '1.0' also occurs without")],
)
def test_named_format_rejects_empty_file_and_float_ids(tmp_path, rows, message):
    path = write_file(tmp_path, format_rows(rows, "userId,movieId,rating,timestamp"))
    with pytest.raises(RecproofError, match=message):
        run_inspect(path, "--format", "movielens")


def test_rounded_float32_id_is_rejected():
    frame = FRAME.assign(time=1.6e9).astype("float32")
    assert set(read_column(frame, "time")) == {1_600_000_000}
    with pytest.raises(RecproofError, match="has lost its digits"):
        import_file(frame.assign(user=frame["user"] + 1e8))
