"""Plan, generate, select: candidates from a model, the choice among them, and the grammar as fallback."""
