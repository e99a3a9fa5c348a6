"""Untrusted: guesses at witnesses, each of which `discontinuities` or `brackets` checks."""
