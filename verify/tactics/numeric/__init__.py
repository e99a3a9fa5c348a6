"""Untrusted: terms in floats at many points at once, and ways to draw and move those points."""
