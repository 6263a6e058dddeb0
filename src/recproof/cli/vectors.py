"""`recproof vectors`"""

from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from recproof.cli.printing import print_table
from recproof.cli.serving import Choice, Directory
from recproof.core.errors import RecproofError


def show_vectors(
    directory: Directory,
    set_name: Annotated[
        str | None, Option("--set", help="The vector set. By default, the first that fits.")
    ] = None,
    word: Annotated[str | None, Option(help="Show this word's neighbours.")] = None,
    user: Annotated[str | None, Option(help="Show this user's neighbours.")] = None,
    item: Annotated[str | None, Option(help="Show this item's neighbours, by id or title.")] = None,
    context: Annotated[str | None, Option(help="Show the neighbours of NAME=VALUE.")] = None,
    entity: Annotated[
        str | None, Option(help="Show this entity's neighbours, by id or name.")
    ] = None,
    kind: Annotated[
        Literal["word", "user", "item", "context", "entity"] | None,
        Option(help="The kind of the neighbours, or the only kind to export."),
    ] = None,
    k: Annotated[int, Option("-k", min=1, help="The number of neighbours.")] = 10,
    output_path: Annotated[
        Path | None,
        Option("--out", help="Export to word2vec text (.txt or .vec), or to .parquet."),
    ] = None,
    suite: Choice = None,
    study: Choice = None,
    dataset: Choice = None,
) -> None:
    """List vector sets, show a label's nearest neighbours, or export a set."""
    options = {"word": word, "user": user, "item": item, "context": context, "entity": entity}
    queries = [(name, label) for name, label in options.items() if label is not None]
    if len(queries) + bool(output_path) > 1:
        raise RecproofError("give only one of --word, --user, --item, --context, --entity, --out")
    if output_path and not (set_name or kind):
        raise RecproofError("--out needs --set or --kind")
    from recproof.serving.vectors import load_vectors

    vectors = load_vectors(directory, suite=suite, study=study, dataset=dataset)
    if output_path:
        from recproof.serving.exporting import check_not_input

        check_not_input(output_path, directory)
        vector_set = vectors[set_name] if set_name else vectors.select_set(str(kind))
        row_count = vector_set.export(output_path, kind)
        print(f"Wrote {row_count:,} vectors of {vector_set.name} to {output_path}")
    elif queries:
        [(query_kind, label)] = queries
        among = kind or query_kind
        vector_set = vectors[set_name] if set_name else vectors.select_set(query_kind, among)
        neighbours = vector_set.find_neighbours(query_kind, label, k, among=among)
        print(f"In {vector_set.name}.")
        header = ("cosine", among, "title" * any(row.title for row in neighbours))
        print_table([header, *((f"{row.cosine:.3f}", row.label, row.title) for row in neighbours)])
    else:
        rows = [
            (vector_set.name, row_kind, f"{count:,}", vector_set.vectors.shape[1])
            for vector_set in ([vectors[set_name]] if set_name else vectors)
            for row_kind, count in Counter(vector_set.kinds).items()
            if kind in (None, row_kind)
        ]
        if not rows:
            raise RecproofError(f"no model in {directory} has {kind + ' ' if kind else ''}vectors")
        print_table([("set", "kind", "count", "size"), *rows])
