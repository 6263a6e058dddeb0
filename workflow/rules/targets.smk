# The entry point: `recproof.workflow.RULES` names this file.

from recproof.planning.jobs import RULE_NAMES
from recproof.workflow.executor import Executor
from recproof.workflow.handlers import Handlers
from recproof.workflow.inputs import RuleInputs, TargetInputs
from recproof.workflow.resources import ResourceEstimator
from recproof.workflow.session import Session
from recproof.workflow.snakemake_adapter import SnakemakeAdapter

session = Session(SnakemakeAdapter(workflow, checkpoints), config)
inputs = {name: RuleInputs(session, name) for name in RULE_NAMES}
targets = TargetInputs(session)
estimator = ResourceEstimator(session)
executor = Executor(session)
handlers = Handlers(session, executor)


# Each target has a body so that it always runs: Snakemake skips `onsuccess` if no job does.
rule all:
    """Publish every study that params.yaml selects."""
    input:
        [targets.require_results(name) for name in session.config.selection],
    default_target: True
    localrule: True
    run:
        pass


rule tune:
    """Search the settings of the selected studies' models, and write them to workflow/tuned/."""
    input:
        [targets.require_searches(name) for name in session.config.selection],
    localrule: True
    run:
        pass


for study_name in session.config.studies:

    rule:
        """Publish one study."""
        name:
            study_name
        input:
            targets.require_results(study_name),
        localrule: True
        run:
            pass

    rule:
        """Search the settings of one study's models."""
        name:
            f"tune-{study_name}"
        input:
            targets.require_searches(study_name),
        localrule: True
        run:
            pass


include: "ingest.smk"
include: "prepare.smk"
include: "pretrain.smk"
include: "train.smk"
include: "report.smk"


onstart:
    handlers.start_run()


onsuccess:
    handlers.publish_results()
    handlers.check_jobs_finished()


onerror:
    try:
        handlers.publish_results()
    finally:
        executor.log_failures()
