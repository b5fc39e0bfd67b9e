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
        **requested(lambda wildcards: estimate.for_summary(len(FITS.runs[wildcards.experiment]))),
    params:
        code=source_hash("data/tables"),
    script:
        f"{STEPS}/gather.py"


rule layouts:
    """The first seed's maps, with their uncertainty and convergence."""
    input:
        split=of_first("split.npz", pictured_fits),
        maps=of_each("{method}/map.npz", pictured_fits),
        models=of_each("{method}/model.npz", shaded_fits),
    output:
        maps=f"{OUT}/tables/{{experiment}}/maps-{{dataset}}.csv",
        shading=f"{OUT}/tables/{{experiment}}/shading-{{dataset}}.csv",
        steps=f"{OUT}/tables/{{experiment}}/steps-{{dataset}}.csv",
    log:
        f"{OUT}/logs/layouts/{{experiment}}/{{dataset}}.log",
    benchmark:
        f"{OUT}/benchmarks/layouts/{{experiment}}/{{dataset}}.tsv"
    group:
        if_short(request_to_decode, "tables")
    conda:
        ENVIRONMENT
    resources:
        **requested(request_to_decode),
    params:
        methods=experiment_setting("methods"),
        code=source_hash("evaluation/view.py"),
    script:
        f"{STEPS}/layouts.py"


rule decode:
    """Images decoded on a grid over the first method's map."""
    input:
        split=of_first("split.npz", pictured_fits),
        model=of_first("{method}/model.npz", pictured_fits),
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
        **requested(request_to_decode),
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
    group:
        "tables"
    conda:
        ENVIRONMENT
    resources:
        **requested(),
    params:
        function="lpp_gplvm.evaluation.regression:regression_tables",
        single=SETTINGS.regression.single,
        panel=SETTINGS.regression.panel,
        code=source_hash("evaluation/*.py", *MODELS),
    script:
        f"{STEPS}/example.py"


# The data and directions of the paper's Figure 1.
use rule regress as project with:
    output:
        points=f"{OUT}/tables/projection/points.csv",
        directions=f"{OUT}/tables/projection/directions.csv",
    log:
        f"{OUT}/logs/project.log",
    params:
        function="lpp_gplvm.evaluation.projection:projection_tables",
