"""Each model's objective, and the descent that they share."""
