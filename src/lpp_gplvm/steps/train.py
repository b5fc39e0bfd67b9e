"""Rules `train` and `train_other`: fit one method to one draw, without its labels."""

from lpp_gplvm.data.splits import Split
from lpp_gplvm.evaluation.training import build, train
from lpp_gplvm.steps.job import Job


def run(job: Job) -> None:
    settings = job.settings
    rows, new = Split.load(job.input("split")).given()
    estimator = build(settings["estimator"], settings["params"], settings["seed"], job.threads)
    before = [build(name, {}, settings["seed"], job.threads) for name in settings["before"]]
    fitted = train(estimator, before, rows, new, settings["choose_gamma"])
    if "model" in job.outputs:
        estimator.save(job.output("model"))
    fitted.save(job.output("map"))
