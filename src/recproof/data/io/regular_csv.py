"""Parses delimited text with pyarrow, where its result must equal that of `RecordParser`."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

# A block of whole lines, with the number of its first line.
type Block = tuple[int, str]


def parse_regular_blocks(
    blocks: Sequence[Block], separator: str, column_names: Sequence[str], indices: Sequence[int]
) -> list[pa.ChunkedArray] | None:
    """Return the line numbers and the stripped columns `indices`, or None for irregular text.

    In regular text, each line is a row of the header's width, and quotes wrap only whole cells.
    """
    texts = [text.rstrip("\n") for _, text in blocks]
    text = "\n".join([*texts, ""])
    if separator == " " or "\ufeff" in text or not _has_regular_quotes(text, separator):
        return None
    names, read_names = list(map(str, range(len(column_names)))), list(map(str, {0, *indices}))
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text.encode()),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(delimiter=separator),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(read_names, pa.large_string()),
                include_columns=read_names,
            ),
        )
    except pa.ArrowInvalid:
        return None
    columns = {int(name): pc.utf8_trim_whitespace(table[name]) for name in read_names}
    ranges = (
        np.arange(first, first + text.count("\n") + 1)
        for (first, _), text in zip(blocks, texts, strict=True)
    )
    line_numbers = pa.chunked_array([np.concatenate(list(ranges))])
    is_empty = reduce(pc.and_, (pc.equal(column, "") for column in columns.values()))
    is_header = pc.equal(pc.utf8_lower(columns[0]), pc.utf8_lower(column_names[0]))
    if len(line_numbers) != len(table) or pc.any(pc.or_(is_empty, is_header)).as_py():
        return None
    return [line_numbers, *(columns[index] for index in indices)]


def _has_regular_quotes(text: str, separator: str) -> bool:
    if '"' not in text:
        return True
    delimiters = rf"{separator}\n"
    pattern = rf'^(?:(?:"(?:[^"\n]|"")*"|[^"{delimiters}]*)[{delimiters}])*$'
    return bool(pc.match_substring_regex(text, pattern).as_py())
