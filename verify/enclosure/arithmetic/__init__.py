"""Trusted: intervals, polynomials and Taylor models over Arb's balls. Nothing here knows of terms."""
