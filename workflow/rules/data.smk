# From files to draws of rows.


rule download:
    """Local, because compute nodes are often offline."""
    output:
        file=f"{OUT}/downloads/{{source}}/{{file}}",
    log:
        f"{OUT}/logs/download/{{source}}/{{file}}.log",
    benchmark:
        f"{OUT}/benchmarks/download/{{source}}/{{file}}.tsv"
    wildcard_constraints:
        source=r"\w+",
        file=r"[^/]+",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        **params("download"),
    shell:
        RUN_STEP


rule read:
    """A built-in data set or a user's table, in one form."""
    input:
        inputs("read"),
    output:
        dataset=f"{OUT}/data/{{dataset}}.npz",
    log:
        f"{OUT}/logs/read/{{dataset}}.log",
    benchmark:
        f"{OUT}/benchmarks/read/{{dataset}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs("read"),
    params:
        **params("read"),
    shell:
        RUN_STEP


rule preprocess:
    """Draw training and held-out rows, and fit the scaling to the training rows."""
    input:
        inputs("preprocess"),
    output:
        split=f"{OUT}/runs/{{draw}}/split.npz",
    log:
        f"{OUT}/logs/preprocess/{{draw}}.log",
    benchmark:
        f"{OUT}/benchmarks/preprocess/{{draw}}.tsv"
    group:
        if_short("preprocess", "splits")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs("preprocess"),
    params:
        **params("preprocess"),
    shell:
        RUN_STEP
