import pytest

pytestmark = pytest.mark.slow

RULE = """
rule limiter:
    run:
        print("Limited:", workflow.scheduler.job_rate_limiter is not None)
"""


@pytest.mark.parametrize("arguments", [[], ["--max-jobs-per-timespan", "5/1s"]])
def test_local_run_limits_job_rate_only_on_request(new_workspace, arguments):
    (new_workspace.root / "Snakefile").write_text(new_workspace.read("Snakefile") + RULE)
    assert (
        f"Limited: {bool(arguments)}" in new_workspace.run_snakemake("limiter", *arguments).output
    )
