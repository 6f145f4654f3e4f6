"""Numbers, times, units and words, by language. Each language is one file in `data/`."""
