"""Loops that fit a context and then certify it, and proofs that no context will do."""
