"""Users' own tables: reading them, scaling their columns and writing results as CSV."""
