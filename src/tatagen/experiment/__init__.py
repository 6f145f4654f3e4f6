"""From gin macros to typed settings, and a run's data, training, decoding and caches."""
