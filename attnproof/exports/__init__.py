"""Contexts in the formats of other tools."""
