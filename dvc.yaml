stages:
  reproduce:
    cmd: snakemake --cores all
    # Snakemake's keys decide what is out of date. They also see what DVC cannot, such as a file
    # of word vectors outside the project, or a new release of torch.
    always_changed: true
    deps:
      - Snakefile
      - workflow
    params:
      - params.yaml:
    outs:
      - data/clean: {persist: true}
      - data/splits: {persist: true}
      - data/pretrained: {persist: true}
      - results/searches: {persist: true}
      - results/runs: {persist: true}
      - results/evaluations: {persist: true}
      - results/studies: {persist: true}
      - results/${suite}: {persist: true, cache: false}

metrics:
  - results/${suite}/metrics.json

plots:
  - results/${suite}/curves.csv:
      title: Validation loss by epoch
      template: workflow/curves.json
      x: epoch
      y: validation
