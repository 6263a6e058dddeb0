"""`recproof inspect` and `recproof compare`"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Exit, Option

from recproof.cli.data_options import add_data_options
from recproof.cli.printing import parse_pairs, print_table


@add_data_options
def inspect_file(
    data: Any,
    use_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    word_file: Annotated[
        Path | None, Option(help="Show how many tokens this file of word vectors covers.")
    ] = None,
    word_model: Annotated[
        str | None, Option(help="As --word-file, for a Hugging Face model's name or directory.")
    ] = None,
) -> None:
    """Show how a file is read, and which tasks and models it can serve."""
    from recproof.comparison import inspection
    from recproof.core.git_ignore import exclude_from_git

    exclude_from_git(path for path in data.get_paths().values() if path.exists())
    metadata = inspection.inspect_data(data, word_file, word_model)
    if use_json:
        print(json.dumps(metadata, indent=1))
    else:
        print_table(_format_metadata(metadata))


def _format_metadata(metadata: dict[str, Any]) -> Iterator[tuple[str, object]]:
    from recproof.data.graphs import format_graph_counts

    yield "File", f"{metadata['file']} (format: {metadata['format']})"
    yield from ((f"Column for {role}", column) for role, column in metadata["columns"].items())
    yield "Rows read", f"{metadata['rows_read']:,}"
    yield from (
        ("Dropped", f"{count:,}: {reason}") for reason, count in metadata["dropped"].items()
    )
    yield "Rows", f"{metadata['rows']:,} (as cleaned for the {metadata['cleaned_for']} task)"
    yield from ((name.capitalize(), f"{metadata[name]:,}") for name in ("users", "items"))
    if metadata["rating_mean"] is not None:
        yield (
            "Ratings",
            "{rating_min:g} to {rating_max:g}, mean {rating_mean:.3f}".format(**metadata),
        )
    if metadata["time_min"]:
        yield "Times", f"{metadata['time_min']} to {metadata['time_max']}"
    yield from (
        ("Context", f"{name}: {count} values") for name, count in metadata["contexts"].items()
    )
    if item_columns := metadata["attributes"] + metadata["knowledge"]:
        yield "Of the items", ", ".join(item_columns)
    if coverage := metadata["item_coverage"]:
        yield "Items described", "{described:,} of {total:,}".format(**coverage)
    for name, text in metadata["text"].items():
        yield f"Vocabulary of {name}", "{vocabulary:,} words (min_count {min_count})".format(**text)
        if "token_share" in text:
            shares = "{token_share:.1%} of the tokens, {whole_token_share:.1%} as whole words"
            yield "With a pretrained vector", shares.format(**text)
    if metadata["graph"]:
        yield "Graph", format_graph_counts(metadata["graph"])
    yield from (("Left out", f"{name}: {reason}") for name, reason in metadata["left_out"].items())
    for task, summary in metadata["tasks"].items():
        yield (
            f"Task {task}",
            f"no, {summary['refused']}" if summary["refused"] else ", ".join(summary["models"]),
        )
        models_by_input: dict[str, list[str]] = {}
        for model, reason in summary["not_served"].items():
            models_by_input.setdefault(reason.partition(" needs ")[2] or reason, []).append(model)
        for requirement, models in models_by_input.items():
            input_name, _, cause = requirement.partition(": ")
            yield "", f"with {input_name}: {', '.join(models)}"
            if cause:
                yield "", cause


@add_data_options
def compare_models(
    data: Any,
    task: Annotated[
        str, Option(help="top-n, rating, click, next-item or a plugin task.")
    ] = "top-n",
    output_directory: Annotated[
        Path, Option("--out", metavar="OUT", help="The workspace. It is created if it is missing.")
    ] = Path("comparison"),
    models: Annotated[
        str, Option(help="Such as pop,ease,bpr. By default, all but the slow ones.")
    ] = "",
    seeds: Annotated[int, Option(min=1, max=1000, help="The number of training seeds.")] = 3,
    split: Annotated[
        Literal["random", "time", "last", "global"] | None, Option(help="Which rows to hold out.")
    ] = None,
    repeat_items: Annotated[
        Literal["auto", "include", "exclude"] | None,
        Option(help="Whether lists include a user's earlier items. By default, auto."),
    ] = None,
    tune: Annotated[
        int | None, Option(min=1, help="Tune first, with this many trials per model.")
    ] = None,
    predictions: Annotated[
        list[str] | None, Option(help="Score a program's files, as NAME=path/seed-{seed}.csv.")
    ] = None,
    cores: Annotated[
        int | None, Option(min=1, help="The number of cores. By default, all.")
    ] = None,
) -> None:
    """Compare models on your data. Writes OUT/results/own/, with scores.csv and report.html."""
    from recproof.workspace.launching import prestart_snakemake

    names = [name.strip().lower() for name in models.split(",") if name.strip()]
    files = parse_pairs("--predictions", predictions)
    with prestart_snakemake():
        from recproof.comparison.runner import run_comparison
        from recproof.comparison.study import Comparison

        task = task.replace("-", "_")
        comparison = Comparison(task, names, seeds, split, tune, files, repeat_items)
        status, table, conclusion = run_comparison(data, comparison, output_directory, cores)
    if table:
        title, grid, *notes = table.split("\n\n")
        header, _, *lines = (re.split(r"(?<!\\)\|", line)[1:-1] for line in grid.splitlines())
        print(f"\n{_strip_markdown(title)}")
        print_table(
            [_strip_markdown(cell, bold_suffix="*") for cell in line] for line in (header, *lines)
        )
        print(
            "",
            *(_strip_markdown(note).replace("is in bold", "has a *") for note in notes),
            sep="\n",
        )
    if conclusion:
        print(f"\n{conclusion}")
    raise Exit(status)


def _strip_markdown(markdown: str, bold_suffix: str = "") -> str:
    text = re.sub(r"^\*\*(.*)\*\*$", rf"\1{bold_suffix}", markdown.strip())
    return re.sub(r"\\(.)", r"\1", text)
