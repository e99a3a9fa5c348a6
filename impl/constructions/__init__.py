"""The constructions, each in a file named as its lemma is."""
