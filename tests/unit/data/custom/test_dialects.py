"""One table, written in random dialects, reads as the same rows or names the option it needs."""

import csv
import gzip
import io
import json
import lzma
import random
from datetime import UTC, datetime

import pandas as pd
import pytest
from input_files import create_zip, import_file, write_file

from recproof.core.errors import RecproofError

TEXTS = ["fine", "good, cheap; small", '"Sunrise" live', 'a 15" screen', "café | bar", "a\nb, c"]
COLUMN_NAMES = {
    "user": ["user", "User ID", "customer_id"],
    "item": ["item", "movieId", "SKU"],
    "rating": ["rating", "Stars"],
    "time": ["date", "Review Date"],
    "text": ["review", "comment"],
}
ROWS = [
    {
        "user": str(index % 5 + 1),
        "item": ("007", "7", "NA", "b2")[index % 4],
        "rating": 1 + index % 8 / 2,
        # Every day and month is at most 12, so their order is ambiguous.
        "time": int(datetime(2024, 3, index % 12 + 1, index, tzinfo=UTC).timestamp()),
        "text": TEXTS[index % 6],
    }
    for index in range(20)
]
TIME_FORMATS = {
    "seconds": lambda time: int(time.timestamp()),
    "milliseconds": lambda time: int(time.timestamp()) * 1000,
    "excel": lambda time: time.timestamp() / 86_400 + 25_569,
    "iso": datetime.isoformat,
    "zone": lambda time: f"{time - pd.Timedelta(hours=8):%Y-%m-%d %H:%M:%S} PST",
    "dmy": lambda time: f"{time:%d.%m.%Y %H:%M}",
    "mdy": lambda time: f"{time:%m/%d/%Y %I:%M %p}",
}


def format_delimited(rng, records):
    separator, newline = rng.choice(",;\t| "), rng.choice(["\n", "\r\n"])
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
    decimal_mark, padding = rng.choice(".,"), rng.choice([[], [""]])
    buffer = io.StringIO(rng.choice(["", f"Reviews, exported in May{newline * 2}"]), newline="")
    buffer.seek(0, io.SEEK_END)
    writer = csv.writer(buffer, delimiter=separator, quoting=quoting, lineterminator=newline)
    writer.writerow(records[0])
    for record in records:
        values = [
            str(value).replace(".", decimal_mark) if isinstance(value, float) else value
            for value in record.values()
        ]
        writer.writerows([values + padding, *rng.choice([[]] * 8 + [[[]], [records[0]]])])
    return buffer.getvalue()


def write_dialect(rng, directory):
    """Return the file, and the options that its ambiguities need."""
    names = {role: rng.choice(COLUMN_NAMES[role]) for role in rng.sample(list(COLUMN_NAMES), 5)}
    time_format, id_suffix = rng.choice(list(TIME_FORMATS)), rng.choice(["", ".0"])
    options = {"dates": time_format} if time_format in ("dmy", "mdy") else {}
    records = []
    for row in ROWS:
        time = TIME_FORMATS[time_format](datetime.fromtimestamp(row["time"], UTC))
        values = row | {"time": time, "user": row["user"] + rng.choice(["", id_suffix])}
        records.append({name: values[role] for role, name in names.items()})
    suffix = rng.choices(["csv", "jsonl", "json", "parquet", "xlsx"], [30, 4, 4, 3, 1])[0]
    if suffix in ("parquet", "xlsx"):
        frame, buffer = pd.DataFrame(records), io.BytesIO()
        (frame.to_parquet if suffix == "parquet" else frame.to_excel)(buffer, index=False)
        content = buffer.getvalue()
    else:
        document = rng.choice([records, {"count": 20, "reviews": records}])
        text = {
            "csv": format_delimited(rng, records),
            "jsonl": "\n".join(json.dumps(record, ensure_ascii=False) for record in records),
            "json": json.dumps(document, ensure_ascii=False, indent=rng.choice([None, 1])),
        }[suffix]
        encoding = rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1252"])
        options |= {} if encoding.startswith("utf-8") else {"encoding": encoding}
        content = text.encode(encoding)
    name, content = rng.choice(
        [
            (f"r.{suffix}", content),
            (f"r.{suffix}.gz", gzip.compress(content)),
            (f"r.{suffix}.xz", lzma.compress(content, preset=0)),
            ("r.zip", create_zip({f"set/r.{suffix}": content, "set/README.txt": "Reviews"})),
        ]
    )
    return write_file(directory, content, name), options


@pytest.mark.parametrize("seed", range(100))
def test_dialect_reads_as_the_same_rows(tmp_path, seed):
    path, options = write_dialect(random.Random(seed), tmp_path)
    for missing_option in options:
        other_options = {name: value for name, value in options.items() if name != missing_option}
        with pytest.raises(RecproofError, match=rf"(line|row|record) \d+.*--{missing_option}"):
            import_file(path, **other_options)
    imported = import_file(path, **options)
    assert imported.table.to_pylist() == ROWS
    assert not imported.dropped
