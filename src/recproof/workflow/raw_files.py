"""The raw files that the rules `fetch` and `crawl` produce."""

import re
from pathlib import Path

from recproof.data.raw_files import RAW, check_not_in_dvc, find_in_mirrors
from recproof.data.settings import RawFile
from recproof.planning.config import Config
from recproof.planning.raw import get_raw_path


class RawFileIndex:
    def __init__(self, config: Config) -> None:
        self.datasets = config.datasets
        # An existing file counts only if a rule could have produced it.
        self.files = {
            path: file
            for study in config.studies.values()
            for name in study.datasets
            for file in config.datasets[name].files.values()
            if not (path := get_raw_path(name, file)).exists()
            or file.can_be_downloaded
            or config.datasets[name].crawl
        }
        self.missing_paths = {path for path in self.files if not path.exists()}

    def get_rule_name(self, path: Path) -> str:
        dataset = path.parent.name
        is_crawled = self.datasets[dataset].crawl and not find_in_mirrors(dataset, path.name)
        return "crawl" if is_crawled else "fetch"

    def build_pattern(self, rule: str) -> str:
        paths = [path for path in self.files if self.get_rule_name(path) == rule]
        return "|".join(re.escape(str(path.relative_to(RAW))) for path in paths) or "(?!)"


def fetch_file(path: Path, file: RawFile, site: Path | None) -> str:
    """Return a message for the user, if any. The imports are local because they are slow."""
    if site is None:
        from recproof.data.io.download import fetch_raw_file

        fetch_raw_file(file, path)
        return ""
    from recproof.data.crawler.collection import collect_reviews

    check_not_in_dvc(path)
    return f"{collect_reviews(site, path)} Version it with `dvc add {path.parent}`."
