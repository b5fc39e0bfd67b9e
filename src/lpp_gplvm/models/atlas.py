"""The class that GP-LVMs pickled in format version 1 name. Today's is in `predict/atlas.py`."""

from typing import Any


class Atlas(dict[str, Any]):
    """The stored fields, which `LatentModel.__setstate__` migrates."""

    __setstate__ = dict.update
