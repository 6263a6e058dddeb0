"""snakemake --cores N [STUDY | tune | tune-STUDY] [--config suite=NAME]

The rules are recproof's workflow/rules/*.smk. `snakemake --list-rules` describes each, and
`snakemake --rulegraph` prints their graph.

    targets.smk   all, tune, STUDY, tune-STUDY
    ingest.smk    fetch, crawl, generate, adopt
    prepare.smk   clean, split
    pretrain.smk  word2vec, entity2vec, link_entities, embed_graph, pretrain
    train.smk     search, train, import_predictions, evaluate
    report.smk    tables, figures, report
"""

import sys

import recproof.workflow

MIN_RECPROOF_VERSION = "0.2.0"

# Release 0.1 cannot check a version.
if not hasattr(recproof.workflow, "check_min_version"):
    sys.exit(f"Error: this workspace needs recproof {MIN_RECPROOF_VERSION} or later. Upgrade it.")
recproof.workflow.check_min_version(MIN_RECPROOF_VERSION)

# A plain `include:` would reset the default target.
workflow.include(recproof.workflow.RULES, overwrite_default_target=True)
