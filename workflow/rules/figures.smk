# Figures and pages. Each `function` gets the inputs and params that it names.


rule figures:
    """Redraw every figure whose tables exist. Nothing is trained."""
    input:
        lambda wildcards: [f"{OUT}/{path}" for path in or_exit(targets.drawable, FITS, OUT)],


rule redraw:
    """Draw the headline figures from the reference results. Nothing is downloaded or trained."""
    input:
        lambda wildcards: [f"{OUT}/redrawn/{name}.png" for name in or_exit(targets.headlines, FITS)],


rule plot_projection:
    """The paper's Figure 1. The other figures reuse this rule."""
    input:
        points=table("projection/points.csv"),
        directions=table("projection/directions.csv"),
    output:
        **png_and_pdf("projection/figure1"),
    log:
        f"{OUT}/logs/{{folder}}/projection/figure1.log",
    group:
        "figures"
    conda:
        ENVIRONMENT
    resources:
        **requested(),
    params:
        function="lpp_gplvm.plots.projection:directions",
        heading="The paper's Figure 1",
        style=SETTINGS.style.model_dump(),
        code=source_hash(
            "plots", "evaluation", "data/annotation.py", libraries=("matplotlib", "pandas")
        ),
    script:
        f"{STEPS}/figure.py"


# The regression example's mean and bands.
use rule plot_projection as plot_regression with:
    input:
        points=table("regression/points.csv"),
        fits=table("regression/fits.csv"),
        curves=table("regression/curves.csv"),
    output:
        **png_and_pdf("regression/{use}"),
    log:
        f"{OUT}/logs/{{folder}}/regression/{{use}}.log",
    wildcard_constraints:
        use="single|panel|learned",
    params:
        function="lpp_gplvm.plots.regression:predictions",
        heading="GP regression",
        use="{use}",


# Its marginal likelihood.
use rule plot_projection as plot_likelihood with:
    input:
        surface=table("regression/surface.csv"),
        fits=table("regression/fits.csv"),
    output:
        **png_and_pdf("regression/likelihood"),
    log:
        f"{OUT}/logs/{{folder}}/regression/likelihood.log",
    params:
        function="lpp_gplvm.plots.regression:likelihood",
        heading="GP regression",


# An experiment's scores, in each of the ways that SCORE_FIGURES names.
use rule plot_projection as plot_scores with:
    input:
        scores=table("{experiment}/scores.csv"),
    output:
        **png_and_pdf("{experiment}/{kind}"),
    log:
        f"{OUT}/logs/{{folder}}/{{experiment}}/{{kind}}.log",
    wildcard_constraints:
        kind=one_of(SCORE_FIGURES),
    params:
        function=lambda wildcards: f"lpp_gplvm.plots.{SCORE_FIGURES[wildcards.kind]}",
        heading=heading,
        measures=experiment_setting("measures"),
        axis=sweep_title,
        categorical=is_categorical,
        methods=method_titles,
        colors=method_colors,
        datasets=dataset_titles,


# The methods' maps of one data set, side by side.
use rule plot_projection as plot_maps with:
    input:
        maps=table("{experiment}/maps-{dataset}.csv"),
        shading=table("{experiment}/shading-{dataset}.csv"),
    output:
        **png_and_pdf("{experiment}/maps-{dataset}"),
    log:
        f"{OUT}/logs/{{folder}}/{{experiment}}/maps-{{dataset}}.log",
    params:
        function="lpp_gplvm.plots.layouts:side_by_side",
        heading=heading,
        title=dataset_title,
        methods=method_titles,


# Their maps of all data sets, small.
use rule plot_projection as plot_gallery with:
    input:
        maps=table_of_each_dataset("maps"),
    output:
        **png_and_pdf("{experiment}/gallery"),
    log:
        f"{OUT}/logs/{{folder}}/{{experiment}}/gallery.log",
    params:
        function="lpp_gplvm.plots.layouts:gallery",
        heading=heading,
        methods=method_titles,
        datasets=dataset_titles,


# The objectives, step by step.
use rule plot_projection as plot_convergence with:
    input:
        steps=table_of_each_dataset("steps"),
    output:
        **png_and_pdf("{experiment}/convergence"),
    log:
        f"{OUT}/logs/{{folder}}/{{experiment}}/convergence.log",
    params:
        function="lpp_gplvm.plots.layouts:convergence",
        heading=heading,
        methods=method_titles,
        datasets=dataset_titles,


# Images decoded over the map.
use rule plot_projection as plot_manifold with:
    input:
        grid=table("{experiment}/decoded-{dataset}.npz"),
    output:
        **png_and_pdf("{experiment}/manifold-{dataset}"),
    log:
        f"{OUT}/logs/{{folder}}/{{experiment}}/manifold-{{dataset}}.log",
    params:
        function="lpp_gplvm.plots.layouts:manifold",
        heading=heading,
        dataset=dataset_title,
        methods=method_titles,


# The paired differences that test one claim.
use rule plot_projection as plot_differences with:
    input:
        table=table("{claim}/differences.csv"),
    output:
        **png_and_pdf("{claim}/differences"),
    log:
        f"{OUT}/logs/{{folder}}/{{claim}}/differences.log",
    params:
        function="lpp_gplvm.plots.intervals:differences",
        heading=lambda wildcards: CLAIM_TITLES[wildcards.claim],
        methods=titles(METHODS, SETTINGS.claims.methods),
        datasets=titles(DATASETS, SETTINGS.claims.datasets),


rule page:
    """The interactive map of one data set."""
    input:
        split=of_first("split.npz", paged_fits),
        model=of_first("{method}/model.npz", paged_fits),
    output:
        page=reported(
            f"{OUT}/pages/{{experiment}}/{{dataset}}/map.html",
            "{experiment}/map-{dataset}",
            "interactive map",
        ),
    log:
        f"{OUT}/logs/page/{{experiment}}/{{dataset}}.log",
    group:
        "figures"
    conda:
        ENVIRONMENT
    resources:
        **requested(lambda wildcards: request_to_fit(*paged_fits(wildcards))),
    params:
        heading=heading,
        title=dataset_title,
        code=source_hash(
            "plots/page", "plots/palette.py", "data/annotation.py", "evaluation/view.py"
        ),
    script:
        f"{STEPS}/page.py"


# The demonstrations.
use rule plot_projection as plot_relevance with:
    input:
        relevance=table("relevance/relevance.csv"),
    output:
        **png_and_pdf("relevance/relevances"),
    log:
        f"{OUT}/logs/{{folder}}/relevance/relevances.log",
    params:
        function="lpp_gplvm.plots.demonstrations:relevances",
        heading="Counting dimensions",


use rule plot_projection as plot_dynamics with:
    input:
        paths=table("dynamics/paths.csv"),
    output:
        **png_and_pdf("dynamics/loops"),
    log:
        f"{OUT}/logs/{{folder}}/dynamics/loops.log",
    params:
        function="lpp_gplvm.plots.demonstrations:loops",
        heading="A prior over time",


use rule plot_projection as plot_generation with:
    input:
        images=table("generation/images.csv"),
    output:
        **png_and_pdf("generation/strips"),
    log:
        f"{OUT}/logs/{{folder}}/generation/strips.log",
    params:
        function="lpp_gplvm.plots.demonstrations:strips",
        heading="Generating digits",


use rule plot_projection as plot_kernel_choice with:
    input:
        fits=table("kernel_choice/fits.csv"),
    output:
        **png_and_pdf("kernel_choice/kernels"),
    log:
        f"{OUT}/logs/{{folder}}/kernel_choice/kernels.log",
    params:
        function="lpp_gplvm.plots.demonstrations:kernel_scores",
        heading="Choosing a kernel",
