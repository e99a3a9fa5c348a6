"""The language of claims: terms, binders, vectors, quantifiers and definitions."""
