"""A small file cannot expand past the limits, and a wide or deep one gets a message."""

import bz2
import gzip
import lzma
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from input_files import create_zip, import_file, write_file

from recproof.core.errors import RecproofError

EXPANSION_MESSAGE = r"unpacks to over [\d,]+ times its size"
COMPRESSORS = {
    "csv.gz": gzip.compress,
    "csv.bz2": bz2.compress,
    "csv.xz": lambda content: lzma.compress(content, preset=0),
    "csv.zst": lambda content: pa.compress(content, "zstd", asbytes=True),
    "zip": lambda content: create_zip({"r.csv": content}),
    "xlsx": lambda content: create_zip({"xl/worksheets/sheet1.xml": content}),
}


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_compressed_blank_lines_are_refused(tmp_path, suffix):
    content = COMPRESSORS[suffix](b"user,item\na,b\n" + b"\n" * 30_000_000)
    with pytest.raises(RecproofError, match=EXPANSION_MESSAGE):
        import_file(write_file(tmp_path, content, f"r.{suffix}"))


@pytest.mark.parametrize("layout", ["dictionary", "list", "delta", "constant"])
def test_parquet_expansion_is_refused(tmp_path, layout):
    row_count = 20_000_000 if layout == "constant" else 300
    indices = pa.repeat(pa.scalar(0, pa.int8()), row_count)
    texts = pa.DictionaryArray.from_arrays(indices, ["x" * 500_000])
    options = {"store_schema": False, "compression": "zstd"}
    if layout == "list":
        texts = pa.ListArray.from_arrays(range(row_count + 1), texts)
    elif layout == "delta":
        texts = texts.dictionary_decode()
        options |= {"use_dictionary": False, "column_encoding": {"text": "DELTA_BYTE_ARRAY"}}
    columns = {"user": indices, "item": indices} | ({} if layout == "constant" else {"text": texts})
    pq.write_table(pa.table(columns), tmp_path / "r.parquet", **options)
    with pytest.raises(RecproofError, match=EXPANSION_MESSAGE):
        import_file(tmp_path / "r.parquet")


def test_spreadsheet_with_a_distant_cell_is_refused(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["user", "item"])
    workbook.active["CA1000000"] = 1
    workbook.save(tmp_path / "r.xlsx")
    with pytest.raises(RecproofError, match="more than 300 MB of memory"):
        import_file(tmp_path / "r.xlsx")


def test_unsupported_zip_member_is_reported(tmp_path):
    content = bytearray(create_zip({"r.csv": "user,item"}, zipfile.ZIP_STORED))
    # The encryption flag, in the central directory.
    content[content.index(b"PK\x01\x02") + 8] = 1
    with pytest.raises(RecproofError, match="is encrypted"):
        import_file(write_file(tmp_path, bytes(content), "r.zip"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("r.csv", "user,item\na,b\na," + "b" * 16_000_000, "line 3: the line is longer"),
        ("r.csv", "user,item" + ",c" * 5000 + "\na,b", "more than 5,000 columns"),
        ("r.json", "{" + ",".join(f'"{n}":1' for n in range(5001)) + "}", "more than 5,000 col"),
        (
            "r.jsonl",
            '{"user":1,"item":1}\n' * 80 + '{"item":' + "[" * 900 + "]" * 900 + "}",
            "line 81: not valid JSON.*recursion limit",
        ),
    ],
    ids=["line length", "CSV columns", "JSON keys", "JSON depth"],
)
def test_limit_is_named(tmp_path, name, content, message):
    with pytest.raises(RecproofError, match=message):
        import_file(write_file(tmp_path, content, name))


def test_highly_compressible_log_is_read(tmp_path):
    line = '{"user":%d,"item":%d,"agent":"' + "Mozilla/5.0 " * 40 + '"}\n'
    content = "".join(line % divmod(index, 100) for index in range(10_000)).encode()
    compressed = lzma.compress(content, preset=1)
    assert len(content) > max(200 * len(compressed), 4_000_000)
    assert len(import_file(write_file(tmp_path, compressed, "r.jsonl.xz")).table) == 10_000
