"""`recproof recommend`, `recproof explain` and `recproof export`"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from recproof.cli.printing import parse_pairs, print_table
from recproof.core.errors import RecproofError

Directory = Annotated[Path, Argument(metavar="DIR", help="A workspace, or a saved model.")]
User = Annotated[str | None, Option(help="The user's id.")]
Model = Annotated[str | None, Option(help="The model. By default, the best on validation.")]
Context = Annotated[list[str] | None, Option(help="NAME=VALUE. By default, the most frequent.")]
History = Annotated[
    list[str] | None,
    Option(help="A new user's items from the oldest, as a,b or rated, as a=5,b=2."),
]
Choice = Annotated[str | None, Option(help="Which one to use, if the workspace has several.")]
ItemIds = list[str] | None
_BASIS_MESSAGES = {
    "popularity": "The user has no usable history, so these are the most popular items, and not "
    "{model}'s choice.",
    "similar users": "By {model}, as the mean of its scores for the most similar users.",
    "model": "By {model}.",
    "list model": "By {list_model}, the best list model on validation, for {model}.",
    "reranked list model": "By {model}, among the best items of the list model {list_model}.",
    "co-occurrence": "By the users that the items share.",
}


def _parse_item_ids(option: str, arguments: list[str], trained: Any) -> list[str]:
    """Parse `a,b` or `@FILE`, which has one id a line. An exact id wins over both forms."""
    ids = []
    for text in arguments:
        if not trained.user_histories.list_unknown_items([text]):
            ids.append(text)
        elif text.startswith("@"):
            try:
                ids += Path(text[1:]).expanduser().read_text(encoding="utf-8-sig").splitlines()
            except (OSError, UnicodeDecodeError) as error:
                raise RecproofError(f"{option} {text}: cannot read the file ({error})") from None
        else:
            ids += text.split(",")
    return [item.strip() for item in ids if item.strip()]


def _parse_where(arguments: list[str] | None) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for argument in arguments or ():
        [(name, value)] = parse_pairs("--where", [argument]).items()
        values.setdefault(name, []).append(value)
    return values


def _print_list(rows: list[dict[str, Any]], trained: Any) -> None:
    if not rows:
        print("No item is left to list.")
        return
    basis = rows[0]["basis"]
    list_model = trained.load_list_ranker().display_name if "list model" in basis else ""
    print(_BASIS_MESSAGES[basis].format(model=trained.name, list_model=list_model))
    numbers = [name for name in ("score", "prediction") if name in rows[0]]
    lines = [
        (row["rank"], row["item"], *(f"{row[name]:.4g}" for name in numbers), row["title"])
        for row in rows
    ]
    print_table([("rank", "item", *numbers, "title"), *lines])


def _parse_history(
    arguments: list[str] | None, trained: Any, option: str = "--history"
) -> dict[str, float | None] | None:
    """Parse a history. An exact id wins over splitting at `,` or `=`. The last repeat wins."""
    if not arguments:
        return None
    ids = set(trained.user_histories.catalogue["item"].to_pylist())
    history: dict[str, float | None] = {}
    for text in arguments:
        is_single_item = text in ids or text.rpartition("=")[0] in ids
        for token in [text] if is_single_item else [field.strip() for field in text.split(",")]:
            item, rating = (token, "") if token in ids or "=" not in token else token.rsplit("=", 1)
            history.pop(item, None)
            try:
                history[item] = float(rating) if rating else None
            except ValueError:
                raise RecproofError(f"{option} {token}: the rating is not a number") from None
    return history


def recommend_items(
    directory: Directory,
    user: User = None,
    model: Model = None,
    k: Annotated[int, Option("-k", min=1, help="The number of items.")] = 10,
    context: Context = None,
    history: History = None,
    session: Annotated[
        ItemIds, Option(help="Items that follow --user's stored history, as in --history.")
    ] = None,
    similar_to: Annotated[
        str | None, Option(help="List the items most similar to this item.")
    ] = None,
    exclude: Annotated[
        ItemIds, Option(help="Items to omit, as a,b or @FILE with one id a line.")
    ] = None,
    candidates: Annotated[ItemIds, Option(help="List only these items, as a,b or @FILE.")] = None,
    where: Annotated[
        list[str] | None, Option(help="ATTRIBUTE=VALUE. List only items that have it.")
    ] = None,
    repeat_items: Annotated[
        Literal["auto", "include", "exclude"],
        Option(help="Whether to list a user's earlier items. auto follows the split."),
    ] = "auto",
    rank_by: Annotated[
        Literal["auto", "model"],
        Option(help="With model, a rating or click model ranks by its own predictions."),
    ] = "auto",
    all_users: Annotated[bool, Option("--all", help="Write every user's list to --out.")] = False,
    output_path: Annotated[
        Path | None,
        Option("--out", help="A .csv or .parquet file. With --all, DIR/recommendations.csv."),
    ] = None,
    suite: Choice = None,
    study: Choice = None,
    dataset: Choice = None,
) -> None:
    """List a user's best items, or the items similar to one item."""
    has_user = user is not None or bool(history) or bool(session)
    if [all_users, has_user, similar_to is not None].count(True) != 1:
        raise RecproofError("give --user, --history or --all, or else --similar-to")
    import pyarrow as pa

    from recproof.serving.arguments import ALL_USERS
    from recproof.serving.exporting import check_table_path, write_table
    from recproof.serving.loading import load

    if output_path := output_path or (directory / "recommendations.csv" if all_users else None):
        check_table_path(output_path, directory)
    trained = load(directory, model, suite=suite, study=study, dataset=dataset)
    filters: dict[str, Any] = {
        "exclude": _parse_item_ids("--exclude", exclude or [], trained),
        "candidates": _parse_item_ids("--candidates", candidates, trained) if candidates else None,
        "where": _parse_where(where),
    }
    if context and "context" not in trained.run.settings.needs():
        print(f"{trained.name} does not read contexts.", file=sys.stderr)
    batches: Iterator[pa.Table]
    if similar_to is not None:
        batches = iter([pa.table(trained.find_similar_items(similar_to, k, **filters))])
    else:
        batches = trained.recommend_in_batches(
            ALL_USERS if all_users else user,
            k,
            context=parse_pairs("--context", context),
            history=_parse_history(history, trained),
            session=_parse_history(session, trained, "--session"),
            repeat_items=repeat_items,
            rank_by=rank_by,
            **filters,
        )
    if output_path:
        row_count = write_table(batches, output_path)
        print(f"Wrote {row_count:,} of {trained.name}'s recommendations to {output_path}")
    else:
        _print_list(next(batches).to_pylist(), trained)


def explain_prediction(
    directory: Directory,
    item: Annotated[str, Option(help="The item's id.")],
    user: User = None,
    model: Model = None,
    context: Context = None,
    history: History = None,
    suite: Choice = None,
    study: Choice = None,
    dataset: Choice = None,
) -> None:
    """Show the evidence behind a prediction of CCANN, PMN, DKN, DeepCoNN or CITIES."""
    if user is None and not history:
        raise RecproofError("give --user or --history")
    from recproof.serving.evidence import EXPLAINERS
    from recproof.serving.loading import open_best

    trained = open_best(directory, [model.lower()] if model else EXPLAINERS, suite, study, dataset)
    evidence = trained.explain(
        user,
        item,
        context=parse_pairs("--context", context),
        history=_parse_history(history, trained),
    )
    print(f"By {trained.name}.")
    print_table((source, f"{weight: .4f}", text) for source, text, weight in evidence.to_numpy())


def export_data(
    directory: Annotated[Path, Argument(metavar="DIR", help="A workspace.")],
    output_directory: Annotated[Path, Option("--out", help="Gets a subdirectory per seed.")],
    format: Annotated[Literal["csv", "parquet"], Option(help="The file format.")] = "csv",
    model: Annotated[
        str | None, Option(help="Save this model, or `best`, to --out instead of the splits.")
    ] = None,
    suite: Choice = None,
    study: Choice = None,
    dataset: Choice = None,
) -> None:
    """Write a comparison's splits for another program, or save one of its models."""
    from recproof.serving.exporting import export_splits
    from recproof.serving.loading import find_current_runs, load

    if model:
        name = None if model == "best" else model
        trained = load(directory, name, suite=suite, study=study, dataset=dataset)
        trained.save(output_directory)
        print(f"Saved {trained.name} to {output_directory}")
        return
    published = find_current_runs(directory, suite, study, dataset)
    print(*export_splits(directory, published, output_directory, format), sep="\n")
