import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from sklearn.datasets import load_wine

from lpp_gplvm.steps.planning.configuration import merge

CHECKOUT = Path(__file__).parents[2]
TIMES = ["seconds", "descent_seconds", "step_ms", "peak_mb"]


class Project:
    """The real workflow in a folder of its own, on a user's table with awkward names."""

    table = 'Ana\'s "wine" $(table).csv'
    labels = ("=1+1", "$a_b\\", "NA ά")

    def __init__(self, folder):
        self.folder, self.output = folder, folder / "it's my results"
        self.config = {
            "output": self.output.name,
            "seeds": [0],
            "style": {"dpi": 50},
            "datasets": {"wine": {"file": self.table, "label": "kind", "title": "50% $wine_{"}},
            "methods": {"lpp_gplvm": {"params": {"max_iter": 20}}},
            "experiments": {
                "own": {"datasets": ["wine"], "methods": ["pca", "lpp_gplvm"], "figures": ["maps"]}
            },
        }
        wine = load_wine(as_frame=True)
        kinds = [self.labels[index] for index in wine.target]
        wine.data.assign(kind=kinds).to_csv(folder / self.table, index=False)

    def start(self, *arguments, config=None, name="mine.yaml", comment="", environment=None):
        """Start the command that users give, with `config` merged over this project's."""
        text = yaml.safe_dump(merge(self.config, config or {}))
        (self.folder / name).write_text(comment + text)
        command = [sys.executable, "-m", "lpp_gplvm.cli", "run", *arguments]
        return subprocess.Popen(
            [*command, "--cores", "1", "--configfile", name],
            cwd=self.folder,
            env=os.environ | (environment or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, succeeds=True, **options):
        process = self.start(*arguments, **options)
        said = process.communicate()[0]
        assert (process.returncode == 0) == succeeds, said
        return said

    def planned(self, *arguments, **options):
        """The jobs that would run, each named by its log, such as "train/wine/seed0/pca"."""
        said = self.run(*arguments, "--dry-run", **options)
        return set(re.findall(r"^ +log: .*?/logs/(.*)\.log$", said, re.MULTILINE))

    def scores(self, experiment="own", output=None):
        """An experiment's scores, times aside."""
        scores = pd.read_csv((output or self.output) / "tables" / experiment / "scores.csv")
        return scores[~scores["measure"].isin(TIMES)]

    def provenance(self, name):
        path = self.output / name
        return json.loads((path.parent / "provenance" / f"{path.name}.json").read_text())


@pytest.fixture(scope="session")
def checkout():
    return CHECKOUT


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("project"))


@pytest.fixture(scope="module")
def finished(shared_project):
    shared_project.run("own")
    return shared_project
