"""How far the place of a row with gaps may be from that of the complete row."""

import numpy as np

from lpp_gplvm.gp.arrays import Array, Indices, blocks
from lpp_gplvm.predict.atlas import Atlas
from lpp_gplvm.predict.coverage import deviation_covering
from lpp_gplvm.predict.encoder import Encoder
from lpp_gplvm.predict.placement import Placer

_COMPLETIONS = 19
_BLOCK_ENTRIES = 4_000_000


def gap_deviations(atlas: Atlas, Y: Array, own: Indices, X: Array, rule: str | Encoder) -> Array:
    """For rows Y placed at X, the deviation that covers the places of plausible completions.

    Completions follow the data's modes, so rival places anywhere on the map count. `own` is the
    training row that each row equals, or −1.
    """
    deviations, (_, q), D = np.empty(X.shape), X.shape, Y.shape[1]
    for block in blocks(len(Y), _BLOCK_ENTRIES // (_COMPLETIONS * D) + 1):
        completions = atlas.filler.sample(Y[block], _COMPLETIONS, own[block]).reshape(-1, D)
        rivals = Placer(atlas, completions, rule).positions().reshape(-1, _COMPLETIONS, q)
        deviations[block] = deviation_covering(np.abs(rivals - X[block, None]).swapaxes(0, 1))
    return deviations
