"""Searches for contexts. They work in floating point on samples, so they only propose."""
