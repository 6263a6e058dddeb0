# From raw files to training, validation and test partitions.


checkpoint clean:
    """Parse and filter raw files. Downstream keys hash the resulting tables."""
    input:
        raw=inputs["clean"].from_rules("fetch", "crawl"),
        generated=inputs["clean"].from_rules("generate"),
        imported=inputs["clean"].from_rules("adopt"),
    output:
        "data/clean/{dataset}/{key}/artifact.json",
    log:
        "logs/clean/{dataset}/{key}.log",
    threads: 1
    resources:
        mem_mb=estimator.estimate_memory_mb,
        runtime=estimator.estimate_runtime(minutes_per_million_rows=20),
    run:
        executor.run_job(rule, output, log)


rule split:
    """Partition a cleaned table for one protocol and seed, or merge partitions for a refit."""
    input:
        cleaned=inputs["split"].from_rules("clean"),
        held_out=inputs["split"].from_rules("split"),
    output:
        "data/splits/{dataset}/{key}/artifact.json",
    log:
        "logs/split/{dataset}/{key}.log",
    threads: 1
    resources:
        mem_mb=estimator.estimate_memory_mb,
        runtime=estimator.estimate_runtime(minutes_per_million_rows=20),
    run:
        executor.run_job(rule, output, log)
