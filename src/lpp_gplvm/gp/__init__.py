"""The shared Gaussian process module: arrays in, arrays out."""
