"""One module for each kind of experiment.

Each has `assess(split, fitted, model, **settings)`, which scores a fit by variant ("" for the
model as it is), and `baselines(split, **settings)`, which scores its rivals by name.
"""
