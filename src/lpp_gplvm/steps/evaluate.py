"""Rules `evaluate` and `baselines`: score one fit, or its rivals on the same draw."""

import json
from importlib import import_module

import lpp_gplvm
from lpp_gplvm.data.splits import Split
from lpp_gplvm.evaluation.fitted import Fitted
from lpp_gplvm.steps.job import Job, write_text
from lpp_gplvm.steps.provenance import read_record


def run(job: Job) -> None:
    trial = import_module(f"lpp_gplvm.evaluation.trials.{job.settings['kind']}")
    split, options = Split.load(job.input("split")), job.settings["options"]
    if "map" in job.inputs:
        fitted = Fitted.load(job.input("map"))
        model = lpp_gplvm.load(job.input("model")) if job.input_list("model") else None
        scores = trial.assess(split, fitted, model, **options)
        facts = ("solver", "steps", "log_likelihood", "gaps_filled")
        fit = read_record(job.input("map")) | {name: getattr(fitted, name) for name in facts}
    else:
        scores, fit = trial.baselines(split, **options), None
    rows = {name: [score._asdict() for score in found] for name, found in scores.items()}
    write_text(job.output("scores"), json.dumps({"scores": rows, "fit": fit}))
