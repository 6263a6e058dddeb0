"""The manual's tables of settings and options match the source."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from recproof.core.settings import Settings

SCRIPT = Path(__file__).parents[2] / "scripts/generate_docs.py"
generator = SimpleNamespace(**runpy.run_path(str(SCRIPT)))


@pytest.mark.parametrize("page", generator.PAGES, ids=lambda page: page.name)
def test_page_is_current(page):
    text = page.read_text(encoding="utf-8")
    assert "<!-- generated: " in text
    assert text == generator.render_page(text), f"{page.name} is outdated. Run `make docs`."


def test_last_listed_default_of_each_setting_is_the_models_default():
    for model, settings_class in generator.get_bundled_classes().items():
        classes = [*generator.list_shared_classes(settings_class), settings_class]
        rows = [row for base in classes for row in generator.list_setting_rows(base)]
        actual = {name: default.partition(" (or ")[0] for name, default, _ in rows}
        expected = {
            f"`{name}`": generator.format_value(field.default)
            for name, field in settings_class.model_fields.items()
        }
        assert actual == expected, model


def test_setting_without_a_description_is_an_error():
    class Undescribed(Settings):
        width: int = 1

    with pytest.raises(ValueError, match=r"width of .* has no attribute docstring"):
        generator.list_setting_rows(Undescribed)
