"""T5X's checkpoints and model folders, read and written without T5X."""
