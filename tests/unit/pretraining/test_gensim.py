"""gensim's script, its environment, and the subprocess that runs it."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import psutil
import pytest

from recproof.core.errors import RecproofError
from recproof.core.script_metadata import read_script_metadata
from recproof.pretraining import gensim_environment
from recproof.pretraining.corpus import Texts
from recproof.pretraining.gensim_environment import SCRIPT_PATH, prepare_environment
from recproof.pretraining.gensim_runner import MAX_TEXT_LENGTH, run_gensim, split_long_texts

TEXTS = Texts(np.random.default_rng(0).integers(0, 200, 4000), np.arange(0, 4001, 40))
TAGS = np.arange(len(TEXTS))[:, None] % 5
TRAIN_INDEFINITELY = """
import pathlib
import numpy as np
from recproof.pretraining.corpus import Texts
from recproof.pretraining.gensim_runner import run_gensim

run_gensim(Texts(np.arange(100), np.array([0, 100])), pathlib.Path(), epochs=10**9)
"""
LIST_PACKAGES = """
from importlib.metadata import distributions
for package in distributions():
    print(package.name.replace("_", "-"), package.version)
"""


def wait_until(get_value, timeout=120):
    deadline = time.monotonic() + timeout
    while not (value := get_value()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def test_split_long_texts_keeps_every_token_and_empty_texts():
    offsets, text_indices = split_long_texts(np.cumsum([0, 0, 10_000, 10_001, 3, 25_000]))
    assert np.diff(offsets).tolist() == [0, 10_000, 10_000, 1, 3, 10_000, 10_000, 5000]
    assert text_indices.tolist() == [0, 1, 2, 2, 3, 4, 4, 4]


@pytest.mark.parametrize(
    ("tags", "output_name"), [(None, "word_vectors"), (np.array([[0]]), "tag_vectors")]
)
def test_run_gensim_trains_on_tokens_after_max_text_length(tmp_path, tags, output_name):
    tokens = np.arange(MAX_TEXT_LENGTH + 100) % 50
    reordered_tokens = np.append(tokens[:MAX_TEXT_LENGTH], tokens[MAX_TEXT_LENGTH:][::-1])
    offsets = np.array([0, len(tokens)])
    # sample=0 disables downsampling, which would shorten the text to below the limit.
    options = {"sample": 0, "vector_size": 4, "epochs": 1}
    vectors, reordered_vectors = (
        run_gensim(Texts(values, offsets), tmp_path, tags, **options)[output_name]
        for values in (tokens, reordered_tokens)
    )
    assert not np.array_equal(vectors, reordered_vectors)


@pytest.mark.parametrize(("tags", "output_name"), [(None, "word_vectors"), (TAGS, "tag_vectors")])
def test_concurrent_runs_depend_only_on_the_seed(tmp_path, tags, output_name):
    def train_vectors(seed):
        return run_gensim(TEXTS, tmp_path, tags, vector_size=8, seed=seed)[output_name]

    with ThreadPoolExecutor() as executor:
        first, repeated, other_seed = executor.map(train_vectors, [0, 0, 1])
    assert np.array_equal(first, repeated)
    assert not np.array_equal(first, other_seed)
    assert not list(tmp_path.iterdir())


def test_run_gensim_works_offline_and_ignores_the_callers_python(tmp_path, monkeypatch):
    prepare_environment()
    (tmp_path / ".python-version").write_text("3.15\n")
    for module in ("numpy", "sitecustomize"):
        (tmp_path / f"{module}.py").write_text("raise SystemExit('imported from PYTHONPATH')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.setenv("UV_PYTHON", sys.executable)
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("PATH", "")
    assert run_gensim(TEXTS, tmp_path, vector_size=8)["word_vectors"].shape == (200, 8)


def test_script_pins_every_installed_package():
    output = subprocess.check_output([prepare_environment(), "-I", "-c", LIST_PACKAGES], text=True)
    installed_versions = dict(map(str.split, output.splitlines()))
    assert installed_versions == read_script_metadata(SCRIPT_PATH).pinned_versions


def test_environment_failure_is_one_line_with_reason_and_remedy(tmp_path):
    result = subprocess.run(
        [sys.executable, "-m", gensim_environment.__name__],
        env=os.environ | {"UV_CACHE_DIR": str(tmp_path), "UV_OFFLINE": "1"},
        capture_output=True,
        text=True,
    )
    (message,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert "could not create the gensim environment" in message
    assert "gensim==4.4.0" in message
    assert "run `python -m recproof.pretraining.gensim_environment`" in message


def test_script_failure_reports_the_exception(tmp_path):
    with pytest.raises(RecproofError, match=r"status 1 \(TypeError: .*'unknown_option'"):
        run_gensim(TEXTS, tmp_path, unknown_option=1)


def test_script_exits_when_its_parent_receives_sigkill(tmp_path):
    def find_script_process():
        for child in parent.children():
            with suppress(psutil.Error):
                if str(SCRIPT_PATH) in child.cmdline() and child.num_threads() > 2:
                    return child
        return None

    def has_script_exited():
        try:
            return script.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    parent = psutil.Popen([sys.executable, "-c", TRAIN_INDEFINITELY], cwd=tmp_path)
    try:
        script = wait_until(find_script_process)
    finally:
        parent.kill()
        parent.wait()
    try:
        assert wait_until(has_script_exited)
    finally:
        with suppress(psutil.NoSuchProcess):
            script.kill()
