"""Whether a piecewise formula is defined and continuous."""
