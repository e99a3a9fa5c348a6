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
]

if TYPE_CHECKING:
    from attnproof.verify.arguments import Argument, counterexample, proves, refutes
    from attnproof.verify.findings import Finding
    from attnproof.verify.logic.kernel import Theorem, Unproved
    from attnproof.verify.logic.proof import Proof
    from attnproof.verify.logic.rules import upto
    from attnproof.verify.refuting import holds
else:
    __getattr__ = on_demand(
        __name__,
        {
            "Argument": "arguments",
            "proves": "arguments",
            "refutes": "arguments",
            "counterexample": "arguments",
            "Proof": "logic.proof",
            "Theorem": "logic.kernel",
            "Unproved": "logic.kernel",
            "upto": "logic.rules",
            "holds": "refuting",
            "Finding": "findings",
        },
    )
