"""Run `gensim_script.py` in a subprocess, and exchange arrays with it through .npz files."""

import json
import logging
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recproof.core.errors import RecproofError
from recproof.pretraining.corpus import Texts
from recproof.pretraining.gensim_environment import SCRIPT_PATH, prepare_environment

logger = logging.getLogger(__name__)

# gensim silently truncates a longer text.
MAX_TEXT_LENGTH = 10_000


def split_long_texts(offsets: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the offsets of chunks of at most MAX_TEXT_LENGTH tokens, and their text indices."""
    chunk_counts = np.maximum(1, -(-np.diff(offsets) // MAX_TEXT_LENGTH))
    text_indices = np.repeat(np.arange(len(chunk_counts)), chunk_counts)
    first_chunks = np.cumsum(chunk_counts) - chunk_counts
    chunk_indices = np.arange(len(text_indices)) - first_chunks[text_indices]
    chunk_starts = offsets[text_indices] + MAX_TEXT_LENGTH * chunk_indices
    return np.append(chunk_starts, offsets[-1]), text_indices


def run_gensim(
    texts: Texts, output_directory: Path, tags: NDArray[np.int64] | None = None, **options: int
) -> dict[str, NDArray[Any]]:
    """Train Word2Vec, or Doc2Vec if `tags` has a row per text. `options` go to the constructor."""
    offsets, text_indices = split_long_texts(texts.offsets)
    inputs = {"tokens": texts.tokens, "offsets": offsets}
    if tags is not None:
        inputs["tags"] = tags[text_indices]
    return run_script(inputs, options, output_directory)


def run_script(
    inputs: Mapping[str, NDArray[Any]], options: Mapping[str, int | str], output_directory: Path
) -> dict[str, NDArray[Any]]:
    # Inside the job's partial output, which the next invocation deletes after a SIGKILL.
    with TemporaryDirectory(dir=output_directory) as directory:
        input_path, output_path = Path(directory, "input.npz"), Path(directory, "output.npz")
        np.savez(input_path, allow_pickle=False, **inputs)
        _run_process(input_path, output_path, json.dumps(options))
        with np.load(output_path) as outputs:
            return dict(outputs)


def _run_process(*arguments: str | Path) -> None:
    # -I ignores PYTHONPATH. The script exits when its stdin closes, so it cannot be orphaned.
    with subprocess.Popen(
        [prepare_environment(), "-I", SCRIPT_PATH, *arguments],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        text=True,
    ) as process:
        assert process.stderr is not None
        error_output = process.stderr.read()
        exit_status = process.wait()
    if exit_status:
        logger.info("%s", error_output.rstrip())
        last_line = error_output.strip().rpartition("\n")[2] or "no error output"
        raise RecproofError(f"{SCRIPT_PATH.name} exited with status {exit_status} ({last_line})")
