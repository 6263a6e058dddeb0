"""Helpers that write an input file and import it."""

import io
import zipfile

from recproof.data.custom.interactions import import_interactions
from recproof.data.custom.settings import Layout

# 10 users and 8 items.
ROWS = [(user, (user + n) % 8 + 1, (user * n) % 5 + 1) for user in range(1, 11) for n in range(4)]


def format_rows(rows=ROWS, header="user,item,rating", separator=","):
    lines = [separator.join(map(str, row)) for row in rows]
    return "\n".join([header.replace(",", separator), *lines]).lstrip("\n") + "\n"


def write_file(directory, content, name="ratings.csv"):
    path = directory / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def import_file(source, **options):
    return import_interactions({"file": source}, Layout(**options))


def read_column(source, name, **options):
    return import_file(source, **options).table[name].to_pylist()


def create_zip(members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()
