"""One file for each lemma or corollary, as printed and as repaired."""
