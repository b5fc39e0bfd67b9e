"""Scores of maps, and the tables and verdicts made from them."""
