"""Another public path to `attnproof.continuity` and its result."""

from attnproof.api.piecewise import ContinuityResult, continuity

__all__ = ["ContinuityResult", "continuity"]
