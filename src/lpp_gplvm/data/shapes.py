"""Generated data whose right map is obvious. All but `clusters` is one connected piece."""

import numpy as np

from lpp_gplvm.data.dataset import Array
from lpp_gplvm.data.sources import SHAPE_COLUMNS

# Each branch of the tree grows from the tip of this earlier one; -1 is the root.
_PARENTS = (-1, 0, 0, 1, 1, 2, 2)


def make_shape(name: str, rows: int, seed: int = 0) -> tuple[Array, Array]:
    """The rows, and each one's place along the shape, from 0 to 1."""
    generator, columns = np.random.default_rng(seed), SHAPE_COLUMNS[name]
    along, across = generator.random((2, rows))
    noise = generator.normal(size=(rows, columns))
    match name:
        case "square":
            return np.column_stack([along, across]), along
        case "circle":
            return np.column_stack([np.cos(2 * np.pi * along), np.sin(2 * np.pi * along)]), along
        case "gaussian" | "noise":
            return noise, noise[:, 0].argsort().argsort() / rows
        case "sheet":
            flat = np.column_stack([along, across])
            return _bent(flat, 2.0, columns, generator) + noise / 20, along
        case "path":
            return _bent(along[:, None], 10.0, columns, generator) + noise / 20, along
        case "tree":
            branch = generator.integers(7, size=rows)
            directions = generator.normal(size=(7, columns))
            starts = np.zeros_like(directions)
            for child, parent in enumerate(_PARENTS[1:], 1):
                starts[child] = starts[parent] + directions[parent]
            values = starts[branch] + along[:, None] * directions[branch]
            return values + noise / 20, (branch + along) / 7
        case "roll":
            angle = 1.5 * np.pi * (1 + 2 * along)
            rolled = [angle * np.cos(angle), 21 * across, angle * np.sin(angle)]
            return np.column_stack(rolled), along
        case _:
            cluster = generator.integers(5, size=rows)
            return 3 * generator.normal(size=(5, columns))[cluster] + noise, cluster / 4


def _bent(places: Array, bend: float, columns: int, generator: np.random.Generator) -> Array:
    """Each column is a wave over the places, of random phase and a frequency of about `bend`."""
    frequencies = generator.normal(0, bend, (places.shape[1], columns))
    return np.asarray(np.sin(places @ frequencies + generator.uniform(0, 2 * np.pi, columns)))


def waves(rows: int, dimension: int, seed: int) -> Array:
    """Rows of fifteen noisy columns, each a wave over a hidden cube of this dimension."""
    random = np.random.default_rng(seed)
    hidden = random.uniform(-1.5, 1.5, (rows, dimension))
    Y = np.sin(hidden @ random.normal(size=(dimension, 15)) + random.uniform(0, 2 * np.pi, 15))
    return np.asarray(Y / Y.std() + 0.05 * random.normal(size=Y.shape))
