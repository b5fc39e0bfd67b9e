# The locality-preserving GP-LVM, reproduced. docs/experiments.md lists the targets.

from snakemake.utils import min_version

min_version("9.27")

DEFAULTS = str(workflow.current_basedir.join("config.yaml").get_path_or_uri(secret_free=True))


configfile: DEFAULTS


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"


rule default:
    """The method comparison, the paper's claims and the regression figures."""
    default_target: True
    input:
        PLAN.files("default"),


# demo, everything, and each experiment and claim by its name
for target in PLAN.targets[1:]:

    rule:
        name:
            target
        input:
            PLAN.files(target),


include: "workflow/rules/data.smk"
include: "workflow/rules/fits.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/reference.smk"


onstart:
    or_exit(lock_folder, OUT)


onsuccess:
    print(f"Done. Tables, figures and pages are in the folders of {OUT}/.", file=sys.stderr)


onerror:
    print("", *causes(OUT, STARTED), "", sep="\n", file=sys.stderr)
