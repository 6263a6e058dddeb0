"""Wall times of whole commands, on all cores, against a pandas script in the same run."""

import os
import statistics
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

from benchmarks.processes import ENVIRONMENT, SubprocessError
from benchmarks.results import Measurement, ResultRow

FILE, LARGE_FILE = "ratings.csv", "large.csv"
INSPECT_TARGET = 2
# A command that changes nothing is timed this many times, and the median is reported.
REPEAT_COUNT = 3
REVIEWS_PER_PAGE = 100
PANDAS_SCRIPT = """
import sys
import pandas as pd

rows = pd.read_csv(sys.argv[1], dtype={"user": str, "item": str})
rows = rows.sort_values("time", kind="stable").drop_duplicates(["user", "item"], keep="last")
print(len(rows), rows["user"].nunique(), rows["item"].nunique())
"""
REVIEW_HTML = """
<div itemprop="review" itemscope itemtype="https://schema.org/Review">
<span itemprop="author">{user}</span><time itemprop="datePublished">2020-01-{day:02}</time>
<p itemprop="reviewRating" itemscope itemtype="https://schema.org/Rating">
<span itemprop="ratingValue">{rating}</span></p>
<p itemprop="reviewBody">A review by {user}, with {rating} stars.</p></div>
"""


@dataclass(frozen=True)
class Command:
    """`arguments` follow `python`. `max_units` is the target."""

    label: str
    arguments: Sequence[str]
    is_repeatable: bool = False
    max_units: int | None = None


def _define_cli_command(
    line: str, note: str = "", *, is_repeatable: bool = False, max_units: int | None = None
) -> Command:
    label = f"{line}, {note}" if note else line
    return Command(label, ["-m", "recproof", *line.split()], is_repeatable, max_units)


def _define_api_command(expression: str, *, is_repeatable: bool = False) -> Command:
    return Command(expression, ["-c", f"import recproof; {expression}"], is_repeatable)


_COMPARE_RATINGS = f"compare {FILE} --task rating --models bias,pmf --seeds 3 --out rating"
_RECOMMEND_PMF = "recommend rating --model pmf --user u1"
# In execution order: later commands read the outputs of earlier ones.
COMMANDS = (
    _define_cli_command(_COMPARE_RATINGS, max_units=10),
    _define_cli_command(_COMPARE_RATINGS, "again", is_repeatable=True, max_units=3),
    _define_cli_command(_RECOMMEND_PMF, "the first call"),
    _define_cli_command(_RECOMMEND_PMF, "a later call", is_repeatable=True, max_units=2),
    _define_cli_command("recommend rating --model pmf --all"),
    _define_cli_command("export rating --out splits"),
    _define_cli_command("export rating --model pmf --out saved"),
    _define_cli_command("recommend saved --user u1", is_repeatable=True),
    _define_cli_command("vectors saved --item i1"),
    _define_cli_command(f"compare {FILE}"),
    _define_cli_command("recommend comparison --user u1", "the first call"),
    _define_cli_command("recommend comparison --user u1", "a later call", is_repeatable=True),
    _define_api_command(f"recproof.fit('{FILE}')"),
    _define_api_command("recproof.load('saved')", is_repeatable=True),
    _define_api_command(f"recproof.fit('{FILE}', 'pmn', settings={{'epochs': 1}}).save('pmn')"),
    _define_cli_command("explain pmn --user u1 --item i1"),
    _define_cli_command("crawl site.yaml --pages pages"),
)


def _measure_python(
    arguments: Sequence[str], directory: Path, repeat_count: int = 1, **variables: str
) -> float:
    """Return the median wall seconds of `python ARGUMENTS`, with the environment `variables`."""
    environment = os.environ | variables | {"PYTHONPATH": ENVIRONMENT["PYTHONPATH"]}
    # DVC finds `snakemake` on the path.
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    durations = []
    for _ in range(repeat_count):
        start_time = perf_counter()
        process = subprocess.run(
            [sys.executable, *arguments],
            cwd=directory,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        durations.append(perf_counter() - start_time)
        if process.returncode:
            raise SubprocessError(f"exit status {process.returncode}:\n{process.stdout[-2000:]}")
    return statistics.median(durations)


def _write_ratings(path: Path, row_count: int) -> None:
    """Write shuffled rows with a rank-4 preference, 100 a user and about 60 an item."""
    rng = np.random.default_rng(0)
    user_count, item_count = max(row_count // 100, 100), max(row_count // 60, 200)
    users = rng.integers(user_count, size=row_count)
    items = (item_count * rng.random(row_count) ** 2).astype(np.int64)
    user_factors, item_factors = (rng.normal(0, 0.6, (n, 4)) for n in (user_count, item_count))
    ratings = rng.normal(3.5 + (user_factors[users] * item_factors[items]).sum(1), 0.7)
    columns = {
        "user": "u" + pd.Series(users).astype(str),
        "item": "i" + pd.Series(items).astype(str),
        "rating": ratings.round().clip(1, 5).astype(np.int8),
        "time": rng.integers(1_500_000_000, 1_600_000_000, row_count),
    }
    pd.DataFrame(columns).to_csv(path, index=False)


def _write_site(directory: Path, page_count: int) -> None:
    (directory / "site.yaml").write_text("item: {review: schema.org}\n")
    (directory / "pages").mkdir()
    for page in range(page_count):
        reviews = "".join(
            REVIEW_HTML.format(user=f"u{page + n}", day=1 + n % 28, rating=1 + n % 5)
            for n in range(REVIEWS_PER_PAGE)
        )
        (directory / f"pages/{page}.html").write_text(
            '<html lang="en"><body itemscope itemtype="https://schema.org/Product">'
            f'<h1 itemprop="name">i{page}</h1>{reviews}</body></html>'
        )


def _measure_commands(directory: Path, row_count: int, repeat_count: int) -> Iterator[ResultRow]:
    directory.mkdir()
    _write_ratings(directory / FILE, row_count)
    _write_site(directory, row_count // 1000)
    unit = _measure_python(["-c", PANDAS_SCRIPT, FILE], directory, 2 * repeat_count - 1)
    for command in COMMANDS:
        count = repeat_count if command.is_repeatable else 1
        seconds = _measure_python(command.arguments, directory, count)
        target = f"; target: at most {command.max_units} units" if command.max_units else ""
        method = f"{row_count:,} rows: {command.label}{target}"
        measurement = Measurement(seconds, seconds / unit)
        yield ResultRow("pandas", Measurement(unit, 1.0), measurement, "units", method)


def run_case(work_directory: Path, quick: bool) -> Iterator[ResultRow]:
    # At full size, this pass only fills the caches of bytecode and compiled kernels.
    small_rows = list(_measure_commands(work_directory / "small", 3000, repeat_count=1))
    if quick:
        yield from small_rows
    else:
        yield from _measure_commands(work_directory / "full", 100_000, REPEAT_COUNT)
    row_count = 50_000 if quick else 5_000_000
    _write_ratings(work_directory / LARGE_FILE, row_count)
    yield ResultRow(
        "pandas",
        Measurement(_measure_python(["-c", PANDAS_SCRIPT, LARGE_FILE], work_directory)),
        Measurement(_measure_python(["-m", "recproof", "inspect", LARGE_FILE], work_directory)),
        "",
        f"{row_count:,} rows: inspect {LARGE_FILE}",
        INSPECT_TARGET,
    )


def run_demo_case(work_directory: Path, quick: bool) -> Iterator[ResultRow]:
    """Time the demo in a new workspace, with no compiled kernels. `quick` makes dry runs."""
    _measure_python(["-m", "recproof", "init", "workspace"], work_directory)
    snakemake = "snakemake --cores all --config suite=demo" + " --dry-run" * quick
    lines = {
        "after installation": snakemake,
        "with nothing to do": snakemake,
        "after the demo": "dvc repro" + " --dry" * quick,
    }
    for note, line in lines.items():
        seconds = _measure_python(
            ["-m", *line.split()],
            work_directory / "workspace",
            NUMBA_CACHE_DIR=str(work_directory / "numba"),
        )
        yield ResultRow("", Measurement(), Measurement(seconds), "", f"{line}, {note}")
