# Writing the reference results, and checking a run against them.


rule reference:
    """Copy results to the reference folder. With no declared output, this runs each time."""
    input:
        tables=reference_tables,
        figures=lambda wildcards: [
            f"{OUT}/figures/{name}.png" for name in or_exit(targets.headlines, FITS)
        ],
        checked=[
            f"{OUT}/tables/{SETTINGS.check.experiment}/{name}.csv" for name in ("scores", "fits")
        ],
    log:
        f"{OUT}/logs/reference.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        results=lambda wildcards: OUT,
        folder=lambda wildcards: SETTINGS.reference.folder,
    script:
        f"{STEPS}/reference.py"


rule check:
    """Fail unless the comparison's scores agree with the reference results."""
    input:
        fresh=f"{OUT}/tables/{SETTINGS.check.experiment}/scores.csv",
        reference=f"{SETTINGS.reference.folder}/tables/{SETTINGS.check.experiment}/scores.csv",
    output:
        table=f"{OUT}/check.csv",
    log:
        f"{OUT}/logs/check.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        tolerance=SETTINGS.check.model_dump(exclude={"experiment"}),
        code=source_hash("evaluation"),
    script:
        f"{STEPS}/check.py"
