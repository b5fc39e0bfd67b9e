# Fitting and scoring.


rule train:
    """Fit one of this library's models, and save it."""
    input:
        inputs("train"),
    output:
        map=f"{OUT}/runs/{{draw}}/{{method}}/map.npz",
        model=f"{OUT}/runs/{{draw}}/{{method}}/model.npz",
    log:
        f"{OUT}/logs/train/{{draw}}/{{method}}.log",
    benchmark:
        f"{OUT}/benchmarks/train/{{draw}}/{{method}}.tsv"
    wildcard_constraints:
        method=methods_saved(True),
    group:
        if_short("train", "fits")
    conda:
        ENVIRONMENT
    threads: threads_of("train")
    resources:
        **needs("train"),
    params:
        **params("train"),
    shell:
        RUN_STEP


rule train_other:
    """Fit any other transformer. It could be saved only by pickling, so just its map is kept."""
    input:
        inputs("train"),
    output:
        map=f"{OUT}/runs/{{draw}}/{{method}}/map.npz",
    log:
        f"{OUT}/logs/train/{{draw}}/{{method}}.log",
    benchmark:
        f"{OUT}/benchmarks/train/{{draw}}/{{method}}.tsv"
    wildcard_constraints:
        method=methods_saved(False),
    group:
        if_short("train", "fits")
    conda:
        ENVIRONMENT
    threads: threads_of("train")
    resources:
        **needs("train"),
    params:
        **params("train"),
    shell:
        RUN_STEP


rule evaluate:
    """Score one fit."""
    input:
        inputs("evaluate"),
    output:
        scores=f"{OUT}/runs/{{draw}}/{{method}}/{{trial}}.json",
    log:
        f"{OUT}/logs/evaluate/{{draw}}/{{method}}/{{trial}}.log",
    benchmark:
        f"{OUT}/benchmarks/evaluate/{{draw}}/{{method}}/{{trial}}.tsv"
    group:
        if_short("evaluate", "scores")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs("evaluate"),
    params:
        **params("evaluate"),
    shell:
        RUN_STEP


rule baselines:
    """Score the rivals that need no map, on the same rows."""
    input:
        inputs("baselines"),
    output:
        scores=f"{OUT}/runs/{{draw}}/{{trial}}.json",
    log:
        f"{OUT}/logs/baselines/{{draw}}/{{trial}}.log",
    benchmark:
        f"{OUT}/benchmarks/baselines/{{draw}}/{{trial}}.tsv"
    group:
        if_short("baselines", "scores")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs("baselines"),
    params:
        **params("baselines"),
    shell:
        RUN_STEP
