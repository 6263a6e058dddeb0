from pathlib import Path

import pytest

from recproof.planning import syntax_summary
from recproof.planning.syntax_summary import summarize_syntax

PATH = Path("model.py")
SOURCE = b"import a.b\nfrom . import c\ndef f():\n    from . import d\n    return 1\n"


@pytest.fixture(autouse=True)
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "recproof"


def test_cached_summary_is_read_without_parsing(monkeypatch):
    expected = summarize_syntax(SOURCE, PATH)
    assert (expected.imports, expected.from_imports) == (["a.b"], {".": ["c", "d"]})
    monkeypatch.delattr(syntax_summary, "_compute_summary")
    assert summarize_syntax(SOURCE, PATH) == expected


def test_edit_of_equal_length_changes_the_summary():
    assert summarize_syntax(SOURCE, PATH) != summarize_syntax(SOURCE.replace(b"1", b"2"), PATH)


@pytest.mark.parametrize("content", [b"", b'{"serialized_tree": "Mod', b"[]", b"{}", b"\xff"])
def test_damaged_entry_is_recomputed(cache_directory, content):
    expected = summarize_syntax(SOURCE, PATH)
    (entry_path,) = cache_directory.rglob("*.json")
    entry_path.write_bytes(content)
    assert summarize_syntax(SOURCE, PATH) == expected


def test_unwritable_cache_is_ignored(cache_directory):
    cache_directory.touch()
    assert summarize_syntax(SOURCE, PATH).imports == ["a.b"]
