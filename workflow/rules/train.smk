# Hyperparameter searches, model runs and their scores.


rule search:
    """Search a model's settings on validation rows. Only the tune targets need it."""
    input:
        split=inputs["search"].from_rules("split"),
        pretrained=inputs["search"].from_rules(
            "word2vec", "entity2vec", "link_entities", "embed_graph", "pretrain"
        ),
        base_runs=inputs["search"].from_rules("search"),
    output:
        "results/searches/{dataset}/{model}/{key}/artifact.json",
    log:
        "logs/search/{dataset}/{model}/{key}.log",
    threads: session.config.params.threads
    resources:
        mem_mb=estimator.estimate_memory_mb,
        runtime=estimator.estimate_runtime(minutes_per_million_rows=1200),
        gpu=estimator.count_gpus("search"),
    run:
        executor.run_job(rule, output, log)


rule train:
    """Train or refit a model, and store its weights and held-out predictions."""
    input:
        split=inputs["train"].from_rules("split"),
        pretrained=inputs["train"].from_rules(
            "word2vec", "entity2vec", "link_entities", "embed_graph", "pretrain"
        ),
        base_runs=inputs["train"].from_rules("train"),
    output:
        "results/runs/{dataset}/{model}/{key}/artifact.json",
    wildcard_constraints:
        model="(?!predictions/)[^/]+",
    log:
        "logs/train/{dataset}/{model}/{key}.log",
    threads: session.config.params.threads
    resources:
        mem_mb=estimator.estimate_memory_mb,
        runtime=estimator.estimate_runtime(minutes_per_million_rows=200),
        gpu=estimator.count_gpus("train"),
    run:
        executor.run_job(rule, output, log)


rule import_predictions:
    """Validate another program's predictions, and store them as a run."""
    input:
        split=inputs["import_predictions"].from_rules("split"),
        files=inputs["import_predictions"].list_user_files,
    output:
        "results/runs/{dataset}/predictions/{key}/artifact.json",
    log:
        "logs/import_predictions/{dataset}/{key}.log",
    threads: 1
    resources:
        mem_mb=estimator.estimate_memory_mb,
        runtime=estimator.estimate_runtime(minutes_per_million_rows=20),
    run:
        executor.run_job(rule, output, log)


rule evaluate:
    """Compute a run's metrics from its stored predictions."""
    input:
        split=inputs["evaluate"].from_rules("split"),
        model_run=inputs["evaluate"].from_rules("train", "import_predictions"),
    output:
        "results/evaluations/{dataset}/{model}/{key}/artifact.json",
    log:
        "logs/evaluate/{dataset}/{model}/{key}.log",
    threads: 1
    resources:
        mem_mb=estimator.estimate_memory_mb,
        runtime=estimator.estimate_runtime(minutes_per_million_rows=20),
    localrule: True
    run:
        executor.run_job(rule, output, log)
