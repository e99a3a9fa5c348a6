"""Another public path to `attnproof.approximate`."""

from attnproof.api.approximation import approximate

__all__ = ["approximate"]
