"""Another public path to `attnproof.continuity` and its result."""

from attnproof.api.continuity_checks import ContinuityResult, continuity

__all__ = ["ContinuityResult", "continuity"]
