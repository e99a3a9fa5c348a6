"""Whether a piecewise formula is defined and continuous: proofs by pasting, and refutations by paths."""
