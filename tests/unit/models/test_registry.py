"""Model lookup, and the declarations that replace inference from docstrings and imports."""

import subprocess
import sys

import pytest

from recproof import tasks
from recproof.core.errors import RecproofError
from recproof.models import plugins, rating, registry
from recproof.models.registry import get_display_name, get_settings_class, list_model_modules
from recproof.planning.source_digest import analyze_source

PLUGIN_SOURCE = """
from recproof.models.{module} import {base} as Base
class Settings(Base): {body}
class Model: pass
"""


@pytest.fixture
def write_plugin(tmp_path, monkeypatch):
    monkeypatch.setattr(plugins, "__path__", [])
    monkeypatch.setattr(tasks, "__path__", list(tasks.__path__))
    plugins.set_plugin_workspace(tmp_path)
    directory = tmp_path / plugins.PLUGIN_DIRECTORY
    directory.mkdir(parents=True)
    yield lambda name="example", **fields: (directory / f"{name}.py").write_text(
        PLUGIN_SOURCE.format(**fields)
    )
    for name in ("example", "pop"):
        sys.modules.pop(f"{plugins.__name__}.{name}", None)


@pytest.mark.parametrize("model", [*filter(registry.is_bundled, list_model_modules())])
def test_bundled_model_declarations_match_its_source(model):
    settings_class = get_settings_class(model)
    assert "display_name" in vars(settings_class)
    names = [model, *settings_class().get_bases().values()]
    modules = tuple(get_settings_class(name).get_implementation_module() for name in names)
    libraries = {module.partition(".")[0] for module in analyze_source(modules).imports}
    assert settings_class.uses_torch == ("torch" in libraries)


def test_plugin_without_declarations_keeps_its_name_and_can_use_a_gpu(write_plugin):
    write_plugin(module="settings", base="RatingSettings", body="pass")
    assert get_display_name("example") == "example"
    assert get_settings_class("example").uses_torch


@pytest.mark.parametrize(("body", "expected"), [("pass", "example"), ("display_name = 'X'", "X")])
def test_display_name_is_not_inherited(write_plugin, body, expected):
    write_plugin(module="rating.pmf", base="Settings", body=body)
    assert get_display_name("example") == expected


def test_plugin_replaces_the_bundled_model_of_its_name(write_plugin):
    bundled_class = get_settings_class("pop")
    bundled_record = {"settings": {"name": "pop"}}
    plugin_record = bundled_record | {"code": "digest"}
    with pytest.raises(RecproofError, match=r"plugin workflow/models/pop\.py, which is missing"):
        registry.get_run_settings_class(plugin_record)
    write_plugin("pop", module="settings", base="RatingSettings", body="pass")
    assert not registry.is_bundled("pop")
    assert get_settings_class("pop").__module__ == list_model_modules()["pop"]
    assert get_settings_class("pop").task == "rating"
    assert registry.get_run_settings_class(plugin_record) is get_settings_class("pop")
    assert registry.get_run_settings_class(bundled_record) is bundled_class


def test_shared_module_is_not_a_bundled_model(tmp_path, monkeypatch):
    (tmp_path / "shared.py").touch()
    monkeypatch.setattr(rating, "__path__", [*rating.__path__, str(tmp_path)])
    assert "shared" not in registry._find_bundled_modules.__wrapped__()


def test_import_ignores_plugins_in_the_working_directory(write_plugin, tmp_path):
    write_plugin(module="settings", base="RatingSettings", body="pass")
    code = "import recproof.models.registry as r; assert 'example' not in r.list_model_modules()"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


@pytest.mark.parametrize("name", ["Settings", "Model"])
def test_error_names_the_missing_class(write_plugin, tmp_path, name):
    write_plugin(module="settings", base="RatingSettings", body="pass")
    path = tmp_path / plugins.PLUGIN_DIRECTORY / "example.py"
    path.write_text(path.read_text().replace(f"class {name}", "class Other"))
    with pytest.raises(RecproofError, match=rf"example\.py must define a class `{name}`"):
        get_settings_class("example")
