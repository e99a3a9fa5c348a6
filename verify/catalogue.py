"""Every claim of the two sources, in reading order."""

from attnproof.verify.arguments import Argument
from attnproof.verify.proofs import direct, elementwise, mlp, relu, softmax, weights


def arguments() -> dict[str, Argument]:
    """The claims about the constructions as they stand now, by id."""
    modules = (mlp, relu, elementwise, softmax, direct, weights)
    return {argument.claim.id: argument for module in modules for argument in module.arguments()}
