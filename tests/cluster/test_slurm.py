"""The demo through the shipped profile, on the one-node Slurm that .ci/with-slurm starts."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

pytestmark = pytest.mark.skipif(
    not os.environ.get("LPP_GPLVM_TEST_SLURM"),
    reason="needs the test cluster: .ci/with-slurm ./test",
)

RUN = [sys.executable, "-m", "lpp_gplvm.cli", "run"]
SETTINGS = ["--configfile", Path(__file__).parents[1] / "packaging/small_demo.yaml"]
# The test cluster has no accounting database, and its jobs take seconds.
PROFILE = [
    *("--profile", "workflow/profiles/slurm", "--slurm-status-command", "squeue"),
    *("--slurm-init-seconds-before-status-checks", "4", "--seconds-between-status-checks", "1"),
]


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def submitted_from(folder):
    lines = slurm(
        "squeue", "--noheader", "--states=all", "--sort=i", "--format=%i|%T|%m|%C|%l|%k|%Z"
    )
    jobs = pd.DataFrame(
        [line.split("|") for line in lines.splitlines()],
        columns=["id", "state", "memory", "cores", "time", "rule", "folder"],
    )
    return jobs[jobs["folder"] == str(folder)]


def release(job):
    """Slurm holds a requeued job back for two minutes."""
    for _ in range(100):
        if "JobState=PENDING" in slurm("scontrol", "show", "job", job):
            break
        time.sleep(0.2)
    slurm("scontrol", "update", f"JobId={job}", "StartTime=now")


def scores(folder):
    table = pd.read_csv(folder / "results/tables/demo/scores.csv")
    return table[~table["measure"].isin(["seconds", "descent_seconds", "step_ms", "peak_mb"])]


def test_demo_survives_a_cancelled_and_a_pre_empted_job_and_matches_a_local_run(tmp_path):
    assert "= lpp-gplvm-test\n" in slurm("scontrol", "show", "config"), "not the test cluster"
    cluster, local = tmp_path / "cluster", tmp_path / "local"
    cluster.mkdir()
    local.mkdir()
    log = tmp_path / "snakemake.log"

    cancelled = pre_empted = None
    with log.open("w") as output:
        command = [*RUN, "demo", *SETTINGS, *PROFILE]
        snakemake = subprocess.Popen(command, cwd=cluster, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 900
        while snakemake.poll() is None and time.monotonic() < deadline:
            jobs = submitted_from(cluster)
            fits = jobs[(jobs["state"] == "RUNNING") & jobs["rule"].str.contains("fit")]
            if cancelled is None and len(fits):
                cancelled = fits.iloc[0]
                slurm("scancel", cancelled["id"])
            elif pre_empted is None and len(fits) and fits.iloc[0]["id"] != cancelled["id"]:
                pre_empted = fits.iloc[0]["id"]
                slurm("srun", "--partition=urgent", "--exclusive", "true")
                release(pre_empted)
            time.sleep(0.5 if pre_empted is None else 2)
    finally:
        snakemake.kill()
    assert snakemake.wait() == 0, log.read_text()

    jobs = submitted_from(cluster)
    others = jobs[jobs["id"] != pre_empted]["state"]
    assert others.value_counts().to_dict() == {"COMPLETED": len(others) - 1, "CANCELLED": 1}
    retry = jobs[jobs["rule"] == cancelled["rule"]].iloc[1]
    assert int(retry["memory"].rstrip("M")) > int(cancelled["memory"].rstrip("M"))
    # If the job dies before Slurm can requeue it, it counts as failed and Snakemake resubmits it.
    fate = slurm("scontrol", "show", "job", pre_empted)
    assert "Requeue=1" in fate
    assert "JobState=FAILED" in fate or ("JobState=COMPLETED" in fate and "Restarts=1" in fate)
    # The two fits of this group take turns: one core, and the sum of their five minutes each.
    assert (cancelled["cores"], cancelled["time"]) == ("1", "10:00")
    assert (cluster / "results/pages/demo/digits/map.html").exists()

    target = "results/tables/demo/scores.csv"
    subprocess.run([*RUN, target, *SETTINGS, "--cores", "1"], cwd=local, check=True)
    assert len(scores(local)) > 10
    pd.testing.assert_frame_equal(scores(cluster), scores(local), check_exact=True)
