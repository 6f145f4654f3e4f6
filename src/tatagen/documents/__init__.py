"""Documents as people write them, and the table that each of their sentences is about."""
