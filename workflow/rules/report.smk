# A study's outputs. The handlers in targets.smk publish them under results/<suite>/.


rule tables:
    """Write each table as CSV, Markdown, LaTeX and HTML, and test the claims."""
    input:
        cleaned=inputs["tables"].from_rules("clean"),
        runs=inputs["tables"].from_rules("train", "import_predictions"),
        evaluations=inputs["tables"].from_rules("evaluate"),
    output:
        "results/studies/tables/{study}/{key}/artifact.json",
    log:
        "logs/tables/{study}/{key}.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    localrule: True
    run:
        executor.run_job(rule, output, log)


rule figures:
    """Plot each figure as SVG and PDF."""
    input:
        cleaned=inputs["figures"].from_rules("clean"),
        runs=inputs["figures"].from_rules("train", "import_predictions"),
        evaluations=inputs["figures"].from_rules("evaluate"),
    output:
        "results/studies/figures/{study}/{key}/artifact.json",
    log:
        "logs/figures/{study}/{key}.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    localrule: True
    run:
        executor.run_job(rule, output, log)


rule report:
    """Render the study's chapter of report.html."""
    input:
        tables=inputs["report"].from_rules("tables"),
        figures=inputs["report"].from_rules("figures"),
    output:
        "results/studies/chapters/{study}/{key}/artifact.json",
    log:
        "logs/report/{study}/{key}.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=30,
    localrule: True
    run:
        executor.run_job(rule, output, log)
