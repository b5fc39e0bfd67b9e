"""One script for each rule of the workflow. `__main__` runs them."""
