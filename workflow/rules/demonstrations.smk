# The demonstrations that make their own data, and their tables.

DEMONSTRATION_CODE = source_hash("data/gait.py", "data/shapes.py", "evaluation/*.py", *MODELS)


# The Bayesian GP-LVM counts the dimensions of surfaces.
use rule regress as run_relevance with:
    output:
        relevance=f"{OUT}/tables/relevance/relevance.csv",
    log:
        f"{OUT}/logs/relevance.log",
    params:
        function="lpp_gplvm.evaluation.demonstrations:relevance_tables",
        seeds=SETTINGS.seeds,
        code=DEMONSTRATION_CODE,


# A simulated run, with and without the prior over time.
use rule regress as run_dynamics with:
    output:
        paths=f"{OUT}/tables/dynamics/paths.csv",
        errors=f"{OUT}/tables/dynamics/errors.csv",
    log:
        f"{OUT}/logs/dynamics.log",
    params:
        function="lpp_gplvm.evaluation.demonstrations:dynamics_tables",
        seeds=SETTINGS.seeds,
        code=DEMONSTRATION_CODE,


# New digits, and the ways between digits.
use rule regress as run_generation with:
    output:
        images=f"{OUT}/tables/generation/images.csv",
    log:
        f"{OUT}/logs/generation.log",
    params:
        function="lpp_gplvm.evaluation.demonstrations:generation_tables",
        seed=SETTINGS.seeds[0],
        code=DEMONSTRATION_CODE,


# Six kernels on two series.
use rule regress as run_kernel_choice with:
    output:
        fits=f"{OUT}/tables/kernel_choice/fits.csv",
    log:
        f"{OUT}/logs/kernel_choice.log",
    params:
        function="lpp_gplvm.evaluation.kernel_choice:kernel_choice_tables",
        seed=SETTINGS.seeds[0],
        code=DEMONSTRATION_CODE,


use rule tabulate_parameters as tabulate_dynamics with:
    input:
        errors=f"{OUT}/tables/dynamics/errors.csv",
    output:
        **csv_tex_and_html("dynamics/lost_frames"),
    log:
        f"{OUT}/logs/tables/dynamics/lost_frames.log",
    params:
        function="lpp_gplvm.evaluation.tables.demonstrations:lost_frames",
        heading="A prior over time",


use rule tabulate_parameters as tabulate_kernel_choice with:
    input:
        fits=f"{OUT}/tables/kernel_choice/fits.csv",
    output:
        **csv_tex_and_html("kernel_choice/ranking"),
    log:
        f"{OUT}/logs/tables/kernel_choice/ranking.log",
    params:
        function="lpp_gplvm.evaluation.tables.demonstrations:kernel_ranking",
        heading="Choosing a kernel",
