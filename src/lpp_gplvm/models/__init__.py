"""scikit-learn estimators, thin over `gp` and `locality`."""
