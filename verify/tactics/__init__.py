"""Untrusted: the automatic prover, proof scripts, and the search for counterexamples."""
