"""Extracts a page's JSON-LD and microdata as flat lists of entities, in linear time."""

from collections.abc import Iterator
from typing import Any

from extruct.jsonld import JsonLdExtractor
from parsel import Selector

from recproof.data.crawler.page_limits import (
    MAX_DEPTH,
    MarkupError,
    check_node_count,
    create_depth_error,
)

# Property name to value. A microdata value is a list of entities and of lxml elements.
Entity = dict[str, Any]

_VALUE_ATTRIBUTES = {
    **dict.fromkeys(("a", "area", "link"), "href"),
    **dict.fromkeys(("data", "meter"), "value"),
    "time": "datetime",
}


def extract_json_ld(document: Selector) -> list[Entity]:
    """Return every JSON object. A malformed block is skipped unless it mentions a review."""
    values = []
    for script in document.xpath('//script[@type="application/ld+json"]'):
        try:
            values += JsonLdExtractor().extract_items(script.root)
        except RecursionError:
            raise create_depth_error() from None
        except ValueError:
            if 'Review"' in (script.root.text or ""):
                raise MarkupError("with reviews in malformed JSON-LD") from None
    entities: list[Entity] = []
    node_count = 0
    for _ in range(MAX_DEPTH):
        node_count += len(values)
        check_node_count(node_count)
        entities += (value for value in values if isinstance(value, dict))
        values = [child for value in values for child in _list_children(value)]
        if not values:
            return entities
    raise create_depth_error()


def _list_children(value: Any) -> Any:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def extract_microdata(document: Selector) -> list[Entity]:
    """Return every item. extruct takes quadratic time here, and exponential time on nesting."""
    entities: dict[Any, Entity] = {
        element: {"@type": element.get("itemtype", "").split(), "@id": element.get("itemid")}
        for element in document.root.iter("*")
        if element.get("itemscope") is not None
    }
    elements_by_id = {element.get("id"): element for element in _list_id_elements(document)[::-1]}
    depths, node_count = dict.fromkeys(entities, 1), 0
    for scope, entity in entities.items():
        if depths[scope] > MAX_DEPTH:
            raise create_depth_error()
        references = map(elements_by_id.get, scope.get("itemref", "").split())
        roots = [*scope, *(element for element in references if element is not None)]
        for element in _iterate_scope(roots, entities):
            names = element.get("itemprop", "").split()
            node_count += len(names) or 1
            check_node_count(node_count)
            if element in entities:
                depths[element] = depths[scope] + 1
            for name in names:
                if not name.startswith("@"):
                    entity.setdefault(name, []).append(entities.get(element, element))
    return list(entities.values())


def _list_id_elements(document: Selector) -> list[Any]:
    return [element for element in document.root.iter("*") if element.get("id")]


def _iterate_scope(roots: list[Any], entities: dict[Any, Entity]) -> Iterator[Any]:
    """Yield `roots` and their descendants in document order, without entering nested items."""
    stack = roots[::-1]
    while stack:
        element = stack.pop()
        if isinstance(element.tag, str):
            yield element
            if element not in entities:
                stack.extend(reversed(element))


def get_element_value(element: Any) -> str:
    attribute_value = element.get(_VALUE_ATTRIBUTES.get(element.tag, "content"))
    # Most elements are leaves, for which an XPath query would be most of the page's cost.
    if attribute_value or (len(element) == 0 and element.tag not in ("script", "style")):
        text = attribute_value or element.text or ""
    else:
        query = ".//text()[not(parent::script or parent::style)]"
        text = "".join(element.xpath(query, smart_strings=False))
    return " ".join(text.split())
