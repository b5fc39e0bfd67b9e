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
        files_of("default"),


# demo, everything, and each experiment and claim by its name
for target in dict.fromkeys(["demo", "everything", *SETTINGS.experiments, *EXAMPLES_AND_CLAIMS]):

    rule:
        name:
            target
        input:
            files_of(target),


# `figures` never trains: without these rules, it takes the tables as they are.
if not ONLY_DRAWING:

    include: "workflow/rules/data.smk"  # download, read, preprocess
    include: "workflow/rules/fits.smk"  # train, evaluate
    include: "workflow/rules/results.smk"  # gather the scores and the maps
    include: "workflow/rules/tables.smk"
    include: "workflow/rules/demonstrations.smk"
    include: "workflow/rules/reference.smk"


include: "workflow/rules/figures.smk"


onstart:
    or_exit(lock_folder, OUT)


onsuccess:
    print(f"Done. Tables, figures and pages are in the folders of {OUT}/.", file=sys.stderr)


onerror:
    print("", *causes(OUT, STARTED), "", sep="\n", file=sys.stderr)
