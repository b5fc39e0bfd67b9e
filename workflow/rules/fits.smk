# Fitting and scoring.


rule train:
    """Fit one of this library's models to one draw of the rows, and save it."""
    input:
        split=f"{RUN}/split.npz",
    output:
        map=f"{RUN}/{{method}}/map.npz",
        model=f"{RUN}/{{method}}/model.npz",
    log:
        f"{OUT}/logs/train/{{dataset}}/seed{{seed}}/{{method}}.log",
    benchmark:
        f"{OUT}/benchmarks/train/{{dataset}}/seed{{seed}}/{{method}}.tsv"
    wildcard_constraints:
        method=one_of(name for name, it in METHODS.items() if it.is_saved),
    group:
        if_short(request_to_fit, "fits")
    conda:
        ENVIRONMENT
    threads: method_setting("threads")
    resources:
        **requested(request_to_fit),
    params:
        estimator=method_setting("estimator"),
        arguments=lambda wildcards: arguments_of(wildcards.method),
        before=method_setting("before"),
        choose_gamma=method_setting("choose_gamma"),
        code=lambda wildcards: method_code(wildcards.method),
    script:
        f"{STEPS}/train.py"


# Any other transformer could be saved only by pickling, so just its map is kept.
use rule train as train_other with:
    output:
        map=f"{RUN}/{{method}}/map.npz",
    wildcard_constraints:
        method=one_of(name for name, it in METHODS.items() if not it.is_saved),


# Where an experiment says `together`, one job makes all of a method's fits, and starts up once.
for batch, fits in FITS.batches():
    variant = fits[0].method

    rule:
        name:
            f"train_{batch}"
        input:
            splits=in_runs("split.npz", fits),
        output:
            maps=in_runs("{method}/map.npz", fits),
            models=in_runs("{method}/model.npz", fits if METHODS[variant].is_saved else []),
        log:
            f"{OUT}/logs/train/{batch}.log",
        benchmark:
            f"{OUT}/benchmarks/train/{batch}.tsv"
        conda:
            ENVIRONMENT
        threads: METHODS[variant].threads
        resources:
            **requested(lambda wildcards, fits=fits: estimate.in_turn(map(request_to_fit, fits))),
        params:
            estimator=METHODS[variant].estimator,
            arguments=lambda wildcards, fits=fits: [arguments_of(fit.method) for fit in fits],
            seeds=[fit.seed for fit in fits],
            before=METHODS[variant].before,
            choose_gamma=METHODS[variant].choose_gamma,
            code=lambda wildcards, variant=variant: method_code(variant),
        script:
            f"{STEPS}/train_together.py"


rule evaluate:
    """Score an experiment's fits of one data set and seed, and their baselines."""
    input:
        splits=of_each("split.npz", scored_fits),
        maps=of_each("{method}/map.npz", scored_fits),
        models=of_each("{method}/model.npz", queried_fits),
    output:
        scores=f"{OUT}/scores/{{experiment}}/{{dataset}}/seed{{seed}}.json",
    log:
        f"{OUT}/logs/evaluate/{{experiment}}/{{dataset}}/seed{{seed}}.log",
    benchmark:
        f"{OUT}/benchmarks/evaluate/{{experiment}}/{{dataset}}/seed{{seed}}.tsv"
    group:
        if_short(request_to_score, "scores")
    conda:
        ENVIRONMENT
    resources:
        **requested(request_to_score),
    params:
        kind=experiment_setting("kind"),
        gaps=experiment_setting("gaps"),
        scoring=SETTINGS.scoring.model_dump(),
        runs=lambda wildcards: list(map(run_description, scored_runs(wildcards))),
        code=source_hash("evaluation/*.py", "evaluation/trials"),
    script:
        f"{STEPS}/evaluate.py"
