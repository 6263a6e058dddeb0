"""Runs each job in a new process, forked from one that has the libraries loaded.

Importing torch takes seconds, which is more than many jobs need for their work.
"""

import multiprocessing
import os
import sys
import traceback
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from recproof.core.artifacts import Job
from recproof.core.errors import RecproofError
from recproof.core.log_handlers import log_to_file
from recproof.models import plugins
from recproof.planning.source_digest import analyze_source
from recproof.workflow.parent_watchdog import exit_with_parent

# The modules that the fork server imports, separated by spaces.
PRELOAD_VARIABLE = "RECPROOF_PRELOAD"
_PACKAGE_DIRECTORY = Path(__file__).parents[1]
_CONTEXT = multiprocessing.get_context("forkserver")
# The modules that these libraries import at first use.
_LAZY_IMPORTS = {
    "pyarrow": ["pandas", "pyarrow.pandas_compat", "pyarrow.dataset"],
    "numba": ["scipy.linalg", "recproof.workflow.warm_numba"],
}
# Only text in certain scripts needs these, so a job imports them at first use.
_NOT_PRELOADED = ("icu4py", "kiwipiepy")


def preload_libraries(jobs: Iterable[Job[Any]]) -> None:
    """Preload the jobs' imports in the fork server. It has no effect once a job has started."""
    sources = {job.modules: analyze_source(job.modules) for job in jobs}
    imports = {module for source in sources.values() for module in source.imports}
    imports = {module for module in imports if not module.startswith(_NOT_PRELOADED)}
    lazy_modules = [
        module
        for library, modules in _LAZY_IMPORTS.items()
        if library in imports
        for module in modules
    ]
    # A plugin is imported by its own job, so that its side effects reach no other job.
    bundled_modules = {
        module
        for modules, source in sources.items()
        if all(path.is_relative_to(_PACKAGE_DIRECTORY) for path in source.paths)
        for module in modules
    }
    # A child executes the parent's main script again, but not the module of `python -m snakemake`.
    main_imports = [] if sys.modules["__main__"].__spec__ else ["snakemake.cli"]
    package_modules = ["recproof.workflow.job_runner", "recproof.planning.study_plan"]
    os.environ[PRELOAD_VARIABLE] = " ".join(
        [*main_imports, *package_modules, *sorted(imports), *lazy_modules, *sorted(bundled_modules)]
    )
    _CONTEXT.set_forkserver_preload(["recproof.workflow.preload"])


def call_in_subprocess[T](log_path: Path, function: Callable[..., T], *arguments: Any) -> T:
    """Call a function in a new process. Any failure is raised as a RecproofError."""
    with ProcessPoolExecutor(1, _CONTEXT, _initialize_worker, (Path.cwd(),)) as process:
        try:
            return process.submit(_call_with_log, log_path, function, arguments).result()
        except BrokenProcessPool:
            raise RecproofError("its process was killed, most likely for lack of memory") from None
        except OSError as error:
            raise RecproofError(f"{log_path}: {error.strerror}") from None


def _initialize_worker(workspace: Path) -> None:
    if parent := multiprocessing.parent_process():
        exit_with_parent(parent.sentinel)
    # Unpickling a job imports its model's settings class.
    plugins.set_plugin_workspace(workspace)


def _call_with_log[T](log_path: Path, function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    with log_path.open("w", encoding="utf-8") as file, redirect_stdout(file), log_to_file(file):
        try:
            return function(*arguments)
        except Exception as error:
            traceback.print_exc(file=file)
            raise RecproofError(_format_error(error)) from None


def _format_error(error: Exception) -> str:
    if isinstance(error, RecproofError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    plugin_frames = [frame for frame in frames if frame.filename.startswith(plugins.__path__[0])]
    location = "".join(f"{frame.filename}, line {frame.lineno}: " for frame in plugin_frames[-1:])
    return f"{location}{type(error).__name__}: {error}"
