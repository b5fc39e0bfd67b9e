"""Isomap (Tenenbaum, de Silva and Langford, 2000) for a sample of rows, in any dimension.

scikit-learn's refuses a table whose distances supply fewer axes than are asked for.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.gp.linear import squared_distances
from lpp_gplvm.locality.graph import directed


def isomaps(Y: Array, q: int, degrees: Sequence[int]) -> Iterator[Array]:
    """For each number of neighbours, up to q axes, the widest first. Time grows with N³.

    The minimum spanning tree joins the parts of a graph that falls apart.
    """
    # The small term is there because SciPy reads a tiny length as no edge.
    N, straight = len(Y), np.sqrt(squared_distances(Y, Y)) + 1e-6
    tree, ranked = minimum_spanning_tree(np.triu(straight, 1)), straight.argsort(axis=1)
    for degree in degrees:
        near = ranked[:, : degree + 1]
        graph = directed(near, np.take_along_axis(straight, near, 1)).maximum(tree)
        squares = dijkstra(graph, directed=False) ** 2
        squares -= squares.mean(axis=0)
        squares -= squares.mean(axis=1, keepdims=True)
        values, vectors = eigh(-squares / 2, subset_by_index=(max(N - q, 0), N - 1))
        kept = np.flatnonzero(values > 1e-9 * values[-1])[::-1]
        yield vectors[:, kept] * np.sqrt(values[kept])
