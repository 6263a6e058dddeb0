# Raw data: downloaded, crawled, generated, or read from the user's files.


checkpoint fetch:
    """Copy a raw file from a mirror, or download it. Unpinned files are hashed afterwards."""
    input:
        unsatisfiable=inputs["fetch"].protect_existing_file,
    output:
        "data/raw/{file}",
    wildcard_constraints:
        file=session.raw_files.build_pattern("fetch"),
    log:
        "logs/fetch/{file}.log",
    threads: 1
    resources:
        mem_mb=500,
    localrule: True
    run:
        executor.fetch_file(rule, output, log)


checkpoint crawl:
    """Crawl a site's reviews. It runs only if there is no snapshot, and is resumable."""
    input:
        unsatisfiable=inputs["crawl"].protect_existing_file,
    output:
        "data/raw/{file}",
    wildcard_constraints:
        file=session.raw_files.build_pattern("crawl"),
    log:
        "logs/crawl/{file}.log",
    threads: 1
    resources:
        mem_mb=500,
    localrule: True
    run:
        executor.fetch_file(rule, output, log)


rule generate:
    """Write a synthetic data set in a real raw format."""
    output:
        "data/raw/{dataset}/{key}/artifact.json",
    log:
        "logs/generate/{dataset}/{key}.log",
    threads: 1
    resources:
        mem_mb=estimator.estimate_memory_mb,
        runtime=estimator.estimate_runtime(minutes_per_million_rows=20),
    localrule: True
    run:
        executor.run_job(rule, output, log)


checkpoint adopt:
    """Import the files under `data` in params.yaml. Their columns determine the plan."""
    input:
        files=inputs["adopt"].list_user_files,
    output:
        "data/imported/{dataset}/{key}/artifact.json",
    log:
        "logs/adopt/{dataset}/{key}.log",
    threads: 1
    resources:
        mem_mb=estimator.estimate_memory_mb,
        runtime=estimator.estimate_runtime(minutes_per_million_rows=20),
    localrule: True
    run:
        executor.run_job(rule, output, log)
