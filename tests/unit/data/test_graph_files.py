"""Column orders, count lines and N-Triples."""

import gzip
import random

import pytest
from input_files import write_file

from recproof.core.errors import RecproofError
from recproof.data.io.graph_files import read_graph, read_names, read_triples

TRIPLES = [(str(n % 24), str(n % 3), str(100 + n % 20)) for n in range(72)]
OPENKE_TEXT = "".join(f"{head} {tail} {relation}\n" for head, relation, tail in TRIPLES)
LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
NTRIPLES = f"""# A comment
<urn:a> <urn:r> <urn:b> .
<urn:a> <urn:year> "1999"^^<urn:integer> .\r
<urn:b><urn:r>_:blank. # Another comment
<urn:a> {LABEL} "\\uC11C\\uC6B8 \\"Seoul\\""@ko .
<urn:r> {LABEL} "a property" .
"""


def get_rows(table):
    return list(zip(*table.to_pydict().values(), strict=True))


@pytest.mark.parametrize(
    "first_line", ["", "72\n", "\ufeff72\r\n\r\n", "subject object predicate\n"]
)
def test_openke_order_is_detected(tmp_path, first_line):
    assert get_rows(read_triples(write_file(tmp_path, first_line + OPENKE_TEXT, "kg"))) == TRIPLES


@pytest.mark.parametrize("seed", range(20))
def test_random_graph_is_read_in_either_order(tmp_path, seed):
    rng = random.Random(seed)
    entity, relation = rng.choice([("", ""), ("Q", "P"), ("Q", "")])
    relation_count, indices = rng.randint(1, 8), rng.choice([(0, 1, 2), (0, 2, 1)])
    triples = [
        (f"{entity}{n % 40}", f"{relation}{n % relation_count}", f"{entity}{rng.randrange(60)}")
        for n in range(100)
    ]
    text = "".join("\t".join(triple[index] for index in indices) + "\n" for triple in triples)
    assert get_rows(read_triples(write_file(tmp_path, text, "kg"))) == triples


def test_ambiguous_order_requires_option(tmp_path):
    path = write_file(tmp_path, "a is_new yes\na is_red no\nb is_big yes\n", "kg")
    with pytest.raises(RecproofError, match="--triple-order head,tail,relation"):
        read_triples(path)
    graph = read_graph(path, None, order=("head", "relation", "tail"))
    assert get_rows(graph["triples"])[0] == ("a", "is_new", "yes")
    with pytest.raises(RecproofError, match="expected head, relation and tail"):
        read_graph(path, None, order=("head", "tail"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("73\n" + OPENKE_TEXT, "count on the first line is 73, but 72 rows follow"),
        ("1\n\n0 1\n", "kg, line 3: expected a head"),
        ("", "no triple"),
        ("<urn:a> <urn:r> <urn:b> .\n" * 5000 + "<urn:a> 5 <urn:b> .\n", "kg, line 5001: invalid"),
        ('<urn:a> <urn:r> "literal" .\n', "no triple between two entities"),
        ("@prefix e: <urn:e> .\n", "Convert it to N-Triples"),
    ],
    ids=["count", "columns", "empty", "syntax", "literals", "turtle"],
)
def test_invalid_triples_are_rejected(tmp_path, text, message):
    with pytest.raises(RecproofError, match=message):
        read_triples(write_file(tmp_path, text, "kg"))


@pytest.mark.parametrize("name", ["kg.txt", "kg.nt.gz"])
def test_ntriples_skip_literals_and_give_names(tmp_path, name):
    content = gzip.compress(NTRIPLES.encode()) if name.endswith(".gz") else NTRIPLES
    graph = read_graph(write_file(tmp_path, content, name), None)
    assert get_rows(graph["triples"]) == [
        ("urn:a", "urn:r", "urn:b"),
        ("urn:b", "urn:r", "_:blank"),
    ]
    assert get_rows(graph["names"]) == [("urn:a", '서울 "Seoul"')]


def test_ntriples_respect_unpacked_size_limit(tmp_path):
    content = gzip.compress(b"<urn:a> <urn:r> <urn:b> .\n" * 200_000)
    with pytest.raises(RecproofError, match="unpacks to over"):
        read_triples(write_file(tmp_path, content, "kg.nt.gz"))


@pytest.mark.parametrize(
    "text",
    ["2\nApollo 13\t0\nSeoul 1\n", "Apollo 13\t0\nSeoul\t1\n", "2\n0\tApollo 13\n1\tSeoul\n"],
)
def test_names_accept_entity2id(tmp_path, text):
    names = read_names(write_file(tmp_path, text, "names"))
    assert get_rows(names) == [("0", "Apollo 13"), ("1", "Seoul")]
