"""Trusted: a context's output on a box, and the round-off in computing it."""
