"""Replay in Coq: each step of the kernel as a proof that Coq checks. Only `printing` and `statements` are trusted."""
