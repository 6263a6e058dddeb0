"""The self-contained HTML report: each study's answer, and then a chapter for each."""

import base64
import hashlib
import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

from recproof.core.artifacts import Metadata
from recproof.reporting.findings import Answer, Finding
from recproof.reporting.templates import render_template

CHAPTER = "chapter.json"
REPORT = "report.html"
# Release 1 published each chapter as HTML.
_RELEASE_1_CHAPTER = "chapter.html"
# Symbols distinguish the verdicts without colour.
VERDICT_SYMBOLS = {
    "holds": "✓",
    "reversed": "✗",
    "too-small": "≈",
    "inconclusive": "?",
    "untestable": "–",
}
# An interval plot ends at this multiple of the threshold.
AXIS_LIMIT = 100


@dataclass(frozen=True)
class Chapter:
    name: str
    title: str
    # The result of `build_chapter`, or release 1's HTML.
    content: Metadata | str
    # Where the outputs' files are.
    directories: Sequence[Path]
    is_synthetic: bool
    warning: str = ""
    findings: list[Finding] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(finding.verdict for finding in self.findings)
        return {verdict: counts[verdict] for verdict in VERDICT_SYMBOLS if counts[verdict]}

    def encode_file(self, name: str) -> str:
        """Return the file in base64, or "" if the study has none of that name."""
        paths = (directory / name for directory in self.directories)
        return next((base64.b64encode(p.read_bytes()).decode() for p in paths if p.exists()), "")


def read_chapter_content(record_directory: Path) -> Metadata | str:
    if (path := record_directory / CHAPTER).exists():
        content: Metadata = json.loads(path.read_bytes())
        return content
    return (record_directory / _RELEASE_1_CHAPTER).read_text(encoding="utf-8")


def read_verdict_records(record_directory: Path) -> dict[str, Any]:
    """Return those fields of `Chapter`. Release 1 stored no headlines."""
    findings: list[Metadata]
    answers: list[Metadata]
    findings, answers = (
        json.loads(path.read_bytes()) if path.exists() else []
        for path in (record_directory / "claims.json", record_directory / "headlines.json")
    )
    return {
        "findings": [Finding(**values) for values in findings],
        "answers": [
            Answer(**values | {"weakest": values["weakest"] and Finding(**values["weakest"])})
            for values in answers
        ],
    }


def _format_position(value: float, min_effect: float = 1.0) -> str:
    """The axis is linear up to about the threshold, and logarithmic beyond it."""
    position = math.asinh(value / min_effect) / math.asinh(AXIS_LIMIT)
    return f"{50 + 50 * max(min(position, 1), -1):.1f}%"


def _format_effect(finding: Finding) -> str:
    """Show two digits of the interval's width, and at least three decimals."""
    low, high = finding.low or 0, finding.high or 0
    digits = min(max(1 - math.floor(math.log10(high - low or 1)), 3), 8)
    effect, low_text, high_text = (f"{n:+.{digits}f}" for n in (finding.effect, low, high))
    return f"{effect} [{low_text}, {high_text}]".replace("-", "−")


def render_page(suite: str, chapters: list[Chapter]) -> str:
    script = (files("recproof.reporting.templates") / "report.js").read_text(encoding="utf-8")
    return render_template(
        "page",
        suite=suite,
        chapters=chapters,
        verdict_symbols=VERDICT_SYMBOLS,
        format_position=_format_position,
        format_effect=_format_effect,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
