"""What can be said of a reading: facts, the one function that evaluates them, and how they are found."""
