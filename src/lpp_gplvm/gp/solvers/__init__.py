"""Exact, lattice and inducing-point solvers behind one interface."""
