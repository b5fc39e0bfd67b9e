"""Placing, decoding and filling, with their error bars, from a fitted map."""
