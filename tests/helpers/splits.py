"""Generated tables and splits that only unit tests use."""

from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from recproof.core.artifacts import RECORD, write_record
from recproof.data.cleaning.rows import clean_rows
from recproof.data.custom.settings import CustomData
from recproof.data.graphs import write_graph
from recproof.data.io.tables import build_review_table
from recproof.data.readers import imported
from recproof.data.sample_splits import make_split
from recproof.data.settings import Cleaning, Generator
from recproof.data.synthetic import news, stays
from recproof.planning.custom_data import read_imported_dataset
from recproof.stages.adopt import adopt_sources
from recproof.tasks.registry import get_task_spec


def generate_stays_table(**sizes):
    """Return generated stays, and each user's planted preference."""
    generated = stays.generate_rows(Generator(name="stays", **sizes))
    names = ["companion", "month", "city"]
    rows = [
        (s.user, s.item, s.rating, None, s.text, s.companion, s.month, s.city)
        for s in generated.stays
    ]
    return clean_rows(
        build_review_table(rows, names), Cleaning(format="crawl", contexts=names)
    ).table, generated.tastes


def create_news_split(directory, raw_format, **sizes):
    files = {name: directory / f"raw-{name}" for name in ("train", "test", "triples", "names")}
    if raw_format == "mind":
        files = {name: directory / f"{name}.zip" for name in ("train", "test")}
    news.write_dataset(Generator(name="news", **sizes), raw_format, **files)
    return create_log_split(directory, raw_format, **files)


def create_log_split(directory, raw_format, **files):
    rows, items, graph = import_module(f"recproof.data.readers.{raw_format}").read_dataset(**files)
    columns = ["label", *["time"] * (raw_format == "mind")]
    table = clean_rows(rows, Cleaning(format=raw_format, columns=columns, keep_repeats=True)).table
    write_graph(directory, graph)
    return make_split(directory, table, items, order="time")


def clean_custom_rows(task, rows, validation=None, test=None, **layout):
    """Import and clean DataFrames with the settings that `compare` uses for `task`."""
    frames = {"file": rows, "validation": validation, "test": test}
    sources = {role: frame for role, frame in frames.items() if frame is not None}
    with TemporaryDirectory() as name:
        directory = Path(name)
        metadata = adopt_sources(CustomData(file="rows", **layout), sources, directory)
        write_record(directory / RECORD, metadata)
        table = imported.read_dataset(directory / metadata["file"]).interactions
        return clean_rows(
            table, get_task_spec(task).get_cleaning_settings(read_imported_dataset(directory))
        )
