"""Searches that propose contexts. Nothing here decides a verdict."""
