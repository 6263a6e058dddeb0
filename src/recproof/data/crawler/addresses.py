"""Resolves URLs, and decides whether a robots.txt redirect may leave the start host."""

import socket
from ipaddress import ip_address
from urllib.parse import urljoin

from recproof.data.crawler.site import get_host


def resolve_url(base_url: str, reference: str) -> str | None:
    """Return the absolute form of `reference`, or None if it is malformed."""
    try:
        return urljoin(base_url, reference)
    except ValueError:
        return None


def is_redirect_allowed(start_url: str, target_url: str) -> bool:
    """Allow any HTTP(S) target, except that a public site cannot redirect to a private network."""
    start, target = get_host(start_url), get_host(target_url)
    if not (start and target):
        return False
    return start[0] == target[0] or _is_private_host(start[0]) or not _is_private_host(target[0])


def _is_private_host(hostname: str) -> bool:
    try:
        records = socket.getaddrinfo(hostname, None)
    except (OSError, UnicodeError):
        # Behind a proxy, public names may not resolve locally.
        return False
    return not all(ip_address(record[4][0]).is_global for record in records)
