"""Grids of experiments, and the contents of their reports."""
