"""Adapters that let stock T5X run our network, losses, batches and decoding. The only importer of T5X."""
