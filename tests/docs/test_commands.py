"""Runs the commands from an installed wheel, in a path with spaces."""

import csv
import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest
from orders import generate_orders
from ratings import add_texts, generate_films, generate_ratings
from workspaces import PROJECT, Workspace

pytestmark = pytest.mark.slow

SPECIAL_STRINGS = ["<script>alert(1)</script>", "=cmd()", "$(touch x)", "{x}", "50%", "a&b", "a_b"]


class InstalledWorkspace(Workspace):
    def __init__(self, root, site):
        self.root, self.site = root, site

    def run(self, *command, **options):
        return super().run(*command, PYTHONPATH=str(self.site), **options)

    def run_recproof(self, *arguments, **options):
        return self.run(sys.executable, "-m", "recproof", *arguments, **options)

    def run_examples(self, page):
        """Run a page's examples in their order."""
        outcomes, text = [], (PROJECT / "docs" / page).read_text()
        for caption, language, code in re.findall(
            r"(.*)\n\n```(sh|python|text)\n((?s:.*?))```", text
        ):
            if name := re.search(r"Save this as `(.*?)`", caption):
                (self.root / name[1]).parent.mkdir(parents=True, exist_ok=True)
                (self.root / name[1]).write_text(code)
            elif language != "text":
                program = ["bash", "-e"] if language == "sh" else [sys.executable]
                outcomes.append(self.run(*program, "-c", code))
        return outcomes

    def read_rows(self, name):
        return list(csv.DictReader(self.read(name).splitlines()))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    directory = tmp_path_factory.mktemp("site packages")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
    subprocess.run([*pip, directory, PROJECT], check=True)
    return directory


@pytest.fixture
def installed_workspace(site, tmp_path):
    (root := tmp_path / "my files").mkdir()
    generate_ratings().to_csv(root / "ratings.csv", index=False)
    generate_films().to_csv(root / "films.csv", index=False)
    return InstalledWorkspace(root, site)


def test_your_data_examples_run(installed_workspace):
    lists, commands = installed_workspace.run_examples("your-data.md")
    assert lists.trained.count("ease") == 1 and "buyagain" not in lists.trained
    assert re.search(r"\w+ won on validation: its test NDCG@10 is 0\.\d+", lists.output)
    assert commands.trained == ["itemmean", "itemmean", "pmn", "pmn"]
    assert re.search(r"PMN +0\.\d+ ± ", commands.output)
    assert [
        row["claim"] for row in installed_workspace.read_rows("shop/results/own/claims.csv")
    ] == ["pmn-beats-itemmean"]
    assert (installed_workspace.root / "lists.parquet").exists()


def test_serving_examples_run(installed_workspace):
    commands, _ = installed_workspace.run_examples("serving.md")
    assert "attention to an earlier item" in commands.output
    assert (installed_workspace.root / "shop-model/model.json").exists()


def test_vectors_examples_run(installed_workspace):
    add_texts(generate_ratings()).to_csv(installed_workspace.root / "reviews.csv", index=False)
    commands, _ = installed_workspace.run_examples("vectors.md")
    assert re.search(r"ccann/entity2vec +word", commands.output)
    assert "\nitem:i7 " in installed_workspace.read("entity2vec.txt")
    assert installed_workspace.read("users.vec").startswith("60 ")


def test_shop_examples_write_filtered_lists_and_refresh_them(installed_workspace):
    root, orders = installed_workspace.root, generate_orders()
    orders.to_csv(root / "orders.csv", index=False)
    orders.tail(5).assign(customer="c-new").to_csv(root / "new-orders.csv", index=False)
    products = [f"p{n},Product {n},{'tea' if n % 2 else 'coffee'}" for n in range(40)]
    (root / "products.csv").write_text("\n".join(["product,title,category", *products]))

    _, comparison, *_ = installed_workspace.run_examples("shop.md")
    assert {"buyagain", "blend"} <= set(comparison.trained)
    assert "which is beyond chance" in comparison.output
    lists = installed_workspace.read_rows("lists.csv")
    assert Counter(row["user"] for row in lists) == dict.fromkeys([*orders.customer, "c-new"], 10)
    assert not {row["item"] for row in lists} & {"p0", "p1"}
    assert {int(row["item"][1:]) % 2 for row in installed_workspace.read_rows("tea.csv")} == {1}


def test_your_model_examples_run_and_edit_retrains_only_that_model(installed_workspace):
    first, *_, last = installed_workspace.run_examples("your-model.md")
    assert "ease: the next-item task. EASE" in first.output
    assert "By ease." in first.output
    assert "trials: 2" in installed_workspace.read("lab/workflow/tuned/own/next-item.yaml")
    assert last.trained == ["predictions"] * 2
    scores = installed_workspace.read_rows("lab/results/own/scores.csv")
    assert {row["model"] for row in scores} == {"POP", "FOMC", "ease", "Bias", "Mine"}
    y_true, y_pred = (
        installed_workspace.read_rows("splits/seed-0/test.csv"),
        installed_workspace.read_rows("mine-0.csv"),
    )
    errors = [
        float(a["rating"]) - float(b["prediction"]) for a, b in zip(y_true, y_pred, strict=True)
    ]
    actual_mse = next(float(row["value"]) for row in scores if row["model"] == "Mine")
    assert actual_mse == pytest.approx(sum(error**2 for error in errors) / len(errors))

    installed_workspace.edit("lab/workflow/models/ease.py", "@ self.B", "@ -self.B")
    outcome = installed_workspace.run_recproof(
        "recommend", "lab", "--user", "u1", "--model", "ease", fails=True
    )
    assert "edited since it was trained" in outcome.output
    assert installed_workspace.run_recproof("run", "lab").trained == ["ease", "ease"]

    installed_workspace.edit("lab/workflow/studies/rating.yaml", "seeds: 2", "seeds: 1")
    arguments = ["compare", "ratings.csv", "--task", "rating", "--out", "lab"]
    assert "has your edits" in installed_workspace.run_recproof(*arguments, fails=True).output


def test_new_workspace_runs_bundled_study_on_custom_data_with_dvc(installed_workspace):
    installed_workspace.run_recproof("init", "a lab")
    lab = InstalledWorkspace(installed_workspace.root / "a lab", installed_workspace.site)
    for study in lab.root.glob("workflow/studies/*"):
        if study.stem != "pmn":
            study.unlink()
    lab.set("suite", "own")
    lab.set("data", {"shop": {"file": "../ratings.csv", "items": "../films.csv"}})
    lab.set("suites.own.seeds", 1)
    assert "pmn" in lab.run("dvc", "repro").trained
    assert "PMN" in lab.read("results/own/pmn/comparison.md")
    assert lab.run_recproof("run").trained == []
    assert (
        "would be overwritten"
        in installed_workspace.run_recproof("init", "a lab", fails=True).output
    )


def test_outputs_escape_special_characters(installed_workspace):
    names = {f"i{n}": SPECIAL_STRINGS[n % 7] + str(n) for n in range(40)}
    name = "$(touch x) {x} 50%_&.csv"
    rows = generate_ratings().replace(names).replace({"u1": "=cmd()"})
    rows.to_csv(installed_workspace.root / name, index=False)
    generate_films().replace(names).assign(title=names.values()).to_csv(
        installed_workspace.root / "films.csv", index=False
    )
    options = ["--task", "click", "--models", "pmn", "--seeds", "1", "--items", "films.csv"]
    installed_workspace.run_recproof("compare", name, *options, "--out", "{out} $(touch x)")
    workspace = InstalledWorkspace(
        installed_workspace.root / "{out} $(touch x)", installed_workspace.site
    )
    case = {"kind": "case_study", "title": " ".join(SPECIAL_STRINGS), "rows": ["PMN"]}
    workspace.set("outputs.case", case, "workflow/studies/click.yaml")
    workspace.run_recproof("run")
    workspace.run_recproof("recommend", ".", "--all", "-k", "40")

    # The page's own script is the only one.
    assert workspace.read("results/own/report.html").count("<script") == 1
    page = workspace.read("results/own/click/private/report.html")
    assert page.count("<script") == 1 and "&lt;script&gt;" in page
    assert not list(installed_workspace.root.rglob("x"))
    for table in ("recommendations.csv", "results/own/click/private/case.csv"):
        cells = [cell for row in csv.reader(workspace.read(table).splitlines()) for cell in row]
        assert any(cell.startswith("'=cmd()") for cell in cells)
        assert not any(cell.startswith("=") for cell in cells)
    assert r"\$(touch x) \{x\} 50\% a\&b a\_b" in workspace.read(
        "results/own/click/private/case.tex"
    )
    if not shutil.which("pdflatex"):
        pytest.skip("compiling the tables needs pdflatex")
    tables = "\\clearpage".join(
        path.read_text() for path in workspace.root.glob("results/own/**/*.tex")
    )
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (workspace.root / "all.tex").write_text(f"{start}\n{tables}\\end{{document}}")
    workspace.run("pdflatex", "-halt-on-error", "-no-shell-escape", "all.tex")


def test_user_error_has_no_traceback(installed_workspace):
    (installed_workspace.root / "empty.csv").touch()
    output = installed_workspace.run_recproof(
        "compare", "empty.csv", "--task", "rating", "--out", "a", fails=True
    ).output
    assert output == "Error: empty.csv: the file is empty\n"


def test_entry_point_registers_model(installed_workspace):
    info = installed_workspace.site / "plugin-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[recproof.models]\nplugged = plugin\n")
    code = re.search(r"```python\n(.*?)```", (PROJECT / "docs/your-model.md").read_text(), re.S)[1]
    (installed_workspace.site / "plugin.py").write_text(code)
    compare = ["compare", "ratings.csv", "--task", "next-item", "--seeds", "1", "--out", "a"]
    assert installed_workspace.run_recproof(*compare, "--models", "pop,plugged").trained == [
        "plugged",
        "pop",
    ]
    (installed_workspace.site / "plugin.py").write_text(code.replace("@ self.B", "@ -self.B"))
    assert installed_workspace.run_recproof("run", "a").trained == ["plugged"]
    shutil.rmtree(info)


def test_imported_next_item_predictions_keep_their_ranking(installed_workspace):
    compare = ["compare", "ratings.csv", "--task", "next-item", "--models", "pop", "--seeds", "1"]
    installed_workspace.run_recproof(*compare, "--out", "w")
    installed_workspace.run_recproof("export", "w", "--out", "splits")
    tests = installed_workspace.read_rows("splits/seed-0/test.csv")
    lines = [f"{t['row']},{t['item']},{'1e-102' if n % 3 else '-inf'}" for n, t in enumerate(tests)]
    (installed_workspace.root / "mine.csv").write_text("\n".join(["row,item,prediction", *lines]))
    installed_workspace.run_recproof(*compare, "--out", "w", "--predictions", "Mine=mine.csv")
    expected_fields = {
        "model": "Mine",
        "metric": "hr@10",
        "protocol": "full",
        "slice": "all",
    }.items()
    (score,) = (
        row
        for row in installed_workspace.read_rows("w/results/own/scores.csv")
        if expected_fields <= row.items()
    )
    # A third of the targets tie with all 26 unseen items.
    assert float(score["value"]) == pytest.approx(2 / 3 + 10 / 26 / 3)
