"""What is claimed: typed terms, the definitions of attention, and each lemma as data."""
