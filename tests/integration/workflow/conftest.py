import pytest
from workspaces import Workspace


@pytest.fixture
def new_workspace(tmp_path):
    return Workspace.create(tmp_path / "a workspace")


@pytest.fixture(scope="session")
def reference_workspace(tmp_path_factory):
    workspace = Workspace.create(tmp_path_factory.mktemp("reference"))
    assert workspace.run_snakemake().trained == ["bias", "mean"]
    return workspace


@pytest.fixture
def finished_workspace(reference_workspace, tmp_path):
    """A workspace in which the tiny study has run once."""
    return reference_workspace.copy(tmp_path / "a workspace")


@pytest.fixture
def current_workspace(tmp_path, monkeypatch):
    """A workspace without a copy of the source, as the current directory."""
    monkeypatch.chdir(tmp_path)
    return Workspace.create(tmp_path, with_source=False)
