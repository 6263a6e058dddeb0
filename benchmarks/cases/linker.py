"""The entity linker's accuracy, over pairs of a test row and an entity of the Bing sample."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.artifacts import prepare_raw_file
from benchmarks.results import Measurement, ResultRow
from recproof.data.io.lines import parse_file
from recproof.data.readers.bing import parse_row
from recproof.pretraining.linking import Linker

DATASET = "bing-sample"


def run_case(work_directory: Path, quick: bool) -> Iterator[ResultRow]:
    train, test = (
        list(parse_file(prepare_raw_file(DATASET, role), parse_row)) for role in ("train", "test")
    )
    linker = Linker(
        (pair for *_, entities in train for pair in entities), {}, (row[1] for row in train)
    )
    predicted_links = {(n, e) for n, row in enumerate(test) for e in linker.link_title(row[1]) if e}
    true_links = {(n, entity) for n, row in enumerate(test) for entity, _ in row[3]}
    named_entities = {entity for *_, entities in train for entity, _ in entities}
    linkable_count = sum(entity in named_entities for _, entity in true_links)
    for metric, count, description in [
        ("precision", len(predicted_links), "links found with the training rows' names"),
        ("recall", len(true_links), "annotated links"),
        (
            "recall of named",
            linkable_count,
            "annotated links whose entity has a name in the training rows",
        ),
    ]:
        measurement = Measurement(score=len(predicted_links & true_links) / count)
        yield ResultRow(
            "", Measurement(), measurement, metric, f"{DATASET}: of {count} {description}"
        )
