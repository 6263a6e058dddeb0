"""News whose topic shows in no word: only the graph ties an article's one entity to its topic.

Each reader clicks on two topics. The test articles, and so their entities, are all new.
"""

import json
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recproof.data.settings import Generator

TOPIC_COUNT, HUB_COUNT, TEST_FRACTION, TEST_DAYS = 4, 3, 0.2, 4
FILLER = "says plans new report after big week first over amid wins faces".split()
SYLLABLES = "ba de fi go hu ka le mi no pu ra se ti vo wu za".split()
VECTOR_SIZE = 16
FIRST_DAY = 1_573_257_600


def get_article_name(article: int) -> str:
    """Return two words that are unique to `article`."""
    word = "".join(SYLLABLES[int(digit, 16)] for digit in f"{article:04x}")
    return f"{word.title()} {word[::-1].title()}x"


@dataclass
class NewsSimulator:
    settings: Generator
    rng: np.random.Generator
    titles: list[str]
    topics: NDArray[np.int64]
    likes: NDArray[np.bool_]

    @classmethod
    def from_settings(cls, settings: Generator) -> "NewsSimulator":
        rng = np.random.default_rng(settings.seed)
        words = rng.choice(FILLER, (settings.items, 3))
        titles = [f"{get_article_name(index)} {' '.join(row)}" for index, row in enumerate(words)]
        likes = rng.random((settings.users, TOPIC_COUNT)).argsort(1) < 2
        return cls(settings, rng, titles, rng.integers(TOPIC_COUNT, size=settings.items), likes)

    def sample_impression(
        self, user: int, count: int, is_test: bool
    ) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """Return `count` distinct articles, and whether `user` clicks each."""
        training_item_count = round(self.settings.items * (1 - TEST_FRACTION))
        first, size = (
            (training_item_count, self.settings.items - training_item_count)
            if is_test
            else (0, training_item_count)
        )
        articles = first + self.rng.choice(size, min(count, size), replace=False)
        probabilities = np.where(self.likes[user, self.topics[articles]], 0.9, 0.1)
        return articles, self.rng.random(len(articles)) < probabilities * self.settings.click_scale

    def generate_impressions(
        self, size: int, is_test: bool
    ) -> Iterator[tuple[int, list[tuple[int, int]]]]:
        rows = self.settings.rows * (TEST_FRACTION if is_test else 1 - TEST_FRACTION)
        for user in self.rng.integers(self.settings.users, size=round(rows / size)).tolist():
            articles, clicks = self.sample_impression(user, size, is_test)
            yield user, list(zip(articles.tolist(), clicks.astype(int).tolist(), strict=True))


def write_dataset(
    settings: Generator,
    raw_format: str,
    train: Path,
    test: Path,
    triples: Path | None = None,
    names: Path | None = None,
) -> None:
    simulator = NewsSimulator.from_settings(settings)
    if triples:
        lines = (
            f"Q{index}\tabout{hub}\tT{topic}-{hub}\n"
            for index, topic in enumerate(simulator.topics)
            for hub in simulator.rng.choice(HUB_COUNT, 2, replace=False)
        )
        triples.write_text("".join(lines))
    if names:
        names.write_text(
            "".join(f"Q{index}\t{get_article_name(index)}\n" for index in range(settings.items))
        )
    if raw_format == "mind":
        return _write_mind(simulator, train, test)
    for path, is_test in ((train, False), (test, True)):
        rows = (
            f"{user}\t{simulator.titles[article].lower()}\t{label}\t\r\n"
            for user, candidates in simulator.generate_impressions(1, is_test)
            for article, label in candidates
        )
        path.write_bytes("".join(rows).encode())


def _write_mind(simulator: NewsSimulator, train: Path, test: Path) -> None:
    settings, rng = simulator.settings, simulator.rng
    history_impressions = (
        simulator.sample_impression(user, 2 * settings.shown, False)
        for user in range(settings.users)
    )
    histories = [
        " ".join(
            f"N{index}" for index in articles[simulator.likes[user, simulator.topics[articles]]]
        )
        for user, (articles, _) in enumerate(history_impressions)
    ]
    news = []
    for index, title in enumerate(simulator.titles):
        entity = {
            "WikidataId": f"Q{index}",
            "OccurrenceOffsets": [0],
            "SurfaceForms": [get_article_name(index)],
        }
        news.append(
            f'N{index}\tnews\tworld\t{title}\tA lone " mark\t\t{json.dumps([entity])}\t[]\n'
        )
    centres = rng.normal(size=(TOPIC_COUNT, VECTOR_SIZE))
    vectors = centres[simulator.topics] + rng.normal(0, 0.5, (settings.items, VECTOR_SIZE))
    lines = [
        "\t".join([f"Q{index}", *(f"{component:.3f}" for component in row), "\n"])
        for index, row in enumerate(vectors)
    ]
    for path, is_test in ((train, False), (test, True)):
        behaviours = []
        for number, (user, candidates) in enumerate(
            simulator.generate_impressions(settings.shown, is_test), 1
        ):
            seconds = FIRST_DAY + 86_400 * TEST_DAYS * (is_test + rng.random())
            time = f"{datetime.fromtimestamp(seconds, UTC):%m/%d/%Y %I:%M:%S %p}"
            labelled = " ".join(f"N{article}-{label}" for article, label in candidates)
            behaviours.append(f"{number}\tU{user}\t{time}\t{histories[user]}\t{labelled}\n")
        files = {"behaviors.tsv": behaviours, "news.tsv": news, "entity_embedding.vec": lines}
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name), "".join(content))
