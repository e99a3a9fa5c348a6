"""One proof or refutation for each claim of the catalogue."""
