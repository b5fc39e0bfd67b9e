# Writing the reference results, and checking a run against them.


rule reference:
    """Copy the tables and headline figures to the reference folder."""
    input:
        inputs("reference"),
    output:
        listing=f"{OUT}/reference.txt",
    log:
        f"{OUT}/logs/reference.log",
    benchmark:
        f"{OUT}/benchmarks/reference.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        **params("reference"),
    shell:
        RUN_STEP


rule check:
    """Fail unless the comparison's scores agree with the reference results."""
    input:
        inputs("check"),
    output:
        table=f"{OUT}/check.csv",
    log:
        f"{OUT}/logs/check.log",
    benchmark:
        f"{OUT}/benchmarks/check.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    params:
        **params("check"),
    shell:
        RUN_STEP
