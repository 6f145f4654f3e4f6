"""Builds, translates and imports blueprints, before any training."""
