"""The report in a browser: its first screen, links, downloads, panel, focus and printing."""

from contextlib import chdir
from pathlib import Path

import pytest
from browser import list_clipped_tables, open_report, requires_chromium
from in_process import build_missing, clean_datasets, create_planner
from workspaces import STUDY, Workspace

from recproof.workflow.publication import publish_study, publish_suite

pytestmark = [pytest.mark.slow, requires_chromium]

CLAIM = {"output": "comparison", "better": "Bias", "worse": "Mean", "metric": "mse"}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    workspace = Workspace.create(tmp_path_factory.mktemp("report"), with_source=False)
    published = {f"The paper's data set {n}": {"Mean": 1.5, "Bias": 1.4} for n in range(12)}
    table = STUDY["outputs"]["comparison"] | {"rows": ["Mean", "Bias", "Twin"]}
    study = STUDY | {
        "seeds": 3,
        "rows": STUDY["rows"] | {"Twin": {"model": "bias"}},
        "outputs": {
            "verdicts": {"kind": "verdicts", "title": "Verdicts"},
            "comparison": table | {"published": published},
            "cost": {"kind": "cost", "title": "Cost", "of": "comparison"},
        },
        "claims": {"beats-mean": CLAIM | {"text": "Bias beats Mean"}},
        "headlines": [{"text": "Biases help", "claims": ["beats-mean"]}],
    }
    workspace.write_yaml("workflow/studies/tiny.yaml", study)
    with chdir(workspace.root):
        clean_datasets(planner := create_planner())
        jobs = planner.plan_study("tiny")
        build_missing(planner, [jobs.report])
        publish_study(jobs)
        return publish_suite("demo", {"tiny": jobs.report.directory.name}).resolve()


@pytest.fixture
def page(report):
    with open_report(report, 390, 600) as page:
        yield page


def test_first_screen_has_verdict_effect_interval_and_data(page):
    answer = page.locator(".answers .answer")
    text = " ".join(answer.inner_text().split())
    assert text.startswith("Biases help: ")
    assert "On mine: Bias over Mean, MSE gain +0." in text and "[" in text
    assert answer.bounding_box()["y"] < 300


def test_cell_opens_its_own_row_and_escape_restores_scroll_and_focus(page):
    cell = page.locator("#tiny-comparison tr", has_text="Twin").locator("button")
    cell.scroll_into_view_if_needed()
    scroll_position = page.evaluate("scrollY")
    cell.click()
    panel = page.locator("dialog")
    assert panel.locator("h4").all_inner_texts() == ["Twin on mine"]
    assert panel.locator("li").count() == 3
    assert "tiny --config suite=demo tables=tiny/comparison" in panel.inner_text()
    page.keyboard.press("Escape")
    assert not panel.is_visible()
    assert page.evaluate("scrollY") == scroll_position > 0
    assert cell.evaluate("cell => cell === document.activeElement")


def test_effect_opens_both_sides(page):
    page.locator(".claim .effect").click()
    assert page.locator("dialog h4").all_inner_texts() == ["Bias on mine", "Mean on mine"]
    page.get_by_role("button", name="Close").click()
    assert not page.locator("dialog").is_visible()


@pytest.mark.parametrize(("label", "suffix"), [("CSV", "csv"), ("LaTeX", "tex")])
def test_download_equals_published_file(page, report, label, suffix):
    with page.expect_download() as event:
        page.locator("#tiny-comparison").get_by_role("link", name=label).click()
    assert event.value.suggested_filename == f"tiny-comparison.{suffix}"
    expected = report.parent / f"tiny/comparison.{suffix}"
    assert Path(event.value.path()).read_bytes() == expected.read_bytes()


def test_permalink_opens_folded_section(page):
    figure = page.locator("#tiny-cost img")
    assert not figure.is_visible()
    page.evaluate("location.hash = 'tiny-cost'")
    figure.wait_for(timeout=5000)
    assert figure.evaluate("image => image.naturalWidth") > 300


def test_wide_table_shows_overflow_and_keeps_row_labels(page):
    frame = page.locator("#tiny-comparison .frame")
    page.wait_for_selector("#tiny-comparison .has-more", timeout=5000)
    frame.locator(".scroll").evaluate("region => region.scrollLeft = 1e4")
    page.wait_for_selector("#tiny-comparison .has-more", state="detached", timeout=5000)
    assert 0 <= frame.locator("tbody th").first.bounding_box()["x"] < 30


def test_printing_loses_no_column_and_unfolds_everything(page):
    assert list_clipped_tables(page) == []
