"""Functions from tidy scores to the tables that people read."""
