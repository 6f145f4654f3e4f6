"""Parses a sentence into facts: lists what each number and cue could mean, and ranks those by labels."""
