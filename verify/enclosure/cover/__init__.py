"""Trusted: boxes that cover a domain, the bounds on them, and the verdict that follows."""
