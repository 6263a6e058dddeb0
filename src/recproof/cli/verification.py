"""`recproof verify`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from recproof.cli.printing import print_table
from recproof.core.errors import RecproofError, format_unknown_name


def verify_results(
    studies: Annotated[
        list[str] | None, Argument(metavar="[STUDY]...", help="By default, every committed study.")
    ] = None,
    suite: Annotated[str, Option(help="The suite whose results are committed.")] = "public",
    revision: Annotated[str, Option(help="The git revision to compare with.")] = "HEAD",
    cores: Annotated[
        int | None, Option(min=1, help="By default, `cores` of params.yaml, or all.")
    ] = None,
) -> None:
    """Run the studies, and compare their tables with the committed ones. Fails if one differs."""
    from recproof.comparison.verification import list_committed_studies, verify_study
    from recproof.core.yaml_files import read_yaml
    from recproof.planning.config import PARAMS
    from recproof.workflow.lock import lock_workspace
    from recproof.workspace.creation import check_is_workspace
    from recproof.workspace.launching import build_arguments, run_snakemake

    check_is_workspace(root := Path())
    if read_yaml(PARAMS).get("tables"):
        raise RecproofError(f"{PARAMS}: `tables` would leave tables unchecked. Set it to null.")
    committed = list_committed_studies(root, revision)
    if suite not in committed:
        others = f" It has those of: {', '.join(committed)} (see --suite)." * bool(committed)
        raise RecproofError(f"{revision} has no results of the suite {suite}.{others}")
    for study in (studies := studies or committed[suite]):
        if study not in committed[suite]:
            raise RecproofError(format_unknown_name("committed study", study, committed[suite]))
    # Without the run, an untouched checkout would be identical to itself.
    arguments = build_arguments(studies, cores, {"suite": suite})
    with lock_workspace(root) as lock:
        if status := run_snakemake(root, arguments, lock):
            print("Not reproduced: the run failed.")
            raise Exit(status)
        verifications = {study: verify_study(root, suite, study, revision) for study in studies}
    for study, verification in verifications.items():
        print(f"\n{study}: {'reproduced' if verification.has_passed else 'NOT reproduced'}")
        print_table((name, *outcome) for name, outcome in verification.tables.items())
        for title, changes in (
            ("Changed verdicts", verification.changed_verdicts),
            ("Changed processor, device or libraries", verification.environment_changes),
        ):
            print(f"{title}:", *changes or ["none"], sep="\n  " if changes else " ")
    raise Exit(not all(verification.has_passed for verification in verifications.values()))
