"""The real command, against a site that these tests serve on loopback."""

import gzip
import subprocess
import threading
import time
from email.utils import formatdate
from itertools import pairwise

import pytest
from local_site import COMMAND, SNAPSHOT, START, LocalSite, assert_snapshot_matches, run_crawl
from workspaces import Workspace

HOTEL = "/hotel/H00000/0.html"


def test_crawl_requests_each_page_once_and_hashes_user_names(site, tmp_path):
    site.pages[START] += '<form class="login"><div class="g-recaptcha"></div></form>'
    site.write_description(tmp_path, contact="me@example.org")
    run_crawl(tmp_path)
    assert_snapshot_matches(tmp_path / SNAPSHOT, site.list_reachable_stays())
    assert {
        path.split("/")[2] for path in site.request_counts if path.startswith("/hotel/")
    } == site.listed_items
    assert set(site.request_counts.values()) == {1}
    assert [agent[:9] + agent[-18:] for agent in site.user_agents] == [
        "recproof/ (+me@example.org)"
    ]
    snapshot = (tmp_path / SNAPSHOT).read_bytes()
    assert b"traveller" not in gzip.decompress(snapshot)
    assert {path.name for path in (tmp_path / "data/crawling").iterdir()} == {"salt", ".gitignore"}

    logged_count = len(site.request_log)
    assert "--again" in run_crawl(tmp_path)
    assert len(site.request_log) == logged_count
    site.pages[HOTEL] = site.pages[HOTEL].replace('class="body">', 'class="body">Edited. ')
    run_crawl(tmp_path, "--again")
    assert b"Edited" in gzip.decompress((tmp_path / SNAPSHOT).read_bytes())
    assert [path.read_bytes() for path in tmp_path.glob("data/raw/hotels/*-crawl*")] == [snapshot]


def test_robots_host_and_size_limits_apply_through_redirects(site, tmp_path):
    with LocalSite() as other_site:
        oversized_body = b"x" * 200_000
        responses = {
            "/to-private": (302, {"Location": "/private/b"}, ""),
            "/to-other": (301, {"Location": other_site.url + HOTEL}, ""),
            "/loop": (302, {"Location": "/loop"}, ""),
            "/moved": (301, {"Location": HOTEL}, ""),
            "/huge": (200, {}, oversized_body),
            "/bomb": (200, {"Content-Encoding": "gzip"}, gzip.compress(oversized_body)),
            "/refresh": (
                200,
                {},
                f'<meta http-equiv="refresh" content="0; url={other_site.url}/">',
            ),
        }
        links = [
            *responses,
            "/private/a",
            "/excluded",
            "/gone",
            other_site.url + HOTEL,
            f"file://{tmp_path}/hotels.yaml",
        ]
        site.pages[START] = site.pages[START].replace(HOTEL, "/moved")
        site.pages[START] += "".join(f'<a class="hotel" href="{link}">x</a>' for link in links)
        site.pages["/robots.txt"] = "User-agent: recproof\nDisallow: /private\n"
        site.override_response = lambda path, request_count: responses.get(path)
        site.write_description(tmp_path, exclude="excluded", limits={"max_bytes": 100_000})
        output = run_crawl(tmp_path)
    assert other_site.request_log == []
    assert not [path for path in site.request_counts if path.startswith(("/private", "/excluded"))]
    for outcome in (
        "2 disallowed",
        "3 on another host",
        "2 larger",
        "1 too many",
        "1 excluded",
        "1 HTTP 404",
    ):
        assert outcome in output
    assert_snapshot_matches(tmp_path / SNAPSHOT, site.list_reachable_stays())


def test_crawl_delay_and_retry_after_are_honored(site, tmp_path):
    def override_response(path, request_count):
        if path == HOTEL and request_count < 3:
            return (
                429,
                {
                    "Retry-After": 1
                    if request_count == 1
                    else formatdate(time.time() + 2, usegmt=True)
                },
                "",
            )

    site.override_response, site.pages["/robots.txt"] = (
        override_response,
        "User-agent: *\nCrawl-delay: 0.05\n",
    )
    site.write_description(tmp_path)
    run_crawl(tmp_path)
    assert min(b - a for (_, a), (_, b) in pairwise(site.request_log)) >= 0.045
    assert (
        min(
            b - a
            for a, b in pairwise(timestamp for path, timestamp in site.request_log if path == HOTEL)
        )
        >= 0.95
    )


@pytest.mark.parametrize(
    ("response", "message"),
    [
        ((200, {}, '<div class="g-recaptcha">'), "captcha or a block page"),
        ((503, {}, "<title>Just a moment...</title>"), "captcha or a block page"),
        ((403, {}, ""), "HTTP 403"),
        ((302, {"Location": "/captcha?next=1"}, ""), "redirected to a captcha"),
    ],
)
def test_block_response_stops_crawl(site, tmp_path, response, message):
    site.override_response = lambda path, request_count: response if path == HOTEL else None
    site.write_description(tmp_path)
    assert message in run_crawl(tmp_path, expect_failure=True)
    assert (site.request_log[-1][0], site.request_counts[HOTEL]) == (HOTEL, 1)
    assert not (tmp_path / SNAPSHOT).exists()


def test_long_retry_after_persists_across_runs(site, tmp_path):
    site.override_response = lambda path, request_count: (
        (429, {"Retry-After": 86400}, "") if path == HOTEL else None
    )
    site.write_description(tmp_path)
    for _ in range(2):
        assert "asks for a wait of 86" in run_crawl(tmp_path, expect_failure=True)
    assert (site.request_log[-1][0], site.request_counts[HOTEL]) == (HOTEL, 1)


def test_unreachable_robots_file_disallows_all_urls(site, tmp_path):
    site.override_response = lambda path, request_count: (
        (500, {}, "") if path == "/robots.txt" else None
    )
    site.write_description(tmp_path)
    assert "robots.txt cannot be read" in run_crawl(tmp_path, expect_failure=True)
    assert set(site.request_counts) == {"/robots.txt"}


def test_failed_page_is_retried_and_changed_description_requires_option(site, tmp_path):
    site.override_response = lambda path, request_count: (
        (500, {}, "") if path == HOTEL and request_count <= 3 else None
    )
    site.write_description(tmp_path)
    assert "kept failing with HTTP 500" in run_crawl(tmp_path, expect_failure=True)
    site.write_description(tmp_path, listing={"items": "a.hotel::attr(href)"})
    assert "--resume" in run_crawl(tmp_path, expect_failure=True)
    run_crawl(tmp_path, "--resume")
    assert_snapshot_matches(tmp_path / SNAPSHOT, site.list_reachable_stays())


def test_crawl_resumes_after_max_pages(site, tmp_path):
    site.write_description(tmp_path, limits={"max_pages": 3})
    assert "reached limits.max_pages" in run_crawl(tmp_path)
    assert len(site.request_log) == 1 + 3
    site.write_description(tmp_path)
    run_crawl(tmp_path, "--again")
    assert site.request_counts[HOTEL] == 1
    assert_snapshot_matches(tmp_path / SNAPSHOT, site.list_reachable_stays())


@pytest.mark.slow
def test_large_crawl_resumes_after_sigkill_and_trains_ccann(tmp_path):
    workspace = Workspace.create(tmp_path)
    with LocalSite(users=900, items=120, rows=5000, per_page=4) as site:
        halfway, killed = threading.Event(), threading.Event()

        def override_response(path, request_count):
            if len(site.request_log) == 1100:
                halfway.set()
                killed.wait(60)
            if request_count == 1 and len(site.request_log) % 20 == 0:
                return (
                    (429, {"Retry-After": 0}, "") if len(site.request_log) % 40 else (500, {}, "")
                )

        hidden_users = {stay.user for stay in site.stays if stay.user.startswith("traveller0001")}
        site.pages["/robots.txt"] = "User-agent: *\nDisallow: /member/traveller0001\n"
        site.override_response = override_response
        site.write_description(tmp_path)
        with subprocess.Popen(COMMAND, cwd=tmp_path) as first_process:
            assert halfway.wait(120)
            assert "another crawl is using it" in run_crawl(tmp_path, expect_failure=True)
            first_process.kill()
        killed.set()

        dataset = {
            "crawl": "hotels.yaml",
            "format": "crawl",
            "contexts": ["companion", "month", "city"],
        }
        workspace.write_yaml("workflow/datasets/mine.yaml", {"hotels": dataset})
        workspace.edit("workflow/studies/tiny.yaml", "- mine", "- hotels")
        workspace.edit("workflow/studies/tiny.yaml", "Bias", "CCANN")
        workspace.set("rows.CCANN.model", "ccann", "workflow/studies/tiny.yaml")
        assert workspace.run_snakemake().trained == ["ccann", "mean"]
        assert workspace.read_score("CCANN") < workspace.read_score("Mean")
        assert_snapshot_matches(tmp_path / SNAPSHOT, site.list_reachable_stays(hidden_users))
        assert len(site.request_counts) >= 2000
        assert not [path for path in site.request_counts if "traveller0001" in path]
        assert (
            max(
                request_count
                for path, request_count in site.request_counts.items()
                if path != "/robots.txt"
            )
            == 2
        )

        logged_count = len(site.request_log)
        workspace.run_snakemake("--forcerun", "crawl")
        assert len(site.request_log) == logged_count


@pytest.mark.slow
def test_snapshot_tracked_by_dvc_is_not_crawled_again(site, tmp_path):
    workspace = Workspace.create(tmp_path)
    workspace.run("git", "init")
    site.write_description(tmp_path)
    run_crawl(tmp_path)
    snapshot, logged_count = (tmp_path / SNAPSHOT).read_bytes(), len(site.request_log)
    (tmp_path / SNAPSHOT).unlink()
    assert "dvc pull" in run_crawl(tmp_path, expect_failure=True)
    workspace.run("dvc", "checkout", "data/raw/hotels.dvc")
    assert ((tmp_path / SNAPSHOT).read_bytes(), len(site.request_log)) == (snapshot, logged_count)
