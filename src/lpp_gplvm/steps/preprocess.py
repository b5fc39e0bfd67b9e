"""Rule `preprocess`: one draw of training and held-out rows, which all methods share."""

from lpp_gplvm.data.dataset import Dataset
from lpp_gplvm.data.splits import make_split
from lpp_gplvm.steps.job import Job


def run(job: Job) -> None:
    make_split(Dataset.load(job.input("dataset")), **job.settings).save(job.output("split"))
