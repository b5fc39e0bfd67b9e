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
        source=one_of(SOURCES),
        file=r"[^/]+",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        sha256=lambda wildcards: SOURCES[wildcards.source].files[wildcards.file],
        address=without_rerun(download_address),
        mirrors=without_rerun(mirror_folders(SETTINGS.mirrors)),
        timeout=without_rerun(SETTINGS.download.timeout),
        attempts=without_rerun(SETTINGS.download.attempts),
    script:
        f"{STEPS}/download.py"


rule read:
    """A built-in data set or a user's table, in one form."""
    input:
        files=dataset_files,
    output:
        dataset=f"{OUT}/data/{{dataset}}.npz",
    log:
        f"{OUT}/logs/read/{{dataset}}.log",
    benchmark:
        f"{OUT}/benchmarks/read/{{dataset}}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **requested(request_to_read),
    params:
        source=dataset_setting("source"),
        scale=dataset_setting("scale"),
        image_shape=dataset_setting("image_shape"),
        counts=dataset_setting("counts"),
        reader=dataset_settings(*READER_KEYS),
        sha256=content_hash,
        code=lambda wildcards: source_hash(
            "data" if DATASETS[wildcards.dataset].file else "data/*.py"
        ),
    script:
        f"{STEPS}/read.py"


rule preprocess:
    """Draw training and held-out rows, and fit the scaling to the training rows."""
    input:
        dataset=lambda wildcards: f"{OUT}/data/{wildcards.dataset.partition('+')[0]}.npz",
    output:
        split=f"{RUN}/split.npz",
    log:
        f"{OUT}/logs/preprocess/{{dataset}}/seed{{seed}}.log",
    benchmark:
        f"{OUT}/benchmarks/preprocess/{{dataset}}/seed{{seed}}.tsv"
    group:
        if_short(request_to_read, "splits")
    conda:
        ENVIRONMENT
    resources:
        **requested(request_to_read),
    params:
        rows=dataset_settings("published", "counts", *Drawing.model_fields),
        code=source_hash(
            "data/*.py",
            "data/tables/scaling.py",
            "models/counts.py",
            "models/reduction.py",
            "gp/linear.py",
            "locality/denoising.py",
            "locality/far_values.py",
        ),
    script:
        f"{STEPS}/preprocess.py"
