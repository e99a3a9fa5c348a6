"""Loops that fit a context and then certify it."""
