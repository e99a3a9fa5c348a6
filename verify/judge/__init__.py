"""Trusted: the cases of a claim, the kinds of evidence, and the verdicts."""
