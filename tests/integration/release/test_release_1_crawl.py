import json

import pytest
from page_server import serve_pages
from release_fixtures import extract_archive, read_expected
from workspaces import PROJECT, Workspace

from recproof.data.readers import crawl

EXPECTED = read_expected("crawl")


@pytest.fixture
def workspace(tmp_path):
    return Workspace(extract_archive("crawl", tmp_path))


def read_interactions(workspace, dataset):
    snapshot_path = workspace.root / "data/raw" / dataset / "crawl.jsonl.gz"
    return crawl.read_dataset(snapshot_path).interactions.to_pydict()


def test_snapshot_yields_same_rows(workspace):
    assert read_interactions(workspace, "finished") == EXPECTED["interactions"]


def test_unfinished_crawl_resumes(workspace):
    command = ["recproof", "crawl", "site.yaml", "--dataset", "unfinished"]
    with serve_pages(json.loads(workspace.read("pages.json"))) as requested_paths:
        workspace.run(*command, PYTHONPATH=str(PROJECT / "src"), no_proxy="127.0.0.1")
    assert sorted(set(requested_paths) - {"/robots.txt"}) == EXPECTED["pending_paths"]
    assert read_interactions(workspace, "unfinished") == EXPECTED["interactions"]
