"""docs/your-paper.md: its example runs, and its reference matches the code."""

import re
import runpy
from pkgutil import resolve_name
from types import SimpleNamespace

import pytest
import yaml
from workspaces import PROJECT, Workspace

from recproof.planning.outputs import OUTPUT_CLASSES, Output
from recproof.planning.study import Claim, Protocol, Row, Study
from recproof.tasks.registry import list_task_specs

PAGE = (PROJECT / "docs/your-paper.md").read_text()
generator = SimpleNamespace(**runpy.run_path(str(PROJECT / "scripts/generate_docs.py")))


def get_section(title):
    return PAGE.partition(f"# {title}\n")[2].partition("\n#")[0]


def parse_table_rows(text):
    """Map the name in the first cell of each table row to the other cells."""
    rows = re.findall(r"^\| `([\w.-]+)` \|(.*)\|$", text, re.MULTILINE)
    return {name: [cell.strip() for cell in cells.split("|")] for name, cells in rows}


def format_key_table(settings_class):
    """Return the Markdown table of the fields that have an attribute docstring."""
    rows = [
        (f"`{name}`", format_default(settings_class.model_fields[name]), description)
        for name, description in generator.read_descriptions(settings_class).items()
    ]
    return generator.format_table(("Key", "Default", "Meaning"), rows)


def format_default(field):
    if field.is_required():
        return "required"
    is_empty = field.default in (None, "", []) or isinstance(field.default, dict)
    return "" if is_empty else generator.format_value(field.default)


@pytest.mark.slow
def test_example_publishes_tables_and_verdict(tmp_path):
    workspace, variables = Workspace(tmp_path), {"PYTHONPATH": str(PROJECT / "src")}
    for caption, language, code in re.findall(r"(.*)\n\n```(\w+)\n((?s:.*?))```", PAGE):
        if language == "sh":
            outcome = workspace.run("bash", "-e", "-c", code, **variables)
            workspace = Workspace(tmp_path / "lab")
        else:
            path = workspace.root / re.match(r"Save this as `(.*?)`", caption)[1]
            assert path.exists()
            path.write_text(code)
    assert outcome.trained == ["dcn"] * 4 + ["deepfm"] * 2
    assert re.search(r"\| LR \| not run \| not run \| 0\.4474 \|", outcome.output)
    assert "Cross layers lower the log loss" in outcome.output
    assert "untestable" not in workspace.read("results/demo/claims.csv")
    assert workspace.read_score("DCN") > 0.6


@pytest.mark.parametrize("settings_class", [Study, Row, Claim, Output])
def test_key_table_is_current(settings_class):
    table = format_key_table(settings_class)
    assert f"\n\n{table}\n\n" in PAGE, f"Update docs/your-paper.md to:\n{table}"
    internal_names = {"tuned", "omitted_outputs"}
    assert parse_table_rows(table).keys() == settings_class.model_fields.keys() - internal_names


def test_protocol_table_lists_every_key_with_its_default():
    rows = parse_table_rows(get_section("`protocols`"))
    defaults = {name: yaml.safe_load(cells[0].strip("`")) for name, cells in rows.items()}
    assert defaults == Protocol().model_dump()


def test_output_table_lists_every_output_type_with_its_keys():
    rows = parse_table_rows(get_section("`outputs`").partition("| Keys |")[2])
    assert rows.keys() == OUTPUT_CLASSES.keys()
    for name, (figure, _, keys) in rows.items():
        fields = OUTPUT_CLASSES[name].model_fields
        required_names = {key for key, field in fields.items() if field.is_required()}
        assert set(re.findall(r"\*\*`(\w+)`", keys)) == required_names - {"kind", "title"}
        assert set(re.findall(r"`(\w+)`", keys)) >= fields.keys() - Output.model_fields.keys()
        assert bool(figure) == OUTPUT_CLASSES[name].has_figure


def test_task_table_lists_every_metric():
    rows = parse_table_rows(get_section("Tasks"))
    for spec in list_task_specs():
        assert tuple(re.findall(r"`(.*?)`", rows[spec.name][0])) == spec.metric_names


def test_model_reference_names_existing_classes_and_settings():
    reference = PAGE.partition("## Model reference")[2].partition("## Study reference")[0]
    paths = re.findall(
        r"`((?:\w*settings|click|rating|next_item|layers|backbones)\.[\w.]+)`", reference
    )
    assert len(paths) > 15
    assert all(resolve_name(f"recproof.models.{path}") for path in paths)
    section = get_section("Inherited settings")
    common_names = re.findall(r"`([a-z_]+)`", section.partition("|")[0])
    for path, (cell,) in parse_table_rows(section).items():
        fields = resolve_name(f"recproof.models.{path}").model_fields
        assert {*common_names, *re.findall(r"`([a-z_]+)`", cell)} <= fields.keys()
