"""Trusted: the comparison of evidence with a claim, from which every verdict on a claim comes."""
