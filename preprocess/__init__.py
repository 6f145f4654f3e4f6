"""Preparation of training data that runs once, before any training."""
