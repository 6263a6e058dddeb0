"""Regenerates the manual's references of settings, commands and the Python API: `make docs`.

A page marks each generated block with `<!-- generated: NAME -->` and `<!-- end -->`.
"""

import ast
import inspect
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import typer.main
import yaml
from pydantic_core import to_jsonable_python

import recproof
from recproof.cli import app
from recproof.core.settings import Settings
from recproof.models.registry import get_settings_class, is_bundled, list_model_modules
from recproof.planning.params import Params, SuiteParams
from recproof.serving.vector_set import VectorSet
from recproof.serving.vectors import Vectors
from recproof.tasks.registry import list_task_specs

DOCS = Path(__file__).parents[1] / "docs"
PAGES = (DOCS / "settings.md", DOCS / "commands.md", DOCS / "python-api.md")
# Commands that have at least this many options in common share one table of them.
MIN_SHARED_OPTIONS = 10
API_METHODS = {
    *("predict", "recommend", "recommend_in_batches", "find_similar_items", "explain", "save"),
    *("load_vectors", "find_neighbours", "export"),
}
SETTING_COLUMNS = ("Setting", "Default", "Meaning")

type Row = Sequence[str]


def format_table(column_names: Row, rows: Iterable[Row]) -> str:
    header, *body = (
        "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"
        for row in (column_names, *rows)
    )
    return "\n".join([header, "|---" * len(column_names) + "|", *body])


def format_value(value: Any) -> str:
    text = yaml.safe_dump([to_jsonable_python(value)], default_flow_style=True)
    return f"`{text.strip()[1:-1]}`"


@cache
def read_descriptions(settings_class: type[Settings]) -> dict[str, str]:
    """Return the attribute docstrings of the class and its bases, by field name.

    They are parsed here because pydantic's `use_attribute_docstrings` would parse at every import.
    """
    descriptions = {}
    for base in reversed(settings_class.__mro__):
        if issubclass(base, Settings):
            (definition,) = ast.parse(textwrap.dedent(inspect.getsource(base))).body
            for statements in pairwise(definition.body):
                match statements:
                    case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                        descriptions[name] = " ".join(text.split())
    return descriptions


def list_choices(annotation: Any) -> list[Any]:
    annotation = getattr(annotation, "__value__", annotation)
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for argument in get_args(annotation) for choice in list_choices(argument)]


def list_setting_rows(settings_class: type[Settings], prefix: str = "") -> list[Row]:
    """Return a row for each field that the class itself declares or overrides."""
    descriptions, rows = read_descriptions(settings_class), []
    for name in inspect.get_annotations(settings_class):
        if field := settings_class.model_fields.get(name):
            if name not in descriptions:
                raise ValueError(f"{name} of {settings_class} has no attribute docstring")
            default = "per model" if field.is_required() else format_value(field.default)
            others = [format_value(c) for c in list_choices(field.annotation) if c != field.default]
            if others:
                default += f" (or {', '.join(others)})"
            rows.append((f"`{prefix}{name}`", default, descriptions[name]))
    return rows


def list_shared_classes(settings_class: type[Settings]) -> list[type[Settings]]:
    """Return the bases that declare fields. A later one overrides an earlier one."""
    bases = reversed(settings_class.__mro__[1:])
    return [base for base in bases if issubclass(base, Settings) and list_setting_rows(base)]


def get_bundled_classes() -> dict[str, Any]:
    return {name: get_settings_class(name) for name in list_model_modules() if is_bundled(name)}


def render_params() -> str:
    rows = [*list_setting_rows(Params), *list_setting_rows(SuiteParams, "suites.<suite>.")]
    return format_table(("Key", "Default", "Meaning"), rows)


def render_models() -> str:
    blocks = []
    for spec in list_task_specs():
        model_rows, setting_rows = [], []
        for model, settings_class in get_bundled_classes().items():
            if settings_class.task == spec.name:
                names = [base.__name__ for base in list_shared_classes(settings_class)]
                links = [f"[{name.removesuffix('Settings')}](#{name.lower()})" for name in names]
                tuned = [f"`{name}`" for name in settings_class.space]
                model_rows.append((f"`{model}`", ", ".join(links), ", ".join(tuned)))
                setting_rows += list_setting_rows(settings_class, f"{model}.")
        blocks += [
            f"### {spec.display_name.capitalize()} models",
            format_table(("Model", "Shared settings", "Tuned"), model_rows),
            format_table(SETTING_COLUMNS, setting_rows),
        ]
    return "\n\n".join(blocks)


def render_shared_settings() -> str:
    model_classes = get_bundled_classes().values()
    blocks = []
    for base in dict.fromkeys(b for model in model_classes for b in list_shared_classes(model)):
        summary = inspect.getdoc(base).partition("\n")[0]
        blocks += [
            f"### {base.__name__}",
            f"{summary} Defined in `{base.__module__}`.",
            format_table(SETTING_COLUMNS, list_setting_rows(base)),
        ]
    return "\n\n".join(blocks)


def iterate_commands(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from iterate_commands(command, f"{prefix}{name} ")
        else:
            yield prefix + name, command


def list_option_rows(name: str, command: Any) -> list[Row]:
    """Return the arguments and options as `--help` prints them."""
    context = command.make_context(name, [], resilient_parsing=True)
    records = filter(None, (parameter.get_help_record(context) for parameter in command.params))
    return [(f"`{usage}`", " ".join(text.split()).replace("<", "\\<")) for usage, text in records]


def render_commands() -> str:
    commands = dict(iterate_commands(typer.main.get_command(app)))
    rows = {name: list_option_rows(name, command) for name, command in commands.items()}
    rows_by_commands = defaultdict(list)
    for row in dict.fromkeys(row for name in commands for row in rows[name]):
        rows_by_commands[tuple(name for name in commands if row in rows[name])].append(row)
    shared_blocks, notes = [], defaultdict(str)
    for names, shared_rows in rows_by_commands.items():
        if len(names) > 1 and len(shared_rows) >= MIN_SHARED_OPTIONS:
            title = f"Options of {' and '.join(names)}"
            shared_blocks += [f"## {title}", format_table(("Option", "Meaning"), shared_rows)]
            for name in names:
                rows[name] = [row for row in rows[name] if row not in shared_rows]
                notes[name] += f"\nSee also [{title}](#{title.lower().replace(' ', '-')})."
    blocks = []
    for name, command in commands.items():
        blocks += [
            f"## recproof {name}",
            command.help + notes[name],
            format_table(("Option", "Meaning"), rows[name]),
        ]
    return "\n\n".join([*blocks, *shared_blocks])


def format_signature(function: Any) -> str:
    """Return the parameters and their defaults. The docstring describes their types."""
    signature = inspect.signature(function)
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in signature.parameters.values()
        if parameter.name != "self"
    ]
    text = str(signature.replace(parameters=parameters, return_annotation=signature.empty))
    return re.sub(r"<\w+\.(\w+):.*?>", r"\1", text)


def format_docstring(member: Any) -> str:
    """Convert a docstring's sections to Markdown lists."""
    text = re.sub(r"\n {8}", " ", inspect.getdoc(member))
    text = re.sub(r"(?m)^ {4}(\*{0,2}\w+): ", r"- `\1`: ", text)
    return re.sub(r"(?m)^ {4}", "", re.sub(r"(?m)^(\w+):$", r"**\1**\n", text))


def render_api() -> str:
    blocks = []
    for member in [*(getattr(recproof, name) for name in recproof.__all__), Vectors, VectorSet]:
        name = (
            f"recproof.{member.__name__}"
            if member.__name__ in recproof.__all__
            else member.__name__
        )
        if inspect.isfunction(member):
            blocks += [
                f"## {name}",
                f"`{name}{format_signature(member)}`",
                format_docstring(member),
            ]
            continue
        blocks += [f"## {name}", format_docstring(member)]
        for method_name, method in vars(member).items():
            if inspect.isfunction(method) and method_name in API_METHODS:
                signature = f"`{method_name}{format_signature(method)}`"
                blocks += [
                    f"### {member.__name__}.{method_name}",
                    signature,
                    format_docstring(method),
                ]
    return "\n\n".join(blocks)


RENDERERS = {
    "api": render_api,
    "params": render_params,
    "models": render_models,
    "shared-settings": render_shared_settings,
    "commands": render_commands,
}


def render_page(text: str) -> str:
    return re.sub(
        r"(<!-- generated: (\S+) -->).*?(<!-- end -->)",
        lambda match: f"{match[1]}\n\n{RENDERERS[match[2]]()}\n\n{match[3]}",
        text,
        flags=re.DOTALL,
    )


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(render_page(page.read_text(encoding="utf-8")), encoding="utf-8")
