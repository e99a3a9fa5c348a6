"""Trusted: the range, the signs and the Taylor model of a term on a box, with proof that it is defined there."""
