"""Formulas, boxes and numbers as people write them, read into terms."""
