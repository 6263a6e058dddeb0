"""Reviews from a page's schema.org markup, as JSON-LD or as microdata."""

import re
from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from parsel import Selector

from recproof.data.crawler.addresses import resolve_url
from recproof.data.crawler.markup import (
    Entity,
    extract_json_ld,
    extract_microdata,
    get_element_value,
)
from recproof.data.crawler.page_limits import CharacterCounter
from recproof.data.crawler.ratings import MAX_STARS, parse_number, parse_rating
from recproof.data.io.values import parse_text

_REVIEW_TYPE = re.compile(r"(?:^|[/:])(?:User|Critic)?Review/?$")
_REVIEW_PROPERTIES = ("review", "reviews", "subjectOf")


@dataclass
class _Review:
    # The fields of `pages.PageReview`, and `profile`.
    values: dict[str, Any]
    # Each URL and name that the markup gives to the author, and to the item.
    author_aliases: list[str]
    item_aliases: list[str]


def extract_reviews(document: Selector, base_url: str) -> list[dict[str, Any]]:
    """Return each review once, even if the page marks it up several times."""
    page_url = (
        resolve_url(base_url, document.xpath("//link[@rel='canonical']/@href").get("")) or base_url
    )
    json_ld, microdata = (
        list(_Graph(extract(document), base_url, page_url).read_reviews())
        for extract in (extract_json_ld, extract_microdata)
    )
    # If each syntax describes one item, it is the same item, however they spell it.
    is_single_item = all(
        len({review.values["item"] for review in reviews}) == 1 for reviews in (json_ld, microdata)
    )
    return _merge_duplicates(json_ld + microdata, is_single_item)


def _merge_duplicates(reviews: list[_Review], is_single_item: bool) -> list[dict[str, Any]]:
    unique_reviews: list[dict[str, Any]] = []
    reviews_by_key: dict[tuple[Any, ...], dict[str, Any]] = {}
    for review in reviews:
        values = review.values
        text_prefix = "".join(parse_text(values["text"]).split())[:20]
        item_aliases = [""] if is_single_item else review.item_aliases
        keys = list(product(review.author_aliases, item_aliases, [values["rating"]], [text_prefix]))
        for earlier in filter(None, map(reviews_by_key.get, keys)):
            # Equal display names with different profiles are different authors.
            if len({earlier["profile"], values["profile"]} - {None}) < 2:
                text = max(earlier["text"] or "", values["text"] or "", key=len)
                earlier |= {name: values[name] for name in values if earlier[name] is None}
                earlier |= {"text": text, "user": earlier["profile"] or earlier["user"]}
                values = earlier
                break
        else:
            unique_reviews.append(values)
        reviews_by_key |= dict.fromkeys(keys, values)
    return unique_reviews


class _Graph:
    """The entities of one syntax, with references by `@id` resolved."""

    def __init__(self, entities: list[Entity], base_url: str, page_url: str) -> None:
        self.entities, self.base_url, self.page_url = entities, base_url, page_url
        self.character_counter = CharacterCounter()
        self.entities_by_id: dict[str, Entity] = {}
        # Keyed by a review's `id()`, and by its `@id`.
        self.items_by_review: dict[int | str | None, Entity] = {}
        for entity in entities:
            if identifier := self.get_url(entity, "@id"):
                self.entities_by_id.setdefault(identifier, {}).update(entity)
            for name in _REVIEW_PROPERTIES:
                for review in _wrap_in_list(entity.get(name, [])):
                    self.items_by_review[id(review)] = entity
                    reference = review if isinstance(review, dict) else {"@id": review}
                    if review_id := self.get_url(reference, "@id"):
                        self.items_by_review[review_id] = entity

    def read_reviews(self) -> Iterator[_Review]:
        for entity in self.entities:
            if any(_REVIEW_TYPE.search(str(name)) for name in _wrap_in_list(entity.get("@type"))):
                yield self.read_review(entity)

    def read_review(self, entity: Entity) -> _Review:
        review = self.resolve_entity(entity)
        author = self.resolve_entity(review.get("author"))
        item = self.resolve_entity(
            review.get("itemReviewed")
            or self.items_by_review.get(id(entity))
            or self.items_by_review.get(self.get_url(entity, "@id"))
        )
        profile = self.get_url(author, "url")
        author_aliases = _drop_missing(
            profile, self.get_text(author, "name"), self.get_global_id(author)
        )
        item_aliases = _drop_missing(
            self.get_url(item, "url"), self.get_global_id(item), self.get_text(item, "name")
        )
        values = {
            "user": next(iter(author_aliases), None),
            "profile": profile,
            "item": next(iter(item_aliases), None),
            "rating": self.read_rating(self.resolve_entity(review.get("reviewRating"))),
            "text": self.get_text(review, "reviewBody") or self.get_text(review, "description"),
            "time": self.get_text(review, "datePublished"),
        }
        return _Review(values, author_aliases, item_aliases)

    def read_rating(self, rating: Mapping[str, Any]) -> float | None:
        value, best, worst = (
            self.get_text(rating, name) for name in ("ratingValue", "bestRating", "worstRating")
        )
        if value is None:
            return None
        best_value = parse_number(best or "0") or MAX_STARS
        return parse_rating(value, best_value, parse_number(worst) if worst else None)

    def resolve_entity(self, value: Any) -> Mapping[str, Any]:
        """Return the entity that `value` is or refers to. Other text is an entity's name."""
        value = _get_first(value)
        reference = value if isinstance(value, dict) else {"@id": value}
        referenced = self.entities_by_id.get(self.get_url(reference, "@id") or "", {})
        if isinstance(value, dict):
            return ChainMap(value, referenced) if referenced else value
        return referenced or {"name": value}

    def get_global_id(self, entity: Mapping[str, Any]) -> str | None:
        """A blank node's `@id` identifies nothing outside its page."""
        identifier = self.get_url(entity, "@id")
        return None if not identifier or identifier.startswith("_:") else identifier

    def get_url(self, entity: Mapping[str, Any], name: str) -> str | None:
        reference = self.get_text(entity, name)
        if not reference or reference.startswith("_:"):
            return reference
        # All pages of one item share its canonical URL, and so its `#product`.
        base_url = self.page_url if reference.startswith("#") else self.base_url
        self.character_counter.add_texts(base_url)
        return resolve_url(base_url, reference) or reference

    def get_text(self, entity: Mapping[str, Any], name: str) -> str | None:
        if name not in entity:
            return None
        value = _get_first(entity[name])
        if isinstance(value, dict):
            value = value.get("@value", value.get("@id"))
        if value is None or isinstance(value, dict | list):
            return None
        text = str(value) if isinstance(value, str | int | float) else get_element_value(value)
        self.character_counter.add_texts(text)
        return text.strip() or None


def _wrap_in_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _get_first(value: Any) -> Any:
    return (value[0] if value else None) if isinstance(value, list) else value


def _drop_missing(*values: str | None) -> list[str]:
    return [value for value in values if value]
