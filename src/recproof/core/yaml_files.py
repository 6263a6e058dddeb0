"""Read and merge YAML settings files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from recproof.core.errors import RecproofError

MAX_BYTES = 1_000_000
MAX_SCALAR_LENGTH = 20_000
# These three limits apply to the document with all aliases expanded.
MAX_NODE_COUNT = 100_000
MAX_CHARACTER_COUNT = 2_000_000
MAX_DEPTH = 50


class _Loader(yaml.CSafeLoader):
    """Rejects duplicate keys, of which PyYAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen_keys = set()
        for key, _ in node.value:
            if str(key.value) in seen_keys:
                raise yaml.MarkedYAMLError(
                    problem=f"'{key.value}' is set twice", problem_mark=key.start_mark
                )
            seen_keys.add(str(key.value))
        return super().construct_mapping(node, deep)

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, OverflowError):
            # PyYAML lets conversion errors escape, as for the date 2024-13-45.
            problem = f"the value is not a valid {node.tag.rpartition(':')[2]}"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None


@dataclass
class _ExpandedSize:
    node_count: int = 1
    character_count: int = 0
    depth: int = 0

    def add_child(self, child: "_ExpandedSize") -> None:
        self.node_count += child.node_count
        self.character_count += child.character_count
        self.depth = max(self.depth, child.depth + 1)


def _check_limits(content: bytes) -> None:
    """Measure the expanded document from parser events, without recursion or expansion."""
    anchored_sizes: dict[str | None, _ExpandedSize] = {}
    open_collections: list[tuple[str | None, _ExpandedSize]] = []
    total = _ExpandedSize(node_count=0)
    for event in yaml.parse(content, _Loader):
        if isinstance(event, yaml.CollectionEndEvent):
            anchor, size = open_collections.pop()
            anchored_sizes[anchor] = size
        elif isinstance(event, yaml.NodeEvent):
            size = _measure_node(event, anchored_sizes)
            total.add_child(size)
            for value, limit, unit in (
                (total.node_count, MAX_NODE_COUNT, "keys and values"),
                (total.character_count, MAX_CHARACTER_COUNT, "characters"),
                (len(open_collections) + size.depth, MAX_DEPTH, "levels of nesting"),
            ):
                if value > limit:
                    raise _create_error(event, f"more than {limit:,} {unit}, with aliases expanded")
            if isinstance(event, yaml.CollectionStartEvent):
                open_collections.append((event.anchor, size))
                continue
            anchored_sizes[event.anchor] = size
        else:
            continue
        if open_collections:
            open_collections[-1][1].add_child(size)


def _measure_node(
    event: yaml.NodeEvent, anchored_sizes: dict[str | None, _ExpandedSize]
) -> _ExpandedSize:
    if isinstance(event, yaml.AliasEvent):
        if event.anchor not in anchored_sizes:
            raise _create_error(event, f"the alias *{event.anchor} is undefined or recursive")
        return anchored_sizes[event.anchor]
    length = len(event.value) if isinstance(event, yaml.ScalarEvent) else 0
    if length > MAX_SCALAR_LENGTH:
        raise _create_error(event, f"a value has more than {MAX_SCALAR_LENGTH:,} characters")
    return _ExpandedSize(character_count=length)


def _create_error(event: Any, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)


def parse_yaml(content: bytes, source: object) -> Any:
    """Parse one YAML document within the limits. Error messages start with `source`."""
    if len(content) > MAX_BYTES:
        raise RecproofError(f"{source}: the YAML is larger than {MAX_BYTES:,} bytes")
    try:
        _check_limits(content)
        return yaml.load(content, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise RecproofError(f"{source}{line}: {error.problem}") from None
    except yaml.YAMLError as error:
        raise RecproofError(f"{source}: cannot be read ({' '.join(str(error).split())})") from None


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            values = parse_yaml(file.read(MAX_BYTES + 1), path)
    except OSError as error:
        raise RecproofError(f"{path}: cannot be read ({error})") from None
    if not isinstance(values, dict | None):
        raise RecproofError(f"{path}: expected `name: value` lines")
    return values or {}


def merge_mappings(*layers: dict[str, Any]) -> dict[str, Any]:
    """Merge recursively. Later layers take precedence, and None overrides nothing."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            if isinstance(value, dict):
                base_value = merged.get(key)
                merged[key] = merge_mappings(
                    base_value if isinstance(base_value, dict) else {}, value
                )
            elif value is not None:
                merged[key] = value
    return merged
