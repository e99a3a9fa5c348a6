"""An executable proof companion for transformer theory."""

from typing import TYPE_CHECKING

from attnproof.spec.lazy import on_demand

__version__ = "0.1.0"
__all__ = [
    "Context",
    "ContinuityResult",
    "Findings",
    "InputError",
    "Result",
    "Verdict",
    "approximate",
    "assert_claim",
    "bound",
    "check",
    "continuity",
    "export",
    "verify_claims",
]

if TYPE_CHECKING:
    from attnproof.approximating import approximate
    from attnproof.checking import bound, check
    from attnproof.claims import Findings, assert_claim, verify_claims
    from attnproof.exporting import export
    from attnproof.impl.context import Context
    from attnproof.piecewise import ContinuityResult, continuity
    from attnproof.results import Result
    from attnproof.spec.errors import InputError
    from attnproof.spec.verdict import Verdict
else:
    __getattr__ = on_demand(
        __name__,
        {
            "Context": "impl.context",
            "ContinuityResult": "piecewise",
            "Findings": "claims",
            "InputError": "spec.errors",
            "Result": "results",
            "Verdict": "spec.verdict",
            "approximate": "approximating",
            "assert_claim": "claims",
            "bound": "checking",
            "check": "checking",
            "continuity": "piecewise",
            "export": "exporting",
            "verify_claims": "claims",
        },
    )

    def __dir__() -> list[str]:
        return __all__
