"""A copy of the project with a tiny study, for tests that drive the real commands."""

import csv
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import yaml

from recproof.data.settings import Generator
from recproof.data.synthetic import reviews

PROJECT = Path(__file__).parents[2]
COPIED_PATHS = [
    "Snakefile",
    "dvc.yaml",
    "params.yaml",
    ".gitignore",
    ".dvcignore",
    ".dvc/config",
    ".dvc/.gitignore",
    "profiles",
    "workflow",
    "src",
]
RAW = "data/raw/mine/reviews.json"
DATASET = {
    "format": "amazon",
    "manual": "Ask a colleague.",
    "files": {"reviews": {"name": "reviews.json"}},
}
STUDY = {
    "title": "Tiny",
    "paper": "None",
    "task": "rating",
    "seeds": 1,
    "rows": {"Mean": {"model": "mean"}, "Bias": {"model": "bias"}},
    "outputs": {
        "comparison": {
            "kind": "comparison",
            "title": "T",
            "metrics": ["mse"],
            "rows": ["Mean", "Bias"],
        }
    },
    "suites": {suite: {"datasets": ["mine"]} for suite in ("demo", "public", "paper")},
}


@dataclass
class Outcome:
    output: str
    # The model of each training job that started.
    trained: list[str]


class Workspace:
    def __init__(self, root):
        self.root = root

    @classmethod
    def create(cls, root, tiny=True, with_source=True):
        for name in (name for name in COPIED_PATHS if with_source or name != "src"):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            copy = shutil.copytree if (PROJECT / name).is_dir() else shutil.copy2
            copy(PROJECT / name, root / name)
        workspace = cls(root)
        if tiny:
            for study in root.glob("workflow/studies/*.yaml"):
                study.unlink()
            workspace.write_yaml("workflow/studies/tiny.yaml", STUDY)
            workspace.write_yaml("workflow/datasets/mine.yaml", {"mine": DATASET})
            workspace.write_reviews(RAW)
        return workspace

    def copy(self, root):
        return Workspace(shutil.copytree(self.root, root))

    def write_reviews(self, name, seed=0, rows=400):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        reviews.write_dataset(
            Generator(name="reviews", users=40, items=30, rows=rows, seed=seed),
            "amazon",
            self.root / name,
        )

    def write_yaml(self, name, values):
        (self.root / name).write_text(yaml.safe_dump(values, sort_keys=False))

    def set(self, key, value, file="params.yaml"):
        values = mapping = yaml.safe_load((self.root / file).read_text())
        *parents, last = key.split(".")
        for parent in parents:
            mapping = mapping.setdefault(parent, {})
        mapping[last] = value
        self.write_yaml(file, values)

    def edit(self, name, old, new):
        text = self.read(name)
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def read(self, name):
        return (self.root / name).read_text()

    def start(self, *command, **variables):
        environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(self.root / "src"),
            **{f"GIT_{role}_NAME": "Test" for role in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{role}_EMAIL": "test@example.org" for role in ("AUTHOR", "COMMITTER")},
            **variables,
        }
        return subprocess.Popen(
            command,
            cwd=self.root,
            env=environment,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            stdin=subprocess.DEVNULL,
        )

    def run(self, *command, fails=False, **variables):
        process = self.start(*command, **variables)
        output = process.communicate()[0]
        assert (process.returncode != 0) == fails, output
        job_lines = re.findall(r"\b(?:train|import_predictions) \S+/\S+ \(\d", output)
        return Outcome(output, sorted(line.split("/")[1] for line in job_lines))

    def run_snakemake(self, *arguments, cores=2, **options):
        return self.run("snakemake", "--cores", str(cores), *arguments, **options)

    def read_published_files(self):
        files = (self.root / "results/demo").rglob("*")
        return {
            str(path.relative_to(self.root)): path.read_bytes() for path in files if path.is_file()
        }

    def read_scores(self):
        return list(csv.DictReader(self.read("results/demo/scores.csv").splitlines()))

    def read_score(self, model):
        return next(float(row["value"]) for row in self.read_scores() if row["model"] == model)
