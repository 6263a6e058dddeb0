"""`recproof init`, `run`, `models`, `gc` and `check-gpu`"""

import os
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, confirm

from recproof.cli.printing import print_table

Workspace = Annotated[
    Path, Argument(metavar="[DIR]", help="A workspace. By default, the current directory.")
]


def init_workspace(
    directory: Annotated[Path, Argument(metavar="DIR", help="The directory to create.")],
) -> None:
    """Write a workspace with the six papers' studies, for Snakemake and DVC."""
    from recproof.workspace.creation import create_workspace, initialize_dvc

    create_workspace(directory, with_papers=True)
    initialize_dvc(directory)
    print(f"Wrote {directory}. Run `recproof run`, `snakemake --cores all` or `dvc repro` there.")


def run_workflow(
    arguments: Annotated[
        list[str] | None,
        Argument(metavar="[DIR] [STUDY]...", help="Also `tune`, and any option of Snakemake's."),
    ] = None,
    cores: Annotated[
        int | None, Option(min=1, help="By default, `cores` of params.yaml, or all.")
    ] = None,
    suite: Annotated[str | None, Option(help="By default, `suite` of params.yaml.")] = None,
    is_dry_run: Annotated[
        bool, Option("--dry-run", "--dryrun", "-n", help="List the jobs, and change nothing.")
    ] = False,
) -> None:
    """Run the workflow, with a progress display and an estimate of the time left."""
    from recproof.core.git_ignore import is_workspace
    from recproof.workflow.lock import lock_workspace
    from recproof.workspace.creation import check_is_workspace
    from recproof.workspace.launching import build_arguments, run_snakemake

    root, targets = Path(), arguments or []
    if targets and is_workspace(Path(targets[0])):
        root, targets = Path(targets[0]), targets[1:]
    check_is_workspace(root)
    arguments = build_arguments(targets, cores, {"suite": suite} if suite else {}, is_dry_run)
    with nullcontext() if is_dry_run else lock_workspace(root) as lock:
        raise Exit(run_snakemake(root, arguments, lock))


def list_models(directory: Workspace = Path()) -> None:
    """List each model with its task, what it needs, and its settings."""
    from recproof.models import plugins
    from recproof.models.registry import get_model_summary, get_settings_class, list_model_modules
    from recproof.tasks.registry import get_task_spec, list_task_specs

    plugins.set_plugin_workspace(directory)
    for name in list_model_modules():
        settings = get_settings_class(name)()
        values = ", ".join(f"{k}={v}" for k, v in settings.model_dump(mode="json").items())
        columns = get_task_spec(settings.task).required_columns
        needs = ", ".join(dict.fromkeys([*columns, *settings.needs()]))
        tasks = [spec.display_name for spec in list_task_specs() if settings.serves_task(spec.name)]
        noun = "tasks" if len(tasks) > 1 else "task"
        print(f"{name}: the {' and '.join(tasks)} {noun}. {get_model_summary(name)}")
        tuned = ", ".join(settings.space) or "none"
        print(f"  needs: {needs}\n  settings: {values}\n  tuned: {tuned}")


def collect_garbage(
    directory: Workspace = Path(),
    yes: Annotated[bool, Option("--yes", help="Remove without asking.")] = False,
) -> None:
    """List, and then remove, the derived directories that no table and no planned job needs."""
    from recproof.core.artifacts import remove_path
    from recproof.models import plugins
    from recproof.workflow.garbage_collection import compute_sizes, find_garbage
    from recproof.workflow.lock import lock_workspace
    from recproof.workflow.private_files import exclude_private_files
    from recproof.workspace.creation import check_is_workspace

    check_is_workspace(directory)
    os.chdir(directory)
    plugins.set_plugin_workspace(Path())
    with lock_workspace():
        exclude_private_files(Path())
        sizes = compute_sizes(find_garbage())
        print_table((f"{size / 1e6:.1f} MB", path) for path, size in sizes.items())
        total = f"{len(sizes)} directories, {sum(sizes.values()) / 1e6:.1f} MB"
        if sizes and (yes or (sys.stdin.isatty() and confirm(f"Remove {total}?"))):
            for path in sizes:
                remove_path(path)
            print(f"Removed {total}.")
        else:
            print(
                f"Removed nothing. To remove {total}, add --yes." if sizes else "Nothing to remove."
            )


def check_gpu(
    names: Annotated[
        list[str] | None, Argument(metavar="[MODEL]...", help="The models. By default, all.")
    ] = None,
    device: Annotated[str, Option(help="The device to compare with the CPU.")] = "cuda",
    scale: Annotated[int, Option(min=1, help="Multiplies the generated data's size.")] = 1,
) -> None:
    """Check each torch model's results on a GPU against the CPU's, and time both."""
    from recproof.comparison.device_check import COLUMN_NAMES, check_models

    checks = list(check_models(names or [], device, scale))
    print_table([COLUMN_NAMES, *(check.format_cells() for check in checks)])
    raise Exit(not all(check.has_passed for check in checks))
