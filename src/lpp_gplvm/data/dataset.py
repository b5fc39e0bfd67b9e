"""A whole data set, in one form whatever its source."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from lpp_gplvm.data.archive import Archive

Array = NDArray[Any]


@dataclass(frozen=True)
class Dataset(Archive):
    """Rows in their own units, as an array or a CSR array. A label of "" is no label.

    Where the makers published a split, the first `published_train` rows are its training part.
    """

    values: Any
    labels: Array
    ids: Array
    scale: str = "global"
    features: Array | None = None
    image_shape: Array | None = None
    published_train: int | None = None
