"""The T5 network, its vocabularies, and the import and export of weights."""
