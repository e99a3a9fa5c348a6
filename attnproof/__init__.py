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
    from attnproof.api.approximation import approximate
    from attnproof.api.bounds import bound, check
    from attnproof.api.claims import Findings, assert_claim, verify_claims
    from attnproof.api.exporting import export
    from attnproof.api.piecewise import ContinuityResult, continuity
    from attnproof.api.results import Result
    from attnproof.impl.models.context import Context
    from attnproof.spec.errors import InputError
    from attnproof.spec.verdict import Verdict
else:
    __getattr__ = on_demand(
        __name__,
        {
            "Context": "impl.models.context",
            "ContinuityResult": "api.piecewise",
            "Findings": "api.claims",
            "InputError": "spec.errors",
            "Result": "api.results",
            "Verdict": "spec.verdict",
            "approximate": "api.approximation",
            "assert_claim": "api.claims",
            "bound": "api.bounds",
            "check": "api.bounds",
            "continuity": "api.piecewise",
            "export": "api.exporting",
            "verify_claims": "api.claims",
        },
    )

    def __dir__() -> list[str]:
        return __all__
