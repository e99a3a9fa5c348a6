"""Why it holds: the proof kernel, the enclosures, and one proof for each claim."""
