# Vocabularies and embeddings, fitted to a split's training rows.


rule word2vec:
    """Train word vectors with gensim."""
    input:
        split=inputs["word2vec"].from_rules("split"),
        corpus=inputs["word2vec"].from_rules("pretrain"),
    output:
        "data/pretrained/{dataset}/word2vec/{key}/artifact.json",
    log:
        "logs/word2vec/{dataset}/{key}.log",
    threads: 1
    resources:
        mem_mb=estimator.estimate_memory_mb,
        runtime=estimator.estimate_runtime(minutes_per_million_rows=20),
    run:
        executor.run_job(rule, output, log)


rule entity2vec:
    """Train vectors of users, items and contexts on the reviews' words."""
    input:
        split=inputs["entity2vec"].from_rules("split"),
        corpus=inputs["entity2vec"].from_rules("pretrain"),
    output:
        "data/pretrained/{dataset}/entity2vec/{key}/artifact.json",
    log:
        "logs/entity2vec/{dataset}/{key}.log",
    threads: 1
    resources:
        mem_mb=estimator.estimate_memory_mb,
        runtime=estimator.estimate_runtime(minutes_per_million_rows=20),
    run:
        executor.run_job(rule, output, log)


rule link_entities:
    """Link the words of titles to a knowledge graph's entities."""
    input:
        split=inputs["link_entities"].from_rules("split"),
        titles=inputs["link_entities"].from_rules("pretrain"),
    output:
        "data/pretrained/{dataset}/linking/{key}/artifact.json",
    log:
        "logs/link_entities/{dataset}/{key}.log",
    threads: 1
    resources:
        mem_mb=estimator.estimate_memory_mb,
        runtime=estimator.estimate_runtime(minutes_per_million_rows=20),
    run:
        executor.run_job(rule, output, log)


rule embed_graph:
    """Train entity vectors on the linked subgraph (TransE, TransH, TransR or TransD)."""
    input:
        split=inputs["embed_graph"].from_rules("split"),
        subgraph=inputs["embed_graph"].from_rules("pretrain"),
    output:
        "data/pretrained/{dataset}/graph_vectors/{key}/artifact.json",
    log:
        "logs/embed_graph/{dataset}/{key}.log",
    threads: 1
    resources:
        mem_mb=estimator.estimate_memory_mb,
        runtime=estimator.estimate_runtime(minutes_per_million_rows=20),
    run:
        executor.run_job(rule, output, log)


rule pretrain:
    """Run any other step: tokenization, subgraph extraction, or derived vectors."""
    input:
        split=inputs["pretrain"].from_rules("split"),
        pretrained=inputs["pretrain"].from_rules(
            "word2vec", "entity2vec", "link_entities", "embed_graph", "pretrain"
        ),
        files=inputs["pretrain"].list_user_files,
    output:
        "data/pretrained/{dataset}/{step}/{key}/artifact.json",
    wildcard_constraints:
        step="(?!(?:word2vec|entity2vec|linking|graph_vectors)/)[^/]+",
    log:
        "logs/pretrain/{dataset}/{step}/{key}.log",
    threads: 1
    resources:
        mem_mb=estimator.estimate_memory_mb,
        runtime=estimator.estimate_runtime(minutes_per_million_rows=20),
    run:
        executor.run_job(rule, output, log)
