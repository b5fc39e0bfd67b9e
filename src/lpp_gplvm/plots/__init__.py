"""Functions from arrays and tables to figures."""
