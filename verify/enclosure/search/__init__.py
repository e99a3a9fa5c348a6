"""Untrusted: which box to cut and where, at what order and precision, and which points to try."""
