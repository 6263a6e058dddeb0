import pytest

from recproof.core.errors import RecproofError
from recproof.core.yaml_files import MAX_BYTES, MAX_DEPTH, read_yaml


def format_alias_chain(template, level_count, first_value="{x: 1}"):
    """Return a document in which each level refers to the previous level through `template`."""
    levels = (
        f"a{level}: &a{level} {template.replace('@', f'*a{level - 1}')}"
        for level in range(1, level_count)
    )
    return "\n".join([f"a0: &a0 {first_value}", *levels])


INVALID_DOCUMENTS = {
    "list aliases": (format_alias_chain("[@, @, @]", 30), "line 10: more than 100,000 keys"),
    "mapping aliases": (format_alias_chain("{x: @, y: @}", 30), "more than 100,000 keys"),
    "merge keys": (format_alias_chain("{<<: [@, @]}", 20), "more than 100,000 keys"),
    "text aliases": (format_alias_chain("[@, @]", 10, "x" * 10_000), "2,000,000 characters"),
    "nested aliases": (format_alias_chain("[@]", 99), "more than 50 levels"),
    "recursive alias": ("a: &a [*a]", r"line 1: the alias \*a is undefined or recursive"),
    "nested lists": ("a: " + "[" * 900_000, "line 1: .*nesting"),
    "base-60 integer": ("a: 1" + ":1" * 400_000, "line 1: a value has more than 20,000"),
    "large file": ("#" * (MAX_BYTES + 1), "larger than 1,000,000 bytes"),
    "invalid date": ("a: 1\nb: 2024-13-45", "line 2: the value is not a valid timestamp"),
    "invalid boolean": ("a: !!bool maybe", "line 1: the value is not a valid bool"),
}


@pytest.mark.parametrize("name", INVALID_DOCUMENTS)
def test_read_yaml_rejects_invalid_document(tmp_path, name):
    text, expected_message = INVALID_DOCUMENTS[name]
    (tmp_path / "params.yaml").write_text(text)
    with pytest.raises(RecproofError, match=f"params.yaml.*{expected_message}"):
        read_yaml(tmp_path / "params.yaml")


def test_read_yaml_expands_aliases_within_limits(tmp_path):
    nested_list = "[" * (MAX_DEPTH - 1) + "]" * (MAX_DEPTH - 1)
    (tmp_path / "a.yaml").write_text(f"a: &a {{x: 1}}\nb: {{<<: *a, y: *a}}\nc: {nested_list}")
    assert read_yaml(tmp_path / "a.yaml")["b"] == {"x": 1, "y": {"x": 1}}
