"""Trusted: the rules of the logic, its facts, and what it takes for a statement to be defined."""
