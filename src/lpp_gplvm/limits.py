"""The cores and memory that this process may use: its machine's, container's or Slurm job's.

Linux holds a container, a service or a job to the limits of its control group (cgroup), and of
every group above that. Slurm also states a job's share in variables, enforced or not.
"""

import math
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

import psutil

_THIS_PROCESS = Path("/proc/self")


def core_limit() -> int:
    """How many cores can work at once. A fraction of a core counts as one."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quota = _cpu_quota(_THIS_PROCESS)
    return math.ceil(min(allowed or 1, quota, _slurm_number("SLURM_CPUS_ON_NODE")))


def memory_limit() -> int:
    """How many bytes of memory can be had, swap aside."""
    job_mib = min(
        _slurm_number("SLURM_MEM_PER_NODE"),
        _slurm_number("SLURM_MEM_PER_CPU") * _slurm_number("SLURM_CPUS_ON_NODE"),
    )
    return int(min(psutil.virtual_memory().total, _memory_quota(_THIS_PROCESS), job_mib * 2**20))


def _slurm_number(variable: str) -> float:
    return _as_limit(os.environ.get(variable, ""))


def _as_limit(text: str) -> float:
    """Nothing, "max", −1 and 0 are all ways to say that there is no limit."""
    return (int(text) if text.strip().isdecimal() else 0) or math.inf


@cache
def _cpu_quota(process: Path) -> float:
    cores = math.inf
    for group in _groups(process, "cpu"):
        version_1 = _read(group / "cpu.cfs_quota_us") + " " + _read(group / "cpu.cfs_period_us")
        if len(times := (_read(group / "cpu.max") or version_1).split()) == 2:
            cores = min(cores, _as_limit(times[0]) / int(times[1]))
    return cores


@cache
def _memory_quota(process: Path) -> float:
    names = ("memory.max", "memory.limit_in_bytes")  # These are version 2's and version 1's.
    files = [group / name for group in _groups(process, "memory") for name in names]
    return min((_as_limit(_read(file)) for file in files), default=math.inf)


def _groups(process: Path, controller: str) -> Iterator[Path]:
    """The folders of the process's cgroup and of those above it, as far as they are mounted."""
    mounts = [line.split() for line in _read(process / "mountinfo").split("\n") if line]
    for membership in _read(process / "cgroup").splitlines():
        _, controllers, group = membership.split(":", 2)
        for _, _, _, top, mounted_at, *_, kind, _, options in mounts:
            if controllers:  # Version 1 has a tree for each controller, and version 2 one for all.
                matches = controller in set(controllers.split(",")) & set(options.split(","))
            else:
                matches = kind == "cgroup2"
            if matches and PurePosixPath(group).is_relative_to(_unescaped(top)):
                inner = PurePosixPath(group).relative_to(_unescaped(top))
                yield from (Path(_unescaped(mounted_at), it) for it in (inner, *inner.parents))


def _unescaped(path: str) -> str:
    """The kernel writes a mount's spaces and backslashes as octal codes."""
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), path)


def _read(path: Path) -> str:
    """A file's text, or "" if this system has no such file."""
    with suppress(OSError):
        return os.fsdecode(path.read_bytes())
    return ""
