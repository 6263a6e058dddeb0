"""A loopback server for the pages of the crawl fixture."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# An unfinished crawl stores absolute URLs and a hash of the start URL, so the port is fixed.
# It is below the ephemeral range, which the other tests' servers use.
PORT = 28461


@contextmanager
def serve_pages(pages, max_requests=None):
    """Yield the list of requested paths. Requests after `max_requests` get HTTP 403."""
    requested_paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if len(requested_paths) == max_requests:
                return self.send_error(403)
            requested_paths.append(self.path)
            if self.path not in pages:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(pages[self.path].encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", PORT), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield requested_paths
        finally:
            server.shutdown()
