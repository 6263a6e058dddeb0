"""Create one virtual environment per peer, since their requirements conflict."""

import json
import subprocess
from pathlib import Path

BENCHMARK_DIRECTORY = Path(__file__).resolve().parent
TORCH = "torch==2.13.0"
# The version that results.csv was measured on. RecBole requires NumPy 1, which ends at 3.12.
PEER_PYTHON = "3.11"
PYTHON_BY_PEER = {"implicit": "3.14", "lenskit": "3.14"}
# Each list is one `uv pip install`.
PEERS = {
    "cornac": [[TORCH, "cornac==3.0.1", "transformers==5.27.1"]],
    # DeepCTR-Torch asks for TensorFlow, which it does not need.
    "deepctr": [[TORCH, "scikit-learn", "tqdm", "requests"], ["--no-deps", "deepctr-torch==0.3.0"]],
    "recbole": [[TORCH, "recbole==1.2.1", "numpy<2", "pandas<3", "setuptools<80"]],
    "pykeen": [[TORCH, "pykeen==1.11.1"]],
    "implicit": [["implicit==0.7.3"]],
    "lenskit": [["lenskit==2026.4.0"]],
    "rectools": [[TORCH, "rectools[torch]==0.19.0"]],
}


def prepare_peer_python(peer: str) -> Path:
    # Imported here, since benchmarks.gpu runs on machines without uv.
    from uv import find_uv_bin

    environment_directory, requirements_json = (
        BENCHMARK_DIRECTORY / ".envs" / peer,
        json.dumps(PEERS[peer]),
    )
    python, marker_path = (
        environment_directory / "bin/python",
        environment_directory / "installed.json",
    )
    if not python.exists():
        version = PYTHON_BY_PEER.get(peer, PEER_PYTHON)
        options = ["--quiet", "--no-project", "--seed", "--python", version]
        subprocess.run([find_uv_bin(), "venv", *options, environment_directory], check=True)
    if not marker_path.exists() or marker_path.read_text() != requirements_json:
        for packages in PEERS[peer]:
            command = [find_uv_bin(), "pip", "install", "--quiet", "--python", python, *packages]
            subprocess.run(command, check=True)
        marker_path.write_text(requirements_json)
    return python
