"""Inequalities of elementary functions in a few real unknowns, by enclosures and by calculus."""
