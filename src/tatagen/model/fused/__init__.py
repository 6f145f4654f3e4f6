"""Attention for accelerators, which never holds the weights of all its heads in memory."""
