"""Data sets of tables with references, and people's judgements of texts about them."""
