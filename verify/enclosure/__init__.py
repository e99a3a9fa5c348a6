"""Certified bounds on a box, in ball arithmetic.

The files at this level are the entry points. `search` steers, and can cost time but never soundness; the other folders
are trusted.
"""
