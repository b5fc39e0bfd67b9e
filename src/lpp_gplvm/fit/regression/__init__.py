"""Learning a GP regression's hyperparameters, and how uncertain they are."""
