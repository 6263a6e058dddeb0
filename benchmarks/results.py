"""The rows of results.csv, and the storage of measurements."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Measurement:
    """None means that a value was not measured, or that the goal was not reached."""

    seconds: float | None = None
    score: float | None = None
    mb: float | None = None


@dataclass(frozen=True)
class ResultRow:
    peer: str
    peer_measurement: Measurement
    recproof_measurement: Measurement
    metric: str
    method: str
    target: int | None = None
    extrapolated: bool = False

    def to_record(self, case: str) -> dict[str, Any]:
        peer, recproof = self.peer_measurement, self.recproof_measurement
        return {
            "case": case,
            "peer": self.peer,
            "peer_seconds": peer.seconds,
            "our_seconds": recproof.seconds,
            "ratio": peer.seconds and recproof.seconds and peer.seconds / recproof.seconds,
            "peer_score": peer.score,
            "our_score": recproof.score,
            "peer_mb": peer.mb and round(peer.mb),
            "our_mb": recproof.mb and round(recproof.mb),
            "metric": self.metric,
            "method": self.method,
            "extrapolated": "peer" if self.extrapolated else "",
            "target": self.target,
        }


def format_record(record: dict[str, Any]) -> dict[str, str]:
    def format_value(value: Any) -> str:
        return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)

    return {name: format_value(value) for name, value in record.items()}


def save_rows(path: Path, rows: list[dict[str, Any]], key_columns: Sequence[str]) -> None:
    """Replace, in position, the file's rows whose `key_columns` equal those of `rows`."""
    existing_rows = list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []
    groups: dict[tuple[str, ...], list[dict[str, str]]] = {}
    for row in existing_rows:
        groups.setdefault(tuple(row[name] for name in key_columns), []).append(row)
    groups[tuple(str(rows[0][name]) for name in key_columns)] = list(map(format_record, rows))
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(row for group in groups.values() for row in group)
