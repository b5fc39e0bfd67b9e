"""Neighbours, the graphs built from them, and the priors and starts built on those."""
