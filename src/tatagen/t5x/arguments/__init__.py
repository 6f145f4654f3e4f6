"""What the gin files in t5x_configs/ call to turn an experiment's macros into T5X's arguments."""
