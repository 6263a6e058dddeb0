"""Input files in which each private value has a marker, and a search of what git stages."""

import subprocess

from ratings import add_texts, generate_films, generate_ratings

MARKER = "secret"


def write_private_files(directory):
    """Write reviews.csv, items.csv and triples.tsv, and return their `params.yaml` declaration."""
    reviews, items = (
        add_texts(generate_ratings(users=30, items=20, rows_per_user=12)),
        generate_films(20),
    )
    reviews = reviews.drop_duplicates(["userId", "movieId"])
    for column in ("userId", "movieId", "company"):
        reviews[column] = MARKER + reviews[column]
    reviews["review"] = reviews["review"].str.replace(r"\b(?=\w)", MARKER, regex=True)
    items["movieId"] = MARKER + items["movieId"]
    items["title"] = MARKER + items["title"]
    items["genres"] = MARKER + items["genres"]
    reviews.to_csv(directory / "reviews.csv", index=False)
    items.to_csv(directory / "items.csv", index=False)
    triples = (f"{item}\tgenre\t{MARKER}{index % 3}\n" for index, item in enumerate(items.movieId))
    (directory / "triples.tsv").write_text("".join(triples))
    paths = {"file": "reviews.csv", "items": "items.csv", "triples": "triples.tsv"}
    return paths | {"context": ["company"]}


def list_staged_files(root):
    def run_git(*arguments):
        return subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True).stdout

    run_git("init")
    (root / ".git/index").unlink(missing_ok=True)
    run_git("add", "--all")
    return run_git("ls-files", "-z").decode().split("\0")[:-1]


def find_staged_leaks(root):
    """Return the staged files that hold a marker or an absolute path, or are binary data."""
    patterns = (MARKER.encode(), str(root.parent).lower().encode())
    return [
        name
        for name in list_staged_files(root)
        if name.endswith((".parquet", ".gz", ".safetensors", ".npy", ".sqlite", ".log"))
        or any(needle in (root / name).read_bytes().lower() for needle in patterns)
        # Figures draw text as outlines, so they are found by name.
        or name.endswith(("case-study.svg", "case-study.pdf"))
    ]
