"""Contexts, heads and prompts with concrete weights."""
