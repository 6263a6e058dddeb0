"""A generated review site on loopback, which logs requests and can override responses."""

import subprocess
import sys
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import yaml

from recproof.data.readers import crawl
from recproof.data.settings import Generator
from recproof.data.synthetic.hotel_site import DESCRIPTION, START, render_site
from recproof.data.synthetic.stays import generate_rows

SNAPSHOT = "data/raw/hotels/crawl.jsonl.gz"
COMMAND = [str(Path(sys.executable).with_name("recproof")), "crawl", "hotels.yaml"]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server
        site.request_log.append((self.path, time.monotonic()))
        site.user_agents.add(self.headers["User-Agent"])
        site.request_counts[self.path] += 1
        default_response = (
            (200, {}, site.pages[self.path]) if self.path in site.pages else (404, {}, "")
        )
        status, headers, body = (
            site.override_response(self.path, site.request_counts[self.path]) or default_response
        )
        body = body if isinstance(body, bytes) else body.encode()
        self.send_response(status)
        for name, value in (
            {"Content-Type": "text/html", "Content-Length": len(body)} | headers
        ).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class LocalSite(ThreadingHTTPServer):
    """Lists only the even hotels, so that the others are found through their reviewers."""

    def __init__(self, users=6, items=4, rows=16, per_page=3):
        super().__init__(("127.0.0.1", 0), Handler)
        self.stays = generate_rows(
            Generator(name="stays", users=users, items=items, rows=rows)
        ).stays
        self.listed_items = {stay.item for stay in self.stays if int(stay.item[1:]) % 2 == 0}
        self.pages = render_site(self.stays, self.listed_items, per_page)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.request_log, self.user_agents, self.request_counts = [], set(), Counter()
        self.override_response = lambda path, request_count: None
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *arguments):
        self.shutdown()
        super().__exit__(*arguments)

    def handle_error(self, request, client_address):
        """The crawler closes the connection on a page that is too large, and when it is killed."""

    def write_description(self, directory, **changes):
        limits = {"delay": 0, "backoff": 0, "retries": 2} | changes.pop("limits", {})
        description = DESCRIPTION | {"start": self.url + START, "limits": limits} | changes
        (directory / "hotels.yaml").write_text(yaml.safe_dump(description))

    def list_reachable_stays(self, hidden_users=()):
        """Return the listed hotels' reviews, and every other review of their reviewers."""
        users = {stay.user for stay in self.stays if stay.item in self.listed_items} - set(
            hidden_users
        )
        return [stay for stay in self.stays if stay.item in self.listed_items or stay.user in users]


def run_crawl(directory, *options, expect_failure=False):
    process = subprocess.run([*COMMAND, *options], cwd=directory, text=True, capture_output=True)
    output = process.stdout + process.stderr
    assert (process.returncode != 0) == expect_failure, output
    assert "Traceback" not in output
    return output


def group_by_user(reviews):
    """Group reviews by user, without the user names, which a snapshot hashes."""
    groups = {}
    for user, *rest in reviews:
        groups.setdefault(user, []).append(tuple(rest))
    return sorted(sorted(group) for group in groups.values())


def assert_snapshot_matches(snapshot, stays):
    rows = crawl.read_dataset(snapshot).interactions.to_pylist()
    actual = [
        (
            r["user"],
            r["item"],
            r["rating"],
            r["text"],
            r["context:companion"] or "",
            time.strftime("%B", time.gmtime(r["time"])),
            r["context:city"],
        )
        for r in rows
    ]
    assert group_by_user(actual) == group_by_user(
        (s.user, s.item, s.rating, s.text, s.companion or "", s.month, s.city) for s in stays
    )
