"""Rule `evaluate`: score an experiment's fits of one data set and seed, and their baselines."""

import json
from importlib import import_module
from pathlib import Path
from typing import Any

import lpp_gplvm
from lpp_gplvm.data.splits import Split
from lpp_gplvm.evaluation.fitted import Fitted
from lpp_gplvm.evaluation.trials import Options
from lpp_gplvm.steps.job import Job, run
from lpp_gplvm.steps.provenance import read_record, write_text


def main(job: Job) -> None:
    trial = import_module(f"lpp_gplvm.evaluation.trials.{job.params.kind}")
    seed = int(job.wildcards.seed)
    options = Options(**job.params.scoring, gaps=job.params.gaps, seed=seed)
    scores, baselines = [], {}
    fits: list[dict[str, Any]] = []
    for index, (setting, method, estimator, arguments) in enumerate(job.params.runs):
        split_path, map_path = Path(job.input.splits[index]), Path(job.input.maps[index])
        split, fitted = Split.load(split_path), Fitted.load(map_path)
        model = lpp_gplvm.load(job.input.models[index]) if job.input.models else None
        row = {"dataset": job.wildcards.dataset, "setting": setting, "method": method, "seed": seed}
        if split_path not in baselines:
            baselines[split_path] = trial.baselines(split, options)
        if not fits or fits[-1]["setting"] != setting:
            for name, found in baselines[split_path].items():
                scores += [row | {"method": name} | score._asdict() for score in found]
        marks = {"gaps_filled": fitted.gaps_filled, "at_step_limit": fitted.converged is False}
        for variant, found in trial.assess(split, fitted, model, options).items():
            scores += [row | {"variant": variant} | score._asdict() | marks for score in found]
        made = {"estimator": estimator, "params": json.dumps(arguments)}
        fits.append(row | made | _how_it_was_made(fitted, map_path, split_path))
    write_text(job.output.scores, json.dumps({"scores": scores, "fits": fits}))


def _how_it_was_made(fitted: Fitted, map_path: Path, split_path: Path) -> dict[str, Any]:
    record = read_record(map_path)
    return {
        **{key: getattr(fitted, key) for key in ("solver", "steps", "converged", "log_likelihood")},
        **{key: record[key] for key in ("threads", "version", "code")},
        "input_sha256": read_record(split_path)["sha256"],
        "libraries": " ".join(f"{name}={it}" for name, it in record["libraries"].items()),
    }


if __name__ == "__main__":
    run(main, globals()["snakemake"])
