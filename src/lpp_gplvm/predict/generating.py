"""New rows from where the data lies."""

import numpy as np

from lpp_gplvm.gp.arrays import Array
from lpp_gplvm.locality.graph import directed
from lpp_gplvm.predict.decoder import Decoder

_PARTNERS = 5  # A sample's point moves towards one of this many neighbours.
# Its noise mixes this many residuals. Fewer would all but copy a row; more would mix kinds of rows.
_RESIDUALS = 12


def sampled(decoder: Decoder, n: int, random: np.random.RandomState) -> Array:
    """Scaled rows f(x) + Σₖ zₖrₖ/√K, with z ~ N(0, I).

    x lies up to half way from a random training row's point to a neighbouring one. The rₖ are the
    residuals of the K points nearest to x, so the noise has the local covariance between columns.
    """
    atlas = decoder.atlas
    origins = atlas.X[random.choice(len(atlas.X), n, p=atlas.counts / atlas.counts.sum())]
    others = atlas.map_index.query(origins, _PARTNERS + 1).indices[:, 1:]
    partners = atlas.X[others[np.arange(n), random.randint(others.shape[1], size=n)]]
    X = origins + random.uniform(0, 0.5, (n, 1)) * (partners - origins)
    near = atlas.map_index.query(X, _RESIDUALS).indices
    used, slots = np.unique(near, return_inverse=True)
    residuals = atlas.targets[used] - atlas.posterior.fitted(used)[0]
    weights = random.standard_normal(near.shape) / np.sqrt(near.shape[1])
    noise = directed(slots.reshape(near.shape), weights, len(used)) @ residuals
    return np.asarray(decoder.predict(X, False)[0] + noise)
