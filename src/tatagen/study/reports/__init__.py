"""What a report says of its systems."""
