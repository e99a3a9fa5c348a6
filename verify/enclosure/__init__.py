"""Certified bounds on a box, in ball arithmetic."""
