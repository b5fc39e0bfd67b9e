# Everything that tables and figures are made from.


rule gather:
    """An experiment's scores, tidy, and how each of its fits was made."""
    input:
        scores=draws_of,
    output:
        scores=f"{OUT}/tables/{{experiment}}/scores.csv",
        fits=f"{OUT}/tables/{{experiment}}/fits.csv",
    log:
        f"{OUT}/logs/gather/{{experiment}}.log",
    benchmark:
        f"{OUT}/benchmarks/gather/{{experiment}}.tsv"
    group:
        "tables"
    conda:
        ENVIRONMENT
    resources:
        **needs(lambda wildcards: cost.for_summary(len(FITS.runs[wildcards.experiment]))),
    params:
        code=source_hash("data/tables"),
    script:
        f"{STEPS}/gather.py"


rule layouts:
    """The first seed's maps, with their uncertainty and convergence."""
    input:
        split=lambda wildcards: in_run("split.npz", pictured(wildcards)[0]),
        maps=lambda wildcards: in_run("{method}/map.npz", pictured(wildcards)),
        models=lambda wildcards: in_run("{method}/model.npz", shaded(wildcards)),
    output:
        maps=f"{OUT}/tables/{{experiment}}/maps-{{dataset}}.csv",
        shading=f"{OUT}/tables/{{experiment}}/shading-{{dataset}}.csv",
        steps=f"{OUT}/tables/{{experiment}}/steps-{{dataset}}.csv",
    log:
        f"{OUT}/logs/layouts/{{experiment}}/{{dataset}}.log",
    benchmark:
        f"{OUT}/benchmarks/layouts/{{experiment}}/{{dataset}}.tsv"
    group:
        if_short(decoding, "tables")
    conda:
        ENVIRONMENT
    resources:
        **needs(decoding),
    params:
        methods=experiment_setting("methods"),
        code=source_hash("evaluation/view.py"),
    script:
        f"{STEPS}/layouts.py"


rule decode:
    """Images decoded on a grid over the first method's map."""
    input:
        split=lambda wildcards: in_run("split.npz", pictured(wildcards)[0]),
        model=lambda wildcards: in_run("{method}/model.npz", pictured(wildcards)[0]),
    output:
        grid=f"{OUT}/tables/{{experiment}}/decoded-{{dataset}}.npz",
    log:
        f"{OUT}/logs/decode/{{experiment}}/{{dataset}}.log",
    benchmark:
        f"{OUT}/benchmarks/decode/{{experiment}}/{{dataset}}.tsv"
    group:
        "tables"
    conda:
        ENVIRONMENT
    resources:
        **needs(decoding),
    params:
        code=source_hash("evaluation/view.py"),
    script:
        f"{STEPS}/decode.py"


rule regress:
    """GP regression on the ten-point example."""
    output:
        points=f"{OUT}/tables/regression/points.csv",
        fits=f"{OUT}/tables/regression/fits.csv",
        curves=f"{OUT}/tables/regression/curves.csv",
        surface=f"{OUT}/tables/regression/surface.csv",
    log:
        f"{OUT}/logs/regress.log",
    benchmark:
        f"{OUT}/benchmarks/regress.tsv"
    group:
        "tables"
    conda:
        ENVIRONMENT
    resources:
        **needs(),
    params:
        function="lpp_gplvm.evaluation.regression:regression_tables",
        single=SETTINGS.regression.single,
        panel=SETTINGS.regression.panel,
        code=source_hash("evaluation/regression.py", *MODELS),
    script:
        f"{STEPS}/example.py"


rule project:
    """The data and directions of the paper's Figure 1."""
    output:
        points=f"{OUT}/tables/projection/points.csv",
        directions=f"{OUT}/tables/projection/directions.csv",
    log:
        f"{OUT}/logs/project.log",
    benchmark:
        f"{OUT}/benchmarks/project.tsv"
    group:
        "tables"
    conda:
        ENVIRONMENT
    resources:
        **needs(),
    params:
        function="lpp_gplvm.evaluation.projection:projection_tables",
        code=source_hash("evaluation/projection.py", *MODELS),
    script:
        f"{STEPS}/example.py"
