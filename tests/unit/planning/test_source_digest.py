"""What the source digest in a key covers, and what it ignores."""

import ast
import hashlib
import shutil
import subprocess
import sys

import pytest
from uv import find_uv_bin
from workspaces import PROJECT

from recproof.core.artifacts import Job
from recproof.models.registry import get_settings_class
from recproof.planning import ast_serialization, source_digest
from recproof.planning.ast_serialization import serialize_ast
from recproof.pretraining.settings import Tokens
from recproof.workflow.job_runner import _describe_job

SAMPLE_SOURCE = '''
"""Module docstring."""
import os.path as path
from . import sibling

type Pair[T] = tuple[T, T]

class Settings[T: int = bool, *Ts, **P](Base, frozen=True):
    """Class docstring."""
    size: int = 0
    """Attribute docstring."""

    @decorator
    async def method(self, a, /, b=None, *rest, c, d=1.5e-9, **options) -> None:
        """Method docstring."""
        text = f"{a!r:>{b}} {options['key']=} é \\U0001faea" + t"{a}" + b"\\0".hex()
        values = {**options, 1: [x async for x in a if (y := x)], 2: {k: v for k, v in b}}
        match values:
            case {1: [False, None, *_]} | Settings(size=0) if not a[1:, ...]:
                raise ValueError from None
        try:
            await (lambda: -1j)()
        except* OSError, KeyError:
            pass
'''
DIGEST_FILES = """
import ast, hashlib, runpy, sys
serialize_ast = runpy.run_path(sys.argv[1])["serialize_ast"]
for path in sys.argv[2:]:
    with open(path, "rb") as file:
        print(path, hashlib.sha256(serialize_ast(ast.parse(file.read())).encode()).hexdigest())
"""
SCRIPT = "recproof/pretraining/gensim_script.py"
PRETRAIN_STEPS = ("word2vec", "entity2vec", "corpus", "tfidf_vectors")


def serialize_source(source):
    return serialize_ast(ast.parse(source))


def test_sample_digest_is_pinned():
    """A change of this digest changes every key, and so retrains every user's models."""
    assert (
        hashlib.sha256(serialize_source(SAMPLE_SOURCE).encode()).hexdigest()[:16]
        == "59399c8d4dc15dda"
    )


def test_python_3_14_and_3_15_give_equal_digests_of_every_module():
    other_version = "3.15" if sys.version_info[:2] == (3, 14) else "3.14"
    find_command = [find_uv_bin(), "python", "find", "--no-project", "--system", other_version]
    other_python = subprocess.run(find_command, capture_output=True, text=True).stdout.strip()
    if not other_python:
        pytest.skip(f"Python {other_version} is not installed")
    arguments = ["-c", DIGEST_FILES, ast_serialization.__file__, *PROJECT.glob("src/**/*.py")]
    expected, actual = (
        subprocess.check_output([python, *arguments], text=True).splitlines()
        for python in (sys.executable, other_python)
    )
    assert expected
    assert actual == expected


@pytest.mark.parametrize("parent_node", ["Module", "Class", "Attribute", "Method"])
@pytest.mark.parametrize("replacement", ['"Reworded."', ""])
def test_digest_ignores_docstrings(parent_node, replacement):
    edited_source = SAMPLE_SOURCE.replace(f'"""{parent_node} docstring."""', replacement)
    assert edited_source != SAMPLE_SOURCE
    assert serialize_source(edited_source) == serialize_source(SAMPLE_SOURCE)


def test_digest_distinguishes_falsy_constants_and_optional_fields():
    expressions = ["0", "0.0", "False", "None", "''", "b''", "()", "[]", "a[1:]", "a[:1]", "a[::1]"]
    assert len({serialize_source(f"x = {text}") for text in expressions}) == len(expressions)


@pytest.mark.parametrize(
    ("old", "new", "expected_steps"),
    [
        ('"min_count": 1', '"min_count": 2', ["word2vec", "entity2vec"]),
        ("gensim==4.4.0", "gensim==4.4.1", ["word2vec", "entity2vec"]),
        ("A re-iterable corpus", "A corpus", []),
    ],
)
def test_script_edit_changes_only_the_keys_of_gensim_steps(
    tmp_path, monkeypatch, old, new, expected_steps
):
    def compute_digests():
        modules = {step: f"recproof.pretraining.{step}" for step in PRETRAIN_STEPS}
        modules["deepconn"] = get_settings_class("deepconn").get_implementation_module()
        return {
            name: source_digest.analyze_source.__wrapped__(
                ("recproof.stages.pretrain", module)
            ).digest
            for name, module in modules.items()
        }

    shutil.copytree(PROJECT / "src", tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(source_digest, "_ROOT", tmp_path)
    monkeypatch.setattr(source_digest, "_analyze_module", source_digest._analyze_module.__wrapped__)
    before, script_source = compute_digests(), (tmp_path / SCRIPT).read_text()
    assert old in script_source
    (tmp_path / SCRIPT).write_text(script_source.replace(old, new))
    after = compute_digests()
    assert [name for name in before if before[name] != after[name]] == expected_steps


@pytest.mark.parametrize(("stage", "is_keyed"), [("search", True), ("train", False)])
def test_optuna_version_is_keyed_only_in_a_search(monkeypatch, stage, is_keyed):
    def compute_digest(optuna_version):
        monkeypatch.setattr(source_digest, "get_library_release", {"optuna": optuna_version}.get)
        return source_digest.analyze_source.__wrapped__((f"recproof.stages.{stage}",)).digest

    assert (compute_digest("4.9.0") != compute_digest("5.1.0")) == is_keyed


@pytest.mark.parametrize(
    ("module", "expected_libraries"),
    [
        ("stages.search", {"optuna"}),
        ("stages.train", set()),
        ("pretraining.word2vec", {"gensim"}),
        ("pretraining.entity2vec", {"gensim"}),
    ],
)
def test_metadata_records_optuna_and_gensim_versions(tmp_path, module, expected_libraries):
    job = Job("pretrain", tmp_path, Tokens(), modules=(f"recproof.{module}",))
    metadata = _describe_job(job, source_digest.analyze_source(job.modules))
    versions = metadata["versions"] | metadata.get("script_versions", {})
    assert versions.keys() & {"optuna", "gensim"} == expected_libraries
