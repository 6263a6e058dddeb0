"""Parses N-Triples. IRIs are opaque ids, and are never dereferenced."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from recproof.core.errors import RecproofError
from recproof.data.graphs import NAMES, TRIPLE_COLUMNS, TRIPLES, list_entities
from recproof.data.io.tables import build_string_table

_LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
_FIRST_LINE = re.compile(r"^[ \t]*([^#\s].*)", re.MULTILINE)
_STATEMENT = re.compile(r"(<[^>]*>|_:[^\s<]+)\s*<[^>]*>.*\.\s*(#.*)?")
_OTHER_RDF_SYNTAX = re.compile(r"@prefix\s|@base\s|PREFIX\s+\S*:\s*<|<\?xml|<rdf:RDF")


def is_ntriples(block: str, path: Path) -> bool:
    """Return whether the first line of `block` that is no comment is an N-Triples statement."""
    line = match[1] if (match := _FIRST_LINE.search(block)) else ""
    if _OTHER_RDF_SYNTAX.match(line):
        raise RecproofError(f"{path}: Turtle and RDF/XML are unsupported. Convert it to N-Triples.")
    return bool(_STATEMENT.fullmatch(line))


def parse_ntriples(blocks: Iterable[tuple[int, str]], path: Path) -> dict[str, pa.Table]:
    """Return the triples between resources and, if any has an `rdfs:label`, their names."""
    import pyoxigraph as rdf

    labels: list[tuple[str, str]] = []

    def get_id(node: object) -> str:
        return node.value if isinstance(node, rdf.NamedNode) else str(node)

    def iter_triples() -> Iterator[tuple[str, str, str]]:
        for line_number, block in blocks:
            try:
                for statement in rdf.parse(block, rdf.RdfFormat.N_TRIPLES):
                    relation, tail = statement.predicate.value, statement.object
                    if isinstance(tail, rdf.NamedNode | rdf.BlankNode):
                        yield get_id(statement.subject), relation, get_id(tail)
                    elif relation == _LABEL and isinstance(tail, rdf.Literal):
                        labels.append((get_id(statement.subject), tail.value))
            except SyntaxError as error:
                # The parser's own position is relative to `block`.
                cause = re.sub(r"^Parser error .*?: ", "", error.msg)
                line_number += (error.lineno or 1) - 1
                raise RecproofError(
                    f"{path}, line {line_number}: invalid N-Triples: {cause}"
                ) from None

    triples = build_string_table(iter_triples(), *TRIPLE_COLUMNS)
    names = build_string_table(labels, "entity", "name")
    # Properties have labels too, and must not be linked to titles.
    names = names.filter(pc.is_in(names["entity"], list_entities(triples)))
    return {TRIPLES: triples} | ({NAMES: names} if len(names) else {})
