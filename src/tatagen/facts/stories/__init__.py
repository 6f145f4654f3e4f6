"""What is worth telling of a reading, and in what order."""
