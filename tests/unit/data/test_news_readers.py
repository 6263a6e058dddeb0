"""The readers of click logs and of graphs."""

import pytest

from recproof.core.errors import RecproofError
from recproof.data.io.graph_files import read_names, read_triples
from recproof.data.readers import bing, mind, recbole

ENTITY = '[{"WikidataId": "Q1", "OccurrenceOffsets": [5], "SurfaceForms": ["Joe Biden"]}]'
MIND = {
    "train": "1\tU1\t11/9/2019 1:05:00 PM\tN2 N1\tN3-1 N4-0\r\n\r\n",
    "test": "1\tU2\t11/15/2019 12:00:01 AM\t\tN1-0\n",
    "news": f'N1\tNews\tus\t"Ask Joe Biden\tA " mark\turl\t{ENTITY}\t[]\nN2\ta\tb\tTwo\t\t\t\t\n',
    "test_news": "N3\ta\tb\tThree\nN4\ta\tb\tFour\n",
    "vectors": "Q1\t0.5\t-1\t\n",
}


def write_files(directory, files):
    for name, text in files.items():
        (directory / name).write_bytes(text.encode())
    return {name: directory / name for name in files}


def get_rows(table, *columns):
    return [tuple(row.values()) for row in table.select(columns or table.schema.names).to_pylist()]


def test_mind_parses_impressions_and_articles(tmp_path):
    table, items, graph = mind.read_dataset(**write_files(tmp_path, MIND))
    assert get_rows(table, "user", "item", "time", "label", "impression", "part") == [
        ("U1", "N3", 1573304700, 1, 0, False),
        ("U1", "N4", 1573304700, 0, 0, False),
        ("U2", "N1", 1573776001, 0, 1, 2),
        ("U1", "N2", 0, None, -1, False),
        ("U1", "N1", 1, None, -2, False),
    ]
    assert get_rows(items, "title", "mentions")[:2] == [
        ('"Ask Joe Biden', [{"entity": "Q1", "start": 5, "end": 14}]),
        ("Two", []),
    ]
    assert get_rows(graph["vectors"]) == [("Q1", [0.5, -1])]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"test": "1\tU\t11/15/2019 12:00:01 AM\t\tN1 N2\n"}, "test, line 1: each article"),
        ({"test": "1\tU\t15/11/2019 12:00:01 AM\t\tN1-0\n"}, "test, line 1: time data"),
        ({"news": "N1\ta\tb\tTitle\t\t\t[{\t[]\n"}, "news, line 1: the title's entities"),
        ({"test_news": ""}, "lacks 2 of the articles, such as N3"),
        ({"vectors": "Q1 1 2\nQ2 1\n"}, "vectors, line 2: expected an entity and 2"),
    ],
)
def test_mind_error_reports_location(tmp_path, change, message):
    with pytest.raises(RecproofError, match=message):
        mind.read_dataset(**write_files(tmp_path, MIND | change))


def test_mind_uses_history_of_earliest_impression(tmp_path):
    later = "2\tU1\t11/14/2019 1:05:00 PM\tN2 N1 N3\tN4-1\n"
    table = mind.read_dataset(
        **write_files(tmp_path, MIND | {"train": later + MIND["train"]})
    ).interactions
    assert [item for item, label in get_rows(table, "item", "label") if label is None] == [
        "N2",
        "N1",
    ]


def test_bing_parses_clicks_mentions_and_triples(tmp_path):
    files = {
        "train": "7\tvan near finsbury park\t1\t33:Finsbury Park Mosque\r\n7\tno entity\t0\t\r\n",
        "test": '8\t"no entity"\t1\r\n',
        "triples": "1\t24\t2\n",
        "entity_index": "33\t1\n44\t2\n",
    }
    table, items, graph = bing.read_dataset(**write_files(tmp_path, files))
    assert get_rows(table, "user", "label", "part") == [("7", 1, 0), ("7", 0, 0), ("8", 1, 2)]
    spans = [
        [(mention["start"], mention["end"]) for mention in mentions]
        for mentions in items["mentions"].to_pylist()
    ]
    assert spans == [[(9, 17), (18, 22)], []]
    assert get_rows(graph["triples"]) == [("33", "24", "44")]
    with pytest.raises(RecproofError, match="triples, line 1: the entity index has no number 3"):
        bing.read_dataset(**write_files(tmp_path, files | {"triples": "1 24 3"}))


@pytest.mark.parametrize(
    "text",
    [
        "a r b",
        '"a", "r", "b"',
        "head\ttail\trelation\na\tb\tr\n",
        "Head\tRelation\tTail\r\n\r\na\t r\tb\r\n",
    ],
)
def test_read_triples_accepts_dialects(tmp_path, text):
    assert get_rows(read_triples(*write_files(tmp_path, {"kg": text}).values())) == [
        ("a", "r", "b")
    ]


def test_read_names_includes_aliases(tmp_path):
    table = read_names(
        *write_files(tmp_path, {"names": "id\tname\nQ1\tNew York\tNYC\t\nQ1\tBig Apple\n"}).values()
    )
    assert get_rows(table) == [("Q1", "New York"), ("Q1", "NYC"), ("Q1", "Big Apple")]


def test_recbole_parses_triples_and_links(tmp_path):
    files = {
        "ratings": "user_id:token\titem_id:token\trating:float\n1\t1\t4\n",
        "items": "item_id:token\ttitle:token_seq\n1\tToy Story\n2\tOther\n",
        "links": "item_id:token\tentity_id:token\n1\tm.1\n",
        "triples": "head_id:token\trelation_id:token\ttail_id:token\nm.1\tr\tm.2\n",
    }
    _, items, graph = recbole.read_dataset(**write_files(tmp_path, files))
    assert [
        [mention["entity"] for mention in mentions] for mentions in items["mentions"].to_pylist()
    ] == [["m.1"], []]
    assert get_rows(graph["triples"]) == [("m.1", "r", "m.2")]
