"""The state of a crawl in SQLite. A page's reviews, links and outcome are one transaction."""

import hmac
import json
import sqlite3
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from recproof.core.artifacts import FORMAT_VERSION, check_format
from recproof.core.errors import RecproofError
from recproof.data.crawler.pages import Page, PageReview
from recproof.data.crawler.site import PageType

# In order of priority, so that a crawl that reaches `max_pages` has complete items.
PAGE_TYPES: tuple[PageType, ...] = ("item", "listing", "reviewer")
# The outcome of a page that is not read yet. Snapshots store this value.
PENDING = "waiting"
_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS pages (
    key TEXT PRIMARY KEY, kind INT, url TEXT, outcome TEXT, failed_runs INT DEFAULT 0
);
CREATE INDEX IF NOT EXISTS waiting ON pages (kind) WHERE outcome IS NULL;
CREATE TABLE IF NOT EXISTS reviews (key TEXT PRIMARY KEY, record TEXT);
CREATE TEMP TABLE deferred_pages (key TEXT PRIMARY KEY);
"""


class Store:
    """A URL can contain a reviewer's name, so it is stored only while its page is pending."""

    def __init__(self, path: Path | None, salt: bytes) -> None:
        self.salt = salt
        self.database = sqlite3.connect(path or "", timeout=0)
        try:
            table_names = self.database.execute("SELECT name FROM sqlite_schema").fetchall()
            if table_names and ("notes",) not in table_names:
                raise sqlite3.DatabaseError("it is not the state of a crawl. Move it.")
            self.database.executescript(_SCHEMA)
            check_format(self.get_metadata("format") or FORMAT_VERSION, path)
            self.set_metadata("format", FORMAT_VERSION)
        except sqlite3.DatabaseError as error:
            self.database.close()
            is_busy = getattr(error, "sqlite_errorname", None) == "SQLITE_BUSY"
            raise RecproofError(
                f"{path}: {'another crawl is using it' if is_busy else error}"
            ) from None

    def close(self) -> None:
        self.database.close()

    def hash_text(self, text: str) -> str:
        return hmac.digest(self.salt, text.encode(errors="replace"), "sha256")[:12].hex()

    def get_metadata(self, name: str) -> Any:
        row = self.database.execute("SELECT value FROM notes WHERE name = ?", [name]).fetchone()
        return row and json.loads(row[0])

    def set_metadata(self, name: str, value: Any) -> None:
        with self.database:
            self.database.execute("REPLACE INTO notes VALUES (?, ?)", [name, json.dumps(value)])

    def clear(self) -> None:
        with self.database:
            self.database.execute("DELETE FROM pages")
            self.database.execute("DELETE FROM reviews")

    def get_next_page(self) -> tuple[PageType, str] | None:
        row = self.database.execute(
            "SELECT kind, url FROM pages WHERE outcome IS NULL AND key NOT IN deferred_pages "
            "ORDER BY kind, rowid LIMIT 1"
        ).fetchone()
        return row and (PAGE_TYPES[row[0]], row[1])

    def add_page(self, page: Page, url: str | None = None) -> None:
        """Store the reviews and links of `page`, and record its outcome for `url`."""
        with self.database:
            for review in page.reviews:
                self._add_review(review)
            self.database.executemany(
                "INSERT OR IGNORE INTO pages (key, kind, url) VALUES (?, ?, ?)",
                [
                    (self.hash_text(link), PAGE_TYPES.index(page_type), link)
                    for page_type, link in page.links
                ],
            )
            if url:
                self.database.execute(
                    "UPDATE pages SET outcome = ?, url = NULL WHERE key = ?",
                    [page.outcome, self.hash_text(url)],
                )

    def _add_review(self, review: PageReview) -> None:
        record = asdict(review) | {"user": review.user and self.hash_text(review.user)}
        # A profile page may truncate the text, so only its prefix identifies the review.
        identity = record.pop("id") or [review.user, review.item, review.rating, review.text[:20]]
        key = self.hash_text(json.dumps(identity))
        row = self.database.execute("SELECT record FROM reviews WHERE key = ?", [key]).fetchone()
        if row:
            record = _merge_records(json.loads(row[0]), record)
        self.database.execute(
            "REPLACE INTO reviews VALUES (?, ?)", [key, json.dumps(record, sort_keys=True)]
        )

    def defer_page(self, url: str) -> int:
        """Defer a page to the next run, and return the number of runs in which it failed."""
        key = [self.hash_text(url)]
        with self.database:
            self.database.execute("INSERT INTO deferred_pages VALUES (?)", key)
            self.database.execute(
                "UPDATE pages SET failed_runs = failed_runs + 1 WHERE key = ?", key
            )
        return int(
            self.database.execute("SELECT failed_runs FROM pages WHERE key = ?", key).fetchone()[0]
        )

    def count_outcomes(self) -> dict[str, int]:
        query = "SELECT coalesce(outcome, ?), count(*) FROM pages GROUP BY 1 ORDER BY 1"
        return dict(self.database.execute(query, [PENDING]))

    def count_reviews(self) -> int:
        return int(self.database.execute("SELECT count(*) FROM reviews").fetchone()[0])

    def iterate_records(self) -> Iterator[str]:
        return (row[0] for row in self.database.execute("SELECT record FROM reviews ORDER BY key"))


def _merge_records(earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    """Keep the longer text and, for each other field, the first non-null value."""
    merged = later | {name: value for name, value in earlier.items() if value is not None}
    merged["text"] = max(earlier["text"], later["text"], key=len)
    merged["contexts"] = later["contexts"] | earlier["contexts"]
    return merged
