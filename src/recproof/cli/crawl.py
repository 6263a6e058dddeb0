"""`recproof crawl`"""

import subprocess
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from recproof.core.errors import RecproofError


def crawl_site(
    site: Annotated[Path, Argument(help="The site's description, in YAML.")],
    dataset: Annotated[
        str | None, Option(help="The data set's name. By default, the description's.")
    ] = None,
    pages: Annotated[
        Path | None, Option(help="Parse this directory of saved pages, without any request.")
    ] = None,
    again: Annotated[bool, Option("--again", help="Crawl although there is a snapshot.")] = False,
    resume: Annotated[
        bool, Option("--resume", help="Resume although the description has changed.")
    ] = False,
    restart: Annotated[bool, Option("--restart", help="Discard the unfinished crawl.")] = False,
) -> None:
    """Collect a site's reviews into data/raw/DATASET/. The site's terms are yours to check."""
    from recproof.core.settings import check_is_name
    from recproof.data.crawler.collection import collect_reviews
    from recproof.data.raw_files import RAW, SNAPSHOT, check_not_in_dvc

    snapshot = RAW / check_is_name(dataset or site.stem, "--dataset") / SNAPSHOT
    if resume and restart:
        raise RecproofError("give --resume or --restart, not both")
    if not again:
        if snapshot.exists():
            print(f"{snapshot} exists. To crawl again, add --again.")
            return
        check_not_in_dvc(snapshot)
    print(
        collect_reviews(
            site, snapshot, pages, "restart" if restart else "resume" if resume else "stop"
        )
    )
    if Path(".dvc").is_dir():
        command = [sys.executable, "-m", "dvc", "add", "--quiet", str(snapshot.parent)]
        if subprocess.run(command, check=False).returncode:
            raise RecproofError(f"the snapshot is complete, but `dvc add {snapshot.parent}` failed")
        print(f"DVC has versioned it. Commit {snapshot.parent}.dvc.")
