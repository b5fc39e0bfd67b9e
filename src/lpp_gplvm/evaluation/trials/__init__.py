"""One module for each kind of experiment.

Each has `assess(split, fitted, model, options)`, which scores a fit by variant ("" for the model
as it is), and `baselines(split, options)`, which scores its rivals by name.
"""

from collections.abc import Sequence
from typing import NamedTuple


class Options(NamedTuple):
    """The configuration's `scoring`, the share of held-out values to hide, and the draw's seed."""

    k: Sequence[int] = (1,)
    neighborhood: int = 10
    sample: int = 2000
    gaps: float = 0.5
    seed: int = 0
