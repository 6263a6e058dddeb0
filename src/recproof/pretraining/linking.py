"""Link title words to entities, by the data set's mentions or else by entity name."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from recproof.core.errors import RecproofError
from recproof.data.events import IntArray
from recproof.data.graphs import ENTITY_COLUMNS, NAMES, TRIPLES
from recproof.data.items import MENTIONS, Mention
from recproof.data.words import find_title_tokens, split_words
from recproof.pretraining.context import Context
from recproof.pretraining.knowledge_settings import Linking

NO_ENTITY = -1
# Headlines often omit these words from a name.
_OPTIONAL_WORDS = frozenset({"the", "of", "and"})
# Above this mean number of listings per name and entity, the listings are mention counts.
_MENTION_COUNT_RATIO = 2
# The largest value tried that loses no recall on held-out training titles of the Bing sample.
_MIN_LINK_PROBABILITY = 0.02


class Linker:
    """Matches entity names in titles, ignoring punctuation.

    Matches do not overlap: longer ones take precedence, then earlier ones. An ambiguous name
    resolves to the entity with the most listings of it, then the most triples, then the lowest id.
    If `names` lists each mention, a name with under `_MIN_LINK_PROBABILITY` listings per title of
    `training_titles` that contains it is a common word, and is not linked.
    """

    def __init__(
        self,
        names: Iterable[tuple[str, str]],
        triple_counts: Mapping[str, int],
        training_titles: Iterable[str] = (),
    ) -> None:
        listing_counts: Counter[tuple[tuple[str, ...], str]] = Counter()
        name_counts: Counter[tuple[str, ...]] = Counter()
        self.lowercase_names: set[tuple[str, ...]] = set()
        for (entity, name), count in Counter(names).items():
            words = tuple(split_words(name))
            listing_counts[words, entity] += count
            name_counts[words] += count
            if name == name.lower():
                self.lowercase_names.add(words)
        self.entities: dict[tuple[str, ...], str] = {}
        for words, entity in sorted(
            listing_counts,
            key=lambda pair: (-listing_counts[pair], -triple_counts.get(pair[1], 0), pair[1]),
        ):
            self.entities.setdefault(words, entity)
        for words, entity in list(self.entities.items()):
            alias = tuple(word for word in words if word not in _OPTIONAL_WORDS)
            if alias not in self.entities:
                self.entities[alias], name_counts[alias] = entity, name_counts[words]
        self.lengths = sorted({len(words) for words in self.entities} - {0}, reverse=True)
        if listing_counts.total() > _MENTION_COUNT_RATIO * len(listing_counts):
            for words, title_count in self._count_titles(training_titles).items():
                if name_counts[words] < _MIN_LINK_PROBABILITY * title_count:
                    del self.entities[words]

    def _count_titles(self, titles: Iterable[str]) -> Counter[tuple[str, ...]]:
        """Return, for each name, the number of distinct titles that contain it."""
        title_counts: Counter[tuple[str, ...]] = Counter()
        for words in map(split_words, set(titles)):
            ngrams = {
                tuple(words[start : start + length])
                for length in self.lengths
                for start in range(len(words) - length + 1)
            }
            title_counts.update(ngram for ngram in ngrams if ngram in self.entities)
        return title_counts

    def link_title(self, title: str) -> list[str | None]:
        """In a title with capitals, a capitalized one-word name matches no lower-case word."""
        tokens, has_capitals = find_title_tokens(title), title != title.lower()
        common_word_indices = {
            index
            for index, (word, start, end) in enumerate(tokens)
            if has_capitals and title[start:end].islower() and (word,) not in self.lowercase_names
        }
        return self.link_words([token.word for token in tokens], common_word_indices)

    def link_words(
        self, words: Sequence[str], common_word_indices: Container[int] = ()
    ) -> list[str | None]:
        """A word at `common_word_indices` links only as part of a longer name."""
        word_entities: list[str | None] = [None] * len(words)
        for length in self.lengths:
            for start in range(len(words) - length + 1):
                if length == 1 and start in common_word_indices:
                    continue
                span = slice(start, start + length)
                if (entity := self.entities.get(tuple(words[span]))) and not any(
                    word_entities[span]
                ):
                    word_entities[span] = [entity] * length
        return word_entities


def link_mentions(title: str, mentions: Sequence[Mention]) -> list[str | None]:
    """Return, for each word of `title`, the entity of the last overlapping mention."""
    return [
        next((m.entity for m in reversed(mentions) if m.start < end and start < m.end), None)
        for _, start, end in find_title_tokens(title)
    ]


@dataclass(frozen=True)
class Links:
    # For each word of `Titles`, an index into `entities`, or `NO_ENTITY`.
    entity_indices: IntArray
    entities: pa.Array

    @classmethod
    def load(cls, directory: Path) -> "Links":
        entities = pq.ParquetFile(directory / "entities.parquet").read()["entity"].combine_chunks()
        return cls(np.load(directory / "links.npy"), entities)

    def get_title_entities(self, offsets: IntArray) -> tuple[IntArray, IntArray]:
        """Return the distinct (title index, entity index) pairs as two arrays, sorted by title."""
        titles = np.arange(len(offsets) - 1).repeat(np.diff(offsets))
        pairs = np.column_stack([titles, self.entity_indices])[self.entity_indices != NO_ENTITY]
        titles, entities = np.unique(pairs, axis=0).T
        return titles, entities


def _create_linker(
    names: pa.Table | None, triples: pa.Table | None, training_titles: list[str]
) -> Linker:
    if names is None:
        raise RecproofError("the titles have no mentions, and there is no file of entity `names`")
    triple_counts = Counter(
        entity for end in ENTITY_COLUMNS if triples for entity in triples[end].to_pylist()
    )
    return Linker(zip(*names.to_pydict().values(), strict=True), triple_counts, training_titles)


def link_titles(
    catalogue: pa.Table,
    names: pa.Table | None,
    triples: pa.Table | None,
    training_item_count: int | None = None,
) -> Iterable[list[str | None]]:
    """Yield, for each title of `catalogue`, the entity of each word."""
    titles = catalogue["title"].fill_null("").to_pylist()
    if MENTIONS in catalogue.schema.names:
        mentions = ([Mention(**m) for m in row or ()] for row in catalogue[MENTIONS].to_pylist())
        return (link_mentions(*pair) for pair in zip(titles, mentions, strict=True))
    return map(_create_linker(names, triples, titles[:training_item_count]).link_title, titles)


def fit_step(settings: Linking, context: Context, output_directory: Path) -> None:
    catalogue, training_item_count = context.read_catalogue()
    linked = link_titles(
        catalogue, context.read_graph(NAMES), context.read_graph(TRIPLES), training_item_count
    )
    word_entities = pa.array(
        [entity for title_entities in linked for entity in title_entities], pa.large_string()
    )
    if word_entities.null_count == len(word_entities):
        raise RecproofError("no title mentions an entity")
    encoded_entities = word_entities.dictionary_encode()
    np.save(
        output_directory / "links.npy",
        encoded_entities.indices.fill_null(NO_ENTITY).to_numpy().astype(np.int64),
    )
    pq.write_table(
        pa.table({"entity": encoded_entities.dictionary}), output_directory / "entities.parquet"
    )
