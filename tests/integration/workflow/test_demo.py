"""The whole demo suite, as `make demo` runs it."""

import csv
import json
import re
import shutil

import pytest
from browser import list_clipped_tables, open_report, requires_chromium
from published_results import check_intervals
from workspaces import PROJECT, Workspace

from recproof.models.registry import list_model_modules
from recproof.models.runs import Run
from recproof.planning.study import read_study

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    workspace = Workspace.create(tmp_path_factory.mktemp("demo"), tiny=False)
    # No paper has a row for the two models of repeated items.
    expected_models = set(list_model_modules()) - {"buyagain", "blend"}
    assert set(workspace.run_snakemake(cores=2).trained) == expected_models
    return workspace


def test_every_output_is_written_and_marked_synthetic(demo):
    for path in demo.root.glob("workflow/studies/*.yaml"):
        study, stem = read_study(path)["demo"], f"results/demo/{path.stem}"
        scored = {
            re.sub(r" \[LEAKAGE\]| \(\w+=.*\)", "", row["model"])
            for row in demo.read_scores()
            if row["study"] == path.stem
        }
        # That row downloads its vectors, and the demo is offline.
        assert scored >= set(study.rows) - {"DeepCoNN-MiniLM"}
        for name, output in study.outputs.items():
            for suffix in ("csv", "md", "tex", *["svg"] * output.has_figure):
                text = demo.read(f"{stem}/{name}.{suffix}").lower()
                assert ("published" if output.kind == "published" else "synthetic") in text
            assert (demo.root / f"{stem}/{name}.pdf").exists() == output.has_figure
            assert f'id="{path.stem}-{name}"' in demo.read("results/demo/report.html")


def test_report_is_self_contained(demo):
    page = demo.read("results/demo/report.html")
    assert {
        link[:5] if link[0] != "#" else "#" for link in re.findall(r'(?:src|href)="([^"]+)', page)
    } == {"#", "data:"}
    for section_title in (
        "Protocol",
        "Departures from the paper",
        "Rows in",
        "Dropped: older rating",
    ):
        assert section_title in page


@requires_chromium
@pytest.mark.parametrize(("width", "height"), [(390, 844), (1280, 800)])
def test_report_opens_with_every_answer_and_has_valid_links(demo, width, height):
    with open_report(demo.root / "results/demo/report.html", width, height) as page:
        assert page.locator(".answers .verdict").count() == 7
        assert page.locator(".answers .verdict").last.bounding_box()["y"] < height
        page.evaluate("document.querySelectorAll('details').forEach(node => node.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
        targets = page.evaluate(
            """[...document.querySelectorAll("a[href^='#']")].map(link => link.hash.slice(1))
            .concat([...document.querySelectorAll("[data-sources]")].flatMap(button =>
                JSON.parse(button.dataset.sources).map(
                    ([, key]) => `runs-${button.closest("[data-study]").dataset.study}-${key}`)))"""
        )
        ids = page.evaluate("[...document.querySelectorAll('[id]')].map(node => node.id)")
        assert set(targets) <= set(ids)
        assert len(set(ids)) == len(ids)
        assert list_clipped_tables(page) == []


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_table_fits_two_column_paper(demo, tmp_path):
    paths = sorted(demo.root.glob("results/demo/*/*.tex"))
    preamble = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}"
    tables = "\\clearpage\n".join(path.read_text() for path in paths)
    (tmp_path / "all.tex").write_text(f"{preamble}\n{tables}\\end{{document}}")
    output = Workspace(tmp_path).run("pdflatex", "-halt-on-error", "all.tex").output
    assert not re.findall(r"Float too large.*|multiply.defined|Overfull .hbox \(\d\d.*", output)


def test_planted_effects_hold_and_planted_ties_do_not(demo):
    verdicts = {
        (row["claim"], row["dataset"].removeprefix("synthetic-")): row["verdict"]
        for row in csv.DictReader(demo.read("results/demo/claims.csv").splitlines())
    }
    effects = [
        ("context-helps", "hotels"),
        ("context-helps-without-text", "trips"),
        ("beats-din", "films"),
        ("ratings-help", "anime"),
        ("lifts-tail-gru4rec", "sequences"),
        ("knowledge-helps", "bing"),
        ("entities-help-libfm", "mind"),
    ]
    # The films' pairs are uniform, so a history's items add nothing. Any graph model fits the hubs.
    ties = [
        *(("both-beat-ratings", dataset) for dataset in ("films", "anime")),
        *((f"transd-beats-trans{letter}", "bing") for letter in "ehr"),
    ]
    assert {verdicts[key] for key in effects} == {"holds"}
    assert {verdicts[key] for key in ties} <= {"inconclusive", "too-small"}


def test_tutorial_prints_its_verdicts(demo, tmp_path):
    page, workspace = (PROJECT / "docs/tutorial.md").read_text(), demo.copy(tmp_path / "copy")
    for code, expected in re.findall(r"```sh\n(.*?)```.*?```text\n(.*?)```", page, re.DOTALL):
        output = workspace.run("bash", "-ec", code).output
        assert re.sub(r"-?\d+\.\d+", "", expected) in re.sub(r"-?\d+\.\d+", "", output)


def test_no_verdict_or_mark_contradicts_its_interval(demo):
    assert sum(map(check_intervals, demo.root.glob("results/demo/*/record"))) > 0


def test_every_claim_has_a_verdict(demo):
    claims = list(csv.DictReader(demo.read("results/demo/claims.csv").splitlines()))
    assert {(row["study"], row["claim"]) for row in claims} == {
        (path.stem, claim)
        for path in demo.root.glob("workflow/studies/*.yaml")
        for claim in read_study(path)["demo"].claims
    }
    assert {"holds", "inconclusive", "untestable"} <= {row["verdict"] for row in claims}


@pytest.mark.parametrize(
    "model", ["ItemKNN", "RP3beta", "EASE", "iALS", "BPR", "MultVAE", "LightGCN"]
)
def test_list_model_finds_planted_clusters(demo, model):
    recalls = {
        row["model"]: float(row["value"])
        for row in demo.read_scores()
        if (row["study"], row["metric"]) == ("baselines", "recall@50")
    }
    assert recalls[model] > 1.5 * recalls["POP"]


def test_only_the_marked_row_is_leakage(demo):
    marked = {
        (row["table"], row["model"]) for row in demo.read_scores() if "LEAKAGE" in row["model"]
    }
    assert marked == {("target-review", "Target in both inputs [LEAKAGE]")}


def test_run_in_manifest_reproduces_score(demo, monkeypatch):
    monkeypatch.chdir(demo.root)
    manifest = json.loads(demo.read("results/demo/deepconn/record/manifest.json"))
    directory = next(run["run"] for run in manifest["runs"] if run["row"] == "CDL")
    run = Run.open(demo.root / directory)
    errors = run.predict(run.load_queries("test")) - run.task.load_y_true(run.split, "test")
    assert (errors**2).mean() == pytest.approx(demo.read_score("CDL"))


def test_scores_are_independent_of_core_count(demo, tmp_path):
    workspace = Workspace.create(tmp_path, tiny=False)
    workspace.run_snakemake("ccann", cores=1)
    scores = "results/demo/ccann/record/scores.csv"
    assert workspace.read(scores) == demo.read(scores)


@pytest.mark.parametrize("suite", ["public", "paper"])
def test_dry_run_plans_other_suites(demo, suite):
    output = demo.run_snakemake("--dry-run", "--config", f"suite={suite}").output
    assert "fetch" in output
    assert re.search(r"(?m)^report +6$", output)
    assert ("Skipping tripadvisor-london" in output) == (suite == "paper")


def test_dry_run_plans_past_pending_crawl(tmp_path):
    workspace = Workspace.create(tmp_path, tiny=False)
    (tmp_path / "sites").mkdir()
    (tmp_path / "sites/tripadvisor-hong-kong.yaml").touch()
    output = workspace.run_snakemake("--dry-run", "ccann", "--config", "suite=paper").output
    assert re.search(r"(?m)^crawl +1$", output)
    assert re.search(r"(?m)^train +\d+$", output)
    assert not (tmp_path / "data").exists()


def test_table_notes_missing_timestamps(demo):
    table = demo.read("results/demo/pmn/comparison.md")
    assert re.findall(r"(\S+) has no times", table) == ["synthetic-anime"]


def test_table_notes_missing_text(demo):
    table = demo.read("results/demo/ccann/comparison.md")
    assert re.search(r"\| CCANN \| [^|]*±[^|]* \| n/a \|", table)
    assert "n/a: synthetic-trips has no text." in table
