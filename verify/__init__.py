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
    from attnproof.verify.judge.arguments import Argument, counterexample, proves, refutes
    from attnproof.verify.judge.findings import Finding
    from attnproof.verify.judge.refuting import holds
    from attnproof.verify.kernel.rules import Theorem, Unproved
    from attnproof.verify.tactics.derived import upto
    from attnproof.verify.tactics.scripts import Proof
else:
    __getattr__ = on_demand(
        __name__,
        {
            "Argument": "judge.arguments",
            "proves": "judge.arguments",
            "refutes": "judge.arguments",
            "counterexample": "judge.arguments",
            "Proof": "tactics.scripts",
            "Theorem": "kernel.rules",
            "Unproved": "kernel.rules",
            "upto": "tactics.derived",
            "holds": "judge.refuting",
            "Finding": "judge.findings",
        },
    )
