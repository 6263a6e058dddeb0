"""A workspace's plugin models. This package is empty until `set_plugin_workspace` is called."""

from pathlib import Path

from recproof import tasks

PLUGIN_DIRECTORY = Path("workflow/models")


def set_plugin_workspace(workspace: Path) -> None:
    """Make the files in the workspace's `PLUGIN_DIRECTORY` the modules of this package."""
    __path__[:] = [str((workspace / PLUGIN_DIRECTORY).resolve())]
    tasks.set_plugin_workspace(workspace)
