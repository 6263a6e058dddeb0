"""Labelled vectors of one space: their nearest neighbours and their export."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from recproof.core.errors import RecproofError
from recproof.core.output_files import write_output_file

KINDS = ("word", "user", "item", "context", "entity")
# The word2vec format separates by whitespace. Escaping `%` keeps the encoding reversible.
_ESCAPED_CHARACTERS = re.compile(r"[\s%\x00-\x1f\x7f]")


class LabelledRows(NamedTuple):
    """Row `n` of `vectors` has `labels[n]`, which is None for an unknown value."""

    kind: str
    labels: list[str | None]
    vectors: NDArray[np.floating]
    titles: Mapping[str, str] = {}


class Neighbour(NamedTuple):
    kind: str
    label: str
    cosine: float
    title: str


@dataclass(frozen=True, repr=False, eq=False)
class VectorSet:
    """Vectors of one space. The lists have one element for each row of `vectors`.

    Attributes:
        name: The set's name, as `recproof vectors` lists it.
        kinds: `word`, `user`, `item`, `context` or `entity`.
        labels: A word, an external id, or `NAME=VALUE` for a context.
        titles: An item's title or an entity's name, or "".
        vectors: A matrix of shape (rows, size).
        missing_kinds: For each kind that the stored run lacks, the error message.
    """

    name: str
    kinds: list[str]
    labels: list[str]
    titles: list[str]
    vectors: NDArray[np.float32]
    missing_kinds: Mapping[str, str]

    @classmethod
    def from_rows(
        cls, name: str, blocks: list[LabelledRows], missing_kinds: Mapping[str, str] = {}
    ) -> Self:
        """Concatenate `blocks`, without unlabelled rows and zero vectors, which have no cosine."""
        kinds: list[str] = []
        labels: list[str] = []
        titles: list[str] = []
        matrices = []
        for block in blocks:
            rows = {
                int(index): label
                for index in np.flatnonzero(block.vectors.any(axis=1))
                if (label := block.labels[index]) is not None
            }
            kinds += [block.kind] * len(rows)
            labels += rows.values()
            titles += [block.titles.get(label) or "" for label in rows.values()]
            matrices.append(block.vectors[list(rows)])
        vectors = np.concatenate(matrices, dtype=np.float32)
        return cls(name, kinds, labels, titles, vectors, missing_kinds)

    def find_neighbours(
        self, kind: str, label: str | int, k: int = 10, *, among: str | None = None
    ) -> list[Neighbour]:
        """Return the `k` rows of kind `among` (default: `kind`) with the highest cosine.

        Raises:
            RecproofError: The set lacks `kind`, `among` or `label`, or `k` is below 1.
        """
        if k < 1:
            raise RecproofError(f"k must be at least 1, not {k}")
        candidates = self._select_rows(among or kind)
        index = self._find_row(kind, str(label))
        candidates = candidates[candidates != index]
        vectors, query = self.vectors[candidates], self.vectors[index]
        cosines = vectors @ query / (np.linalg.norm(vectors, axis=1) * np.linalg.norm(query))
        order = np.argsort(-cosines, kind="stable")[:k]
        return [
            Neighbour(self.kinds[row], self.labels[row], float(cosine), self.titles[row])
            for row, cosine in zip(candidates[order], cosines[order], strict=True)
        ]

    def export(self, path: str | PathLike[str], kind: str | None = None) -> int:
        """Write Parquet (.parquet) or word2vec text (.txt, .vec), and return the row count.

        Args:
            path: The output file. An existing file is replaced only if recproof wrote it.
            kind: The only kind to write. By default, all.
        """
        path = Path(path)
        check_export_suffix(path)
        rows = self._select_rows(kind) if kind else np.arange(len(self.labels))
        with write_output_file(path) as temporary_path:
            if path.suffix.lower() == ".parquet":
                pq.write_table(self.build_table().take(rows), temporary_path)
            else:
                self._write_word2vec(rows, temporary_path)
        return len(rows)

    def build_table(self) -> pa.Table:
        """Return the columns `kind`, `label`, `title` and `vector`."""
        vectors = pa.FixedSizeListArray.from_arrays(self.vectors.ravel(), self.vectors.shape[1])
        return pa.table(
            {"kind": self.kinds, "label": self.labels, "title": self.titles, "vector": vectors}
        )

    def _write_word2vec(self, rows: NDArray[np.intp], path: Path) -> None:
        has_prefix = len({self.kinds[row] for row in rows}) > 1
        size = self.vectors.shape[1]
        # Nine significant digits identify a float32 exactly.
        row_format = "%s" + " %.9g" * size + "\n"
        with path.open("w", encoding="utf-8", newline="\n") as file:
            file.write(f"{len(rows)} {size}\n")
            for row in rows:
                key = _ESCAPED_CHARACTERS.sub(lambda match: quote(match[0]), self.labels[row])
                prefix = f"{self.kinds[row]}:" * has_prefix
                file.write(row_format % (prefix + key, *self.vectors[row].tolist()))

    def _select_rows(self, kind: str) -> NDArray[np.intp]:
        rows = np.flatnonzero([row_kind == kind for row_kind in self.kinds])
        if not len(rows):
            known_kinds = ", ".join(dict.fromkeys(self.kinds))
            message = f"{self.name} has no {kind} vectors. Its kinds: {known_kinds}."
            raise RecproofError(self.missing_kinds.get(kind, message))
        return rows

    def _find_row(self, kind: str, label: str) -> int:
        """Match the label, then a word's tokenised form, then a title in any letter case."""
        rows = {self.labels[row]: int(row) for row in self._select_rows(kind)}
        if label in rows:
            return rows[label]
        # Context values are stored in lower case.
        if kind == "context" and label.lower() in rows:
            return rows[label.lower()]
        if kind == "word":
            from recproof.data.words import normalize_word, split_words

            if (word := normalize_word(label)) in rows:
                return rows[word]
            words = split_words(label)
            if len(words) == 1 and words[0] in rows:
                return rows[words[0]]
            if len(words) > 1:
                raise RecproofError(f"'{label}' has several words ({', '.join(words)}). Give one.")
        titled = [row for row in rows.values() if self.titles[row]]
        matches = [row for row in titled if self.titles[row].casefold() == label.casefold()]
        if len(matches) == 1:
            return matches[0]
        if matches:
            ids = ", ".join(self.labels[row] for row in matches[:5])
            raise RecproofError(f"{len(matches)} ids have the title '{label}'. Give one: {ids}")
        spellings = {text.casefold(): text for text in (*(self.titles[r] for r in titled), *rows)}
        nearest = difflib.get_close_matches(label.casefold(), spellings, n=1, cutoff=0.4)
        hint = (
            f"Did you mean '{spellings[nearest[0]]}'?"
            if nearest
            else f"Examples: {', '.join(list(rows)[:5])}."
        )
        raise RecproofError(f"{self.name} has no vector for the {kind} '{label}'. {hint}")


def check_export_suffix(path: Path) -> None:
    if path.suffix.lower() not in (".parquet", ".txt", ".vec"):
        raise RecproofError(f"{path}: the name must end in .txt, .vec or .parquet")
