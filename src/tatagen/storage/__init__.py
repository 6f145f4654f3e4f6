"""Folders of weights and data, on a disk or in a bucket: their checksums, and how they appear and go."""
