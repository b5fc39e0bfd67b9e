"""Why a run failed, gathered from its jobs' logs, since Snakemake's own output buries it."""

from pathlib import Path


def causes(output: str, since: float) -> list[str]:
    """The distinct errors that end the logs written since that time."""
    logs = (log for log in Path(output, "logs").rglob("*.log") if log.stat().st_mtime >= since)
    endings = (log.read_text(errors="replace").rstrip().rpartition("\n")[2] for log in logs)
    return sorted({ending for ending in endings if ending.startswith("Error in ")})
