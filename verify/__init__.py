"""Why it holds: the proof kernel, the enclosures, and one proof for each claim."""

from typing import TYPE_CHECKING

from attnproof.spec.lazy import on_demand

__all__ = [
    "Argument",
    "Finding",
    "Proof",
    "Theorem",
    "Unproved",
    "counterexample",
    "holds",
    "proves",
    "refutes",
    "upto",
    "useful",
]

if TYPE_CHECKING:
    from attnproof.verify.arguments import Argument, counterexample, proves, refutes, useful
    from attnproof.verify.findings import Finding
    from attnproof.verify.kernel.rules import Theorem, Unproved
    from attnproof.verify.tactics.derived import upto
    from attnproof.verify.tactics.possibilities import holds
    from attnproof.verify.tactics.scripts import Proof
else:
    __getattr__ = on_demand(
        __name__,
        {
            "Argument": "arguments",
            "proves": "arguments",
            "refutes": "arguments",
            "useful": "arguments",
            "counterexample": "arguments",
            "Proof": "tactics.scripts",
            "Theorem": "kernel.rules",
            "Unproved": "kernel.rules",
            "upto": "tactics.derived",
            "holds": "tactics.possibilities",
            "Finding": "findings",
        },
    )
