"""What a table means: its totals, hierarchies, times, measures and series, each decided in one module."""
