"""What training leaves behind, whatever the method."""

from dataclasses import dataclass

from lpp_gplvm.data.archive import Archive
from lpp_gplvm.data.dataset import Array


@dataclass(frozen=True)
class Fitted(Archive):
    """`placed` holds the held-out rows' places; `history` has a row of HISTORY for each step."""

    embedding: Array
    seconds: float
    peak_mb: float
    placed: Array | None = None
    history: Array | None = None
    steps: int | None = None
    converged: bool | None = None
    log_likelihood: float | None = None
    solver: str = ""
    gaps_filled: bool = False


HISTORY = ("seconds", "stage", "objective", "neg_log_likelihood")
