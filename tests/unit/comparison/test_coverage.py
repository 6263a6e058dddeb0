"""The text and graph coverage in `inspect` and in the report."""

from types import SimpleNamespace

import pytest
from input_files import write_file

from recproof.comparison.inspection import inspect_data
from recproof.comparison.model_selection import list_default_models, resolve_for_dataset
from recproof.core.artifacts import RECORD, write_record
from recproof.core.errors import RecproofError
from recproof.data.custom.settings import CustomData
from recproof.planning.custom_data import adopt_data, read_imported_dataset
from recproof.reporting.coverage import collect_coverage_notes
from recproof.workflow.job_runner import run_job

LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
LOW_COVERAGE = "".join(f"{'m.' * bool(n)}i{n}\tr{n % 2}\tt{n % 5}\n" for n in range(24))


def create_data(directory, **contents):
    rows = "".join(f"u{n % 7},i{n % 24},{n % 5 % 2},{1600000000 + n}\n" for n in range(96))
    contents["file"] = "user,item,label,time\n" + rows
    contents["items"] = "item,title\n" + "".join(f"i{n},the film{n}\n" for n in range(24))
    paths = {role: write_file(directory, text, f"{role}.txt") for role, text in contents.items()}
    return CustomData(**paths)


def test_inspect_reports_low_coverage(tmp_path):
    metadata = inspect_data(create_data(tmp_path, triples=LOW_COVERAGE))
    sizes = {"triples": 24, "entities": 29, "relations": 2}
    assert metadata["graph"] == sizes | {"items": 24, "linked_items": 24, "covered_items": 1}
    assert metadata["text"]["titles"]["vocabulary"] == 25
    assert "1 of 24 items (4.2%)" in metadata["tasks"]["click"]["not_served"]["dkn"]


@pytest.mark.parametrize(
    ("triples", "names"),
    [
        ("".join(f"{n} 30 0\n" for n in range(12)), "".join(f"film{n}\t{n}\n" for n in range(31))),
        ("".join(f"{n} 30 0\n" for n in range(12)), "".join(f"i{n}\t{n}\n" for n in range(31))),
        (
            "".join(
                f'<urn:{n}> <urn:r> <urn:t> .\n<urn:{n}> {LABEL} "film{n}" .\n' for n in range(12)
            ),
            None,
        ),
    ],
    ids=["entity2id-names", "entity2id-ids", "rdf-labels"],
)
def test_items_are_linked_through_names(tmp_path, triples, names):
    if names:
        data = create_data(tmp_path, triples="head tail relation\n" + triples, names=names)
    else:
        data = create_data(tmp_path, triples=triples)
    assert inspect_data(data)["graph"]["covered_items"] == 12


def test_low_coverage_rejects_only_graph_models(tmp_path):
    data = create_data(tmp_path, triples=LOW_COVERAGE)
    dataset = read_imported_dataset(adopt_data("own", data, run_job, tmp_path))
    with pytest.raises(RecproofError, match=r"such as 'i1', and the graph's such as 'm\.i1'"):
        resolve_for_dataset("dkn", dataset, {})
    assert not {"dkn", "kpcnn"} & set(list_default_models("click", dataset, False))
    assert resolve_for_dataset("kpcnn", dataset, {"entities": False}).name == "kpcnn"


def test_report_notes_have_counts_and_no_ids(tmp_path):
    imported = adopt_data("own", create_data(tmp_path, triples=LOW_COVERAGE), run_job, tmp_path)
    records = {
        "cleaned": {"inputs": {"rows": str(imported / "interactions.parquet")}},
        "titles": {"inputs": {}},
        "words": {"coverage": {"token_share": 0.75}},
    }
    for name, record in records.items():
        (tmp_path / name).mkdir()
        write_record(tmp_path / name / RECORD, record)
    (tmp_path / "titles/words.txt").write_text("the\nfilm")
    study_plan = SimpleNamespace(
        datasets={"own": SimpleNamespace(cleaned=tmp_path / "cleaned")},
        cells=[SimpleNamespace(dataset="own", seed=0, row="KPCNN", run="run")],
        study=SimpleNamespace(seeds=[0]),
    )
    run = {"inputs": {role: str(tmp_path / role) for role in ("titles", "words")}}
    results = SimpleNamespace(study_plan=study_plan, records={"run": run})
    assert collect_coverage_notes(SimpleNamespace(results=results, members=["own"])) == [
        "Vocabulary of the training titles of own: 2 words.",
        "Tokens of own with a pretrained vector: 75.0% (KPCNN).",
        "Graph of own: 24 triples, 29 entities and 2 relations. "
        "Items with a triple: 1 of 24 (4.2%).",
        "That coverage is too low, so no model reads the graph of own.",
    ]


def test_inspect_reports_share_of_tokens_with_vector(tmp_path):
    word_file = write_file(tmp_path, "the 1 0\nfilm3 0 1\nunused 1 1\n", "words.vec")
    text = inspect_data(create_data(tmp_path), word_file)["text"]
    assert text["titles"]["token_share"] == pytest.approx(25 / 48)
