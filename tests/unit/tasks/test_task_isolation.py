"""A task is one package, and only its runtime is part of a training key."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import recproof
from recproof.models.registry import get_settings_class, is_bundled, list_model_modules
from recproof.planning.source_digest import analyze_source
from recproof.tasks import list_task_names
from recproof.tasks.registry import get_task_module, get_task_spec

SOURCE_ROOT = Path(recproof.__file__).parent
TASK_NAMES = list_task_names(include_plugins=False)
SPELLINGS = {*TASK_NAMES, *(name.replace("_", "-") for name in TASK_NAMES)}
# `rating` is also a column name, so it counts only in an expression that mentions a task.
UNAMBIGUOUS_SPELLINGS = SPELLINGS - {"rating"}


def collect_constants(nodes):
    return {
        child.value
        for node in filter(None, nodes)
        for child in getattr(node, "elts", [node])
        if isinstance(child, ast.Constant)
    }


def is_task_dispatch(node):
    match node:
        case ast.Compare():
            constants = collect_constants([node.left, *node.comparators])
            if constants & SPELLINGS and "task" in ast.unparse(node).lower():
                return True
        case ast.Dict():
            constants = collect_constants(node.keys)
        case ast.MatchValue():
            constants = collect_constants([node.value])
        case ast.Subscript(slice=ast.Name("task") | ast.Attribute(attr="task")):
            return True
        case ast.Subscript():
            constants = collect_constants([node.slice])
        case ast.Call(func=ast.Name("get_task_spec" | "load_task")):
            return bool(collect_constants(node.args))
        case _:
            return False
    return bool(constants & UNAMBIGUOUS_SPELLINGS)


def find_task_dispatches(source):
    return [ast.unparse(node) for node in ast.walk(ast.parse(source)) if is_task_dispatch(node)]


@pytest.mark.parametrize(
    "source",
    [
        'study.task != "rating"',
        'name in ("click", "other")',
        '{"rating": 1, "next-item": 2}',
        'SLICES["next_item"]',
        "LOSSES[study.task]",
        'get_task_spec("rating")',
        'match name:\n case "click": pass',
    ],
)
def test_scan_detects_dispatch(source):
    assert find_task_dispatches(source)


def test_no_module_outside_task_packages_dispatches_on_task_name():
    dispatches = {
        str(path): matches
        for path in SOURCE_ROOT.rglob("*.py")
        if path.parent.parent != SOURCE_ROOT / "tasks"
        if (matches := find_task_dispatches(path.read_bytes()))
    }
    assert dispatches == {}


def test_specs_import_no_numerical_library():
    code = (
        "import sys; from recproof.tasks.registry import list_task_specs; list_task_specs(); "
        "print(sorted({'numpy', 'pandas', 'pyarrow', 'torch'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize("task", TASK_NAMES)
def test_training_key_covers_no_caption_metric_or_parser(task):
    settings_classes = map(get_settings_class, filter(is_bundled, list_model_modules()))
    models = [cls.get_implementation_module() for cls in settings_classes if cls.task == task]
    modules = ("recproof.stages.train", get_task_module(task, "runtime"), *models)
    paths = {path.relative_to(SOURCE_ROOT) for path in analyze_source(modules).paths}
    assert Path("tasks", task, "runtime.py") in paths
    excluded_patterns = [
        "tasks/**/spec.py",
        "tasks/*/evaluation.py",
        "evaluation/*metrics.py",
        "evaluation/estimates.py",
        "evaluation/settings.py",
        *(f"data/{package}/**" for package in ("io", "readers", "custom")),
    ]
    assert [path for path in paths if any(map(path.full_match, excluded_patterns))] == []


@pytest.mark.parametrize("task", TASK_NAMES)
def test_spec_refers_to_existing_metrics_and_models(task):
    spec = get_task_spec(task)
    assert spec.name == task
    assert {spec.main_score[0], *spec.default_table["metrics"]} <= set(spec.metric_names)
    assert all(get_settings_class(model).serves_task(task) for model in spec.baselines)
