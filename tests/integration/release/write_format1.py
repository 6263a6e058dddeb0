"""Write the fixtures in format1/. Runs only in a release 1 environment: see README.md."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import yaml
from model_outputs import compute_outputs
from page_server import PORT, serve_pages
from ratings import add_texts, generate_films, generate_ratings

import recproof
from recproof.data.readers import crawl
from recproof.data.settings import Generator
from recproof.data.synthetic.hotel_site import DESCRIPTION, START, render_site
from recproof.data.synthetic.stays import invent

FIXTURE_DIRECTORY = Path(__file__).resolve().with_name("format1")
MODEL_SETTINGS = {
    "pmf": {"factors": 4, "user_penalty": 1, "item_penalty": 1},
    "deepconn": {"epochs": 20, "word_size": 8, "kernels": 8, "factors": 8, "dropout": 0},
    "ccann": {"epochs": 10, "size": 8, "learning_rate": 0.02},
    "pmn": {"epochs": 5, "hidden": [8], "learning_rate": 0.02, "initial_scale": 0.3},
    "dkn": {
        "epochs": 5,
        "learning_rate": 0.02,
        "word_size": 8,
        "entity_size": 8,
        "filters": 4,
        "hidden": [8],
        "attention_size": 8,
    },
    "sasrec": {"epochs": 10, "size": 8, "length": 15, "learning_rate": 0.02},
    "bert4rec": {"epochs": 10, "size": 8, "length": 15, "learning_rate": 0.02},
    "cities": {"epochs": 2, "backbone": "gru4rec", "layers": 1},
}
# Source that Python versions unparse, or releases digest, in different ways.
VERSION_SENSITIVE_SOURCE = '''

LABELS = {"name": "EASE"}
"""An attribute docstring."""
TITLE = f"{LABELS['name']!r:>8}"
'''


def run_recproof(*arguments, expected_status=0):
    process = subprocess.run([sys.executable, "-m", "recproof", *arguments], check=False)
    assert process.returncode == expected_status


def write_expected(name, values):
    lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in values.items()]
    (FIXTURE_DIRECTORY / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def write_archive(name):
    def reset_metadata(member):
        return member.replace(uid=0, gid=0, uname="", gname="", mtime=int(member.mtime), deep=False)

    for path in Path(name).rglob("*"):
        for prefix in (Path.cwd(), sys.prefix, Path(recproof.__file__).parents[2]):
            assert path.is_dir() or os.fsencode(prefix) not in path.read_bytes(), (path, prefix)
    with tarfile.open(FIXTURE_DIRECTORY / f"{name}.tar.xz", "w:xz") as archive:
        archive.add(name, filter=reset_metadata)


def write_models():
    rows, items = add_texts(generate_ratings()), generate_films()
    triples = pd.DataFrame({"head": items["movieId"], "relation": "is", "tail": items["genres"]})
    options = {"items": items, "triples": triples, "context": "company,month", "device": "cpu"}
    expected = {}
    for name, settings in MODEL_SETTINGS.items():
        model = recproof.fit(rows, name, settings=settings, **options)
        model.save(f"models/{name}")
        expected[name] = compute_outputs(model, name, rows)
    rows.to_csv("models/ratings.csv", index=False)
    write_expected("models", expected)
    write_archive("models")


def write_workspace():
    plugin_directory = Path("workspace/workflow/models")
    plugin_directory.mkdir(parents=True)
    source = (FIXTURE_DIRECTORY / "programs/ease.py").read_text()
    (plugin_directory / "ease.py").write_text(source + VERSION_SENSITIVE_SOURCE)
    generate_ratings().to_csv("workspace/ratings.csv", index=False)
    generate_films().to_csv("workspace/films.csv", index=False)
    options = "--task next-item --models pop,fomc,ease --seeds 1 --tune 4 --cores 1 --out workspace"
    run_recproof("compare", "workspace/ratings.csv", *options.split())
    expected = {
        name: compute_outputs(recproof.load("workspace", name), name, generate_ratings())
        for name in ("pop", "fomc", "ease")
    }
    write_expected("workspace", expected | {"best": recproof.load("workspace").name})
    # Logs and caches hold absolute paths.
    for name in ("logs", ".snakemake", "workflow/models/__pycache__"):
        shutil.rmtree(Path("workspace", name), ignore_errors=True)
    write_archive("workspace")


def write_crawl():
    stays = invent(Generator(name="stays", users=6, items=4, rows=16)).stays
    pages = render_site(stays, {stay.item for stay in stays}, 3)
    description = DESCRIPTION | {"start": f"http://127.0.0.1:{PORT}{START}", "limits": {"delay": 0}}
    Path("crawl").mkdir()
    os.chdir("crawl")
    Path("pages.json").write_text(json.dumps(pages))
    Path("site.yaml").write_text(yaml.safe_dump(description, sort_keys=False))
    with serve_pages(pages) as all_paths:
        run_recproof("crawl", "site.yaml", "--dataset", "finished")
    with serve_pages(pages, max_requests=5) as completed_paths:
        run_recproof("crawl", "site.yaml", "--dataset", "unfinished", expected_status=1)
    expected = {
        "interactions": crawl.read(
            Path("data/raw/finished/crawl.jsonl.gz")
        ).interactions.to_pydict(),
        "pending_paths": sorted(set(all_paths) - set(completed_paths)),
    }
    os.chdir("..")
    write_expected("crawl", expected)
    write_archive("crawl")


if __name__ == "__main__":
    os.environ["no_proxy"] = "127.0.0.1"
    with TemporaryDirectory() as temporary_directory:
        os.chdir(temporary_directory)
        write_crawl()
        write_workspace()
        write_models()
