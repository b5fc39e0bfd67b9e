# Everything that figures are drawn from, and the tables that people read.


rule gather:
    """An experiment's scores, tidy, and how each of its fits was made."""
    input:
        inputs("gather"),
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
    threads: 1
    resources:
        **needs("gather"),
    params:
        **params("gather"),
    shell:
        RUN_STEP


rule layouts:
    """The first seed's maps, with their uncertainty and convergence."""
    input:
        inputs("layouts"),
    output:
        maps=f"{OUT}/tables/{{experiment}}/maps-{{dataset}}.csv",
        shading=f"{OUT}/tables/{{experiment}}/shading-{{dataset}}.csv",
        steps=f"{OUT}/tables/{{experiment}}/steps-{{dataset}}.csv",
    log:
        f"{OUT}/logs/layouts/{{experiment}}/{{dataset}}.log",
    benchmark:
        f"{OUT}/benchmarks/layouts/{{experiment}}/{{dataset}}.tsv"
    group:
        if_short("layouts", "tables")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs("layouts"),
    params:
        **params("layouts"),
    shell:
        RUN_STEP


rule decode:
    """Images decoded on a grid over the map."""
    input:
        inputs("decode"),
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
    threads: 1
    resources:
        **needs("decode"),
    params:
        **params("decode"),
    shell:
        RUN_STEP


rule regress:
    """GP regression on the ten-point example."""
    input:
        inputs("regress"),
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
    threads: 1
    resources:
        **needs("regress"),
    params:
        **params("regress"),
    shell:
        RUN_STEP


rule project:
    """The data and directions of the paper's Figure 1."""
    input:
        inputs("project"),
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
    threads: 1
    resources:
        **needs("project"),
    params:
        **params("project"),
    shell:
        RUN_STEP


rule table:
    """One table, as CSV, LaTeX and HTML."""
    input:
        inputs("table"),
    output:
        csv=f"{OUT}/tables/{{name}}.csv",
        tex=f"{OUT}/tables/{{name}}.tex",
        html=reported(f"{OUT}/tables/{{name}}.html", "tables"),
    log:
        f"{OUT}/logs/table/{{name}}.log",
    benchmark:
        f"{OUT}/benchmarks/table/{{name}}.tsv"
    wildcard_constraints:
        name=names_in("tables"),
    group:
        "tables"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs("table"),
    params:
        **params("table"),
        caption=caption("tables"),
    shell:
        RUN_STEP
