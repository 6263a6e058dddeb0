"""Creates a data set's snapshot: starts or resumes its crawl, or reads its saved pages."""

import fcntl
import secrets
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Literal

from recproof.core.artifacts import write_atomically
from recproof.core.errors import RecproofError
from recproof.core.git_ignore import append_patterns, create_ignored_directory
from recproof.core.output_files import check_file_replaceable, resolve_link
from recproof.data.crawler.pages import Page
from recproof.data.crawler.saved_pages import BLOCKED, read_saved_pages
from recproof.data.crawler.site import Site, read_site
from recproof.data.crawler.snapshot import is_snapshot, write_snapshot
from recproof.data.crawler.store import PENDING, Store

# Neither git nor DVC tracks this directory: it has the salt, and URLs that can contain user names.
STATE_DIRECTORY = Path("data/crawling")
IfChanged = Literal["stop", "resume", "restart"]


def collect_reviews(
    description: Path, snapshot: Path, directory: Path | None = None, if_changed: IfChanged = "stop"
) -> str:
    """Write the snapshot, rename an earlier one with its date, and return a summary."""
    site = read_site(description)
    directory = directory or site.folder
    if not (directory or site.start):
        raise RecproofError(f"{description}: give `start`, or a `folder` of saved pages")
    # DVC can check a snapshot out as a link to its cache.
    check_file_replaceable(resolve_link(snapshot), is_snapshot)
    salt = _load_salt()
    state_path = None if directory else STATE_DIRECTORY / f"{snapshot.parent.name}.sqlite"
    with closing(Store(state_path, salt)) as store:
        outcome_counts = (
            read_saved_pages(site, directory, store)
            if directory
            else _run_crawl(site, store, if_changed)
        )
        summary = ", ".join(
            f"{count} {outcome}" for outcome, count in outcome_counts.items() if count
        )
        review_count = store.count_reviews()
        if not review_count:
            store.clear()
            advice = "Save the pages again" if BLOCKED in outcome_counts else "Check its selectors"
            raise RecproofError(f"{description}: no review was found (pages: {summary}). {advice}.")
        # A crawl also runs outside a workspace, where no `.gitignore` covers raw data.
        snapshot.parent.mkdir(parents=True, exist_ok=True)
        append_patterns(snapshot.parent.parent, [f"/*/*{snapshot.name}"])
        with write_atomically(snapshot) as temporary_path:
            write_snapshot(temporary_path, site, store, outcome_counts)
            # A crawl takes hours, during which the path may have been created or modified.
            check_file_replaceable(resolve_link(snapshot), is_snapshot)
            if snapshot.exists() and snapshot.read_bytes() != temporary_path.read_bytes():
                modified_at = datetime.fromtimestamp(snapshot.stat().st_mtime)
                snapshot.rename(
                    snapshot.with_name(f"{modified_at:%Y-%m-%d-%H%M%S-%f}-{snapshot.name}")
                )
    if PENDING in outcome_counts:
        summary += (
            ". The crawl reached limits.max_pages. To continue, raise it and crawl with --again"
        )
    elif state_path:
        state_path.unlink()
    return f"{snapshot}: {review_count} reviews. Pages: {summary}."


def _load_salt() -> bytes:
    """Read or create the workspace's salt, which gives a reviewer one hash in all its crawls."""
    STATE_DIRECTORY.mkdir(mode=0o700, parents=True, exist_ok=True)
    create_ignored_directory(STATE_DIRECTORY)
    path = STATE_DIRECTORY / "salt"
    with path.open("a+") as file:
        # Two crawls may start at once.
        fcntl.flock(file, fcntl.LOCK_EX)
        if not path.stat().st_size:
            file.write(secrets.token_hex(32))
    return path.read_bytes()


def _run_crawl(site: Site, store: Store, if_changed: IfChanged) -> dict[str, int]:
    try:
        from recproof.data.crawler.spider import crawl_site
    except ModuleNotFoundError as error:
        raise RecproofError(f'crawling needs {error.name}: pip install ".[crawl]"') from None

    # This hash depends on the salt, since two salts would duplicate every reviewer.
    layout_json = site.model_dump_json(include={"start", "listing", "item", "reviewer"})
    layout_hash = store.hash_text(layout_json + (site.language or ""))
    has_changed = store.get_metadata("reading") != layout_hash
    if if_changed == "restart" or (has_changed and not store.count_reviews()):
        store.clear()
    elif has_changed and if_changed == "stop":
        raise RecproofError(
            "the description has changed since this crawl began. Run `recproof crawl` with "
            "--resume to keep the reviews read so far, or with --restart to read them again."
        )
    store.set_metadata("reading", layout_hash)
    store.add_page(Page(links=[("listing" if site.listing else "item", url) for url in site.start]))
    crawl_site(site, store)
    return store.count_outcomes()
