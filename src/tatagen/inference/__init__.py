"""Batched decoding with loaded weights."""
