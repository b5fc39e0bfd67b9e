# The tables that people read. Each `function` gets the inputs and params that it names.


rule tabulate_parameters:
    """The regression example's fits. The other tables reuse this rule."""
    input:
        fits=f"{OUT}/tables/regression/fits.csv",
    output:
        **csv_tex_and_html("regression/parameters"),
    log:
        f"{OUT}/logs/tables/regression/parameters.log",
    group:
        "tables"
    conda:
        ENVIRONMENT
    resources:
        **requested(),
    params:
        function="lpp_gplvm.evaluation.tables.regression:parameters",
        heading="GP regression",
        code=source_hash("evaluation", libraries=("pandas",)),
    script:
        f"{STEPS}/table.py"


# An experiment's scores over seeds, or their leads over the method that `against` names.
use rule tabulate_parameters as tabulate_scores with:
    input:
        scores=f"{OUT}/tables/{{experiment}}/scores.csv",
    output:
        **csv_tex_and_html("{experiment}/{kind}"),
    log:
        f"{OUT}/logs/tables/{{experiment}}/{{kind}}.log",
    wildcard_constraints:
        kind="summary|leads",
    params:
        function="lpp_gplvm.evaluation.tables.{kind}:{kind}",
        heading=heading,
        measures=experiment_setting("measures"),
        against=experiment_setting("against"),
        axis=sweep_title,
        methods=method_titles,
        datasets=dataset_titles,
        development=lambda wildcards: development(dataset_titles(wildcards)),


# The paired differences that test one claim.
use rule tabulate_parameters as tabulate_differences with:
    input:
        scores=claim_scores,
    output:
        **csv_tex_and_html("{claim}/differences"),
    log:
        f"{OUT}/logs/tables/{{claim}}/differences.log",
    params:
        function="lpp_gplvm.evaluation.tables.claims:paired",
        heading=lambda wildcards: CLAIM_TITLES[wildcards.claim],
        contrasts=lambda wildcards: list(contrasts(SETTINGS.claims, wildcards.claim)),
        methods=titles(METHODS, SETTINGS.claims.methods),
        datasets=titles(DATASETS, SETTINGS.claims.datasets),


# The verdicts that follow from them.
use rule tabulate_parameters as tabulate_verdicts with:
    input:
        differences=[f"{OUT}/tables/{claim}/differences.csv" for claim in CLAIM_TITLES],
    output:
        **csv_tex_and_html("claims/verdicts"),
    log:
        f"{OUT}/logs/tables/claims/verdicts.log",
    params:
        function="lpp_gplvm.evaluation.tables.claims:verdicts",
        heading="Verdicts on the paper's claims",
        methods=titles(METHODS, SETTINGS.claims.methods),
        datasets=titles(DATASETS, SETTINGS.claims.datasets),


# Whether each of the `goals` is met.
use rule tabulate_parameters as tabulate_targets with:
    input:
        scores=[f"{OUT}/tables/{experiment}/scores.csv" for experiment in JUDGED],
    output:
        **csv_tex_and_html("targets/targets"),
    log:
        f"{OUT}/logs/tables/targets/targets.log",
    params:
        function="lpp_gplvm.evaluation.tables.targets:targets",
        heading="Quality targets",
        experiments=JUDGED,
        goals=[goal.model_dump() for goal in SETTINGS.goals],
        methods=titles(METHODS, SETTINGS.methods),
        datasets=titles(DATASETS, SETTINGS.datasets),
        development=development(SETTINGS.datasets),
