"""A finished crawl as one file: a JSON header line, then a JSON line for each review."""

import gzip
import json
import zlib
from pathlib import Path

from recproof.core.artifacts import FORMAT_VERSION
from recproof.data.crawler.site import Site
from recproof.data.crawler.store import Store

_MAX_HEADER_BYTES = 1_000_000


def is_snapshot(path: Path) -> bool:
    """Return whether `path` has a snapshot's header and the review count that it declares."""
    try:
        with gzip.open(path) as file:
            header = json.loads(file.readline(_MAX_HEADER_BYTES))
            return "format" in header and bool(header["reviews"] == sum(1 for _ in file))
    except (OSError, EOFError, ValueError, LookupError, TypeError, zlib.error):
        return False


def write_snapshot(path: Path, site: Site, store: Store, outcome_counts: dict[str, int]) -> None:
    layouts = [layout for layout in (site.item, site.reviewer) if layout]
    header = {
        "format": FORMAT_VERSION,
        "contexts": list(dict.fromkeys(name for layout in layouts for name in layout.contexts)),
        "reviews": store.count_reviews(),
        "pages": outcome_counts,
    }
    # With no file name or mtime in the gzip header, equal crawls give equal artifact keys.
    with path.open("wb") as file, gzip.GzipFile("", "wb", 6, file, mtime=0) as gzip_file:
        gzip_file.write(f"{json.dumps(header)}\n".encode())
        for record in store.iterate_records():
            gzip_file.write(f"{record}\n".encode())
