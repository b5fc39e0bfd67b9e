"""Containers and Slurm jobs, as trees of plain files and as variables."""

import os
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from snakemake.cli import parse_args

from lpp_gplvm import GPRegression, limits
from lpp_gplvm.cli.run import snakemake_arguments

GB = 10**9
UNLIMITED_V1 = "9223372036854771712"


@pytest.fixture(autouse=True)
def host(tmp_path, monkeypatch):
    """A machine of 64 cores and 500 GB, with a function that describes its cgroups."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=500 * GB))
    monkeypatch.setattr(limits, "_THIS_PROCESS", tmp_path)
    for name in list(os.environ):
        if name.startswith(("SLURM_CPUS", "SLURM_MEM", "SNAKEMAKE_PROFILE")):
            monkeypatch.delenv(name)

    def describe(memberships, mounts, files):
        root = tmp_path / "c groups"
        escaped = str(root).replace(" ", r"\040")
        lines = ["22 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw"] + [
            f"30 22 0:26 {top} {escaped}/{folder} rw - {kind} cgroup rw,{options}"
            for top, folder, kind, options in mounts
        ]
        (tmp_path / "mountinfo").write_text("\n".join(lines) + "\n")
        (tmp_path / "cgroup").write_text("\n".join(memberships) + "\n")
        for name, value in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(f"{value}\n")

    return describe


V2 = [("/", "", "cgroup2", "nsdelegate")]
CASES = {
    "no limits in version 2": (
        ["0::/user.slice"],
        V2,
        {"user.slice/memory.max": "max", "user.slice/cpu.max": "max 100000"},
        (64, 500),
    ),
    "a container in version 2": (
        ["0::/"],
        V2,
        {"memory.max": 2 * GB, "cpu.max": "250000 100000"},
        (3, 2),
    ),
    "a job whose limit is two groups up": (
        ["0::/job_7/step_0/task_0"],
        V2,
        {
            "job_7/memory.max": 8 * GB,
            "job_7/step_0/memory.max": 9 * GB,
            "job_7/step_0/cpu.max": "20000 100000",
            "job_7/step_0/task_0/memory.max": "max",
            "job_8/memory.max": GB,
        },
        (1, 8),
    ),
    "a container in version 1, which sees only its own group": (
        ["4:memory:/docker/ab", "3:cpuset:/", "2:cpu,cpuacct:/docker/ab", "0::/"],
        [
            ("/docker/ab", "memory", "cgroup", "memory"),
            ("/docker/ab", "cpu", "cgroup", "cpu,cpuacct"),
        ],
        {
            "memory/memory.limit_in_bytes": 3 * GB,
            "cpu/cpu.cfs_quota_us": 200000,
            "cpu/cpu.cfs_period_us": 50000,
        },
        (4, 3),
    ),
    "a job in version 1": (
        ["4:memory:/slurm/job_7/step_0", "2:cpu:/", "1:name=systemd:/other"],
        [("/", "memory", "cgroup", "memory"), ("/", "cpu", "cgroup", "cpu")],
        {
            "memory/memory.limit_in_bytes": UNLIMITED_V1,
            "memory/other/memory.limit_in_bytes": GB,
            "memory/slurm/job_7/memory.limit_in_bytes": 6 * GB,
            "memory/slurm/job_7/step_0/memory.limit_in_bytes": UNLIMITED_V1,
            "cpu/cpu.cfs_quota_us": -1,
            "cpu/cpu.cfs_period_us": 100000,
        },
        (64, 6),
    ),
    "a mount of another group": (
        ["0::/mine"],
        [("/other", "", "cgroup2", "")],
        {"memory.max": GB},
        (64, 500),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_tightest_group_sets_the_limits(host, case):
    *description, (cores, gigabytes) = CASES[case]
    host(*description)
    assert (limits.core_limit(), limits.memory_limit()) == (cores, gigabytes * GB)


@pytest.mark.parametrize(
    ("variables", "cores", "memory"),
    [
        ({}, 64, 500 * GB),
        ({"CPUS_ON_NODE": "4", "MEM_PER_NODE": "2048"}, 4, 2**31),
        ({"CPUS_ON_NODE": "4", "MEM_PER_CPU": "1024"}, 4, 2**32),
        ({"CPUS_ON_NODE": "128", "MEM_PER_NODE": "0"}, 64, 500 * GB),
    ],
)
def test_a_slurm_job_without_cgroups(monkeypatch, variables, cores, memory):
    for name, value in variables.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    assert (limits.core_limit(), limits.memory_limit()) == (cores, memory)


def test_a_fit_that_the_host_could_hold_is_refused_in_a_container(host):
    host(["0::/"], V2, {"memory.max": GB // 10})
    X = np.random.default_rng(0).normal(size=(8000, 3))
    with pytest.raises(MemoryError, match=r"may use 0\.1 GB"):
        GPRegression(solver="exact").fit(X, X[:, 0])


@pytest.mark.parametrize(
    ("line", "cores", "resources"),
    [
        ("demo", 3, {"mem_mb": 2000}),
        ("--cores all demo", 3, {"mem_mb": 2000}),
        ("--cores=all demo", 3, {"mem_mb": 2000}),
        ("-call demo", 3, {"mem_mb": 2000}),
        ("demo -c 7 --resources gpu=1", 7, {"mem_mb": 2000, "gpu": 1}),
        ("demo --resources mem_mb=9000", 3, {"mem_mb": 9000}),
        ("demo --executor touch --jobs 5", None, {}),
    ],
)
def test_the_workflow_plans_within_the_container(host, line, cores, resources):
    host(*CASES["a container in version 2"][:3])
    understood = parse_args(snakemake_arguments(line.split()))[1]
    assert (understood.cores, list(understood.targets)) == (cores, ["demo"])
    assert {name: it.value for name, it in understood.resources.items()} == resources
