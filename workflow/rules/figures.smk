# Figures and pages.


rule figures:
    """Redraw every figure whose tables exist. Nothing is trained."""
    input:
        lambda wildcards: or_exit(PLAN.drawable),


rule redraw:
    """Draw the headline figures from the reference results. Nothing is downloaded or trained."""
    input:
        lambda wildcards: [f"{OUT}/redrawn/{it.name}.png" for it in or_exit(PLAN.headlines)],


rule figure:
    """One figure, as PNG and PDF."""
    input:
        inputs("figure"),
    output:
        png=reported(f"{OUT}/{{folder}}/{{name}}.png", "figures"),
        pdf=f"{OUT}/{{folder}}/{{name}}.pdf",
    log:
        f"{OUT}/logs/{{folder}}/{{name}}.log",
    benchmark:
        f"{OUT}/benchmarks/{{folder}}/{{name}}.tsv"
    wildcard_constraints:
        folder="figures|redrawn",
        name=names_in("figures"),
    group:
        "figures"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs("figure"),
    params:
        **params("figure"),
        caption=caption("figures"),
    shell:
        RUN_STEP


rule page:
    """The interactive map of one data set."""
    input:
        inputs("page"),
    output:
        page=f"{OUT}/pages/{{experiment}}/{{dataset}}/map.html",
    log:
        f"{OUT}/logs/page/{{experiment}}/{{dataset}}.log",
    benchmark:
        f"{OUT}/benchmarks/page/{{experiment}}/{{dataset}}.tsv"
    group:
        "figures"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **needs("page"),
    params:
        **params("page"),
    shell:
        RUN_STEP
