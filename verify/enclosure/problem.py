"""What the engine is asked, and what it answers."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from attnproof.impl.models.exact_context import Context
from attnproof.spec.errors import InputError
from attnproof.spec.language.terms import Real
from attnproof.spec.verdict import Verdict
from attnproof.verify.enclosure.domain import Domain
from attnproof.verify.enclosure.points import Point
from attnproof.verify.enclosure.ranges.ends import Box

DTYPES = ("float32", "float64")
TIMEOUT = 120.0


def read_dtype(dtype: object) -> str | None:
    """The name of a floating-point type, given as text or as the type in NumPy or PyTorch."""
    name = str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")
    if dtype is not None and name not in DTYPES:
        raise InputError(f"the dtype must be float32 or float64, not {name:.40}")
    return None if dtype is None else name


@dataclass(frozen=True, eq=False)
class Problem:
    """The supremum over the domain of maxₖ |targetₖ − Tₖ|, where T is the context's output or 0."""

    target: tuple[Real, ...]
    domain: Domain
    context: Context | None = None
    dtype: str | None = None  # if given, the upper bound also covers T as computed in this type

    @cached_property
    def box(self) -> Box:
        """The domain's box, except that a variable on which nothing depends stays at its lower end."""
        used = {variable for term in (*self.target, *self.domain.conditions) for variable in term.free}
        return {x: (lo, hi if self.context or x.free <= used else lo) for x, (lo, hi) in self.domain.box.items()}

    def __post_init__(self) -> None:
        context, d = self.context, len(self.domain.variables)
        for term in (*self.target, *self.domain.conditions):
            if unbound := {name for name, _ in term.free} - set(self.domain.names):
                raise InputError(f"{min(unbound)} has no range")
        if context is not None and context.inputs != d:
            raise InputError(f"the domain has {d} variables, so a key needs {d + 1} entries, not {context.inputs + 1}")
        if context is not None and context.outputs != len(self.target):
            raise InputError(f"the target has {len(self.target)} formulas, but a value has {context.outputs} entries")


@dataclass(frozen=True)
class Goal:
    """Stop once ε is decided and, if asked for or without ε, upper ≤ max((1 + rtol)·lower, atol)."""

    eps: Fraction | None = None
    rtol: Fraction | None = None
    atol: Fraction | None = None
    strict: bool = True  # the claim is supremum < ε; otherwise supremum ≤ ε

    def refutes(self, lower: Fraction) -> bool:
        return self.eps is not None and (lower >= self.eps if self.strict else lower > self.eps)

    def certifies(self, upper: Fraction | float) -> bool:
        return self.eps is None or (upper < self.eps if self.strict else upper <= self.eps)

    def is_tight(self, lower: Fraction, upper: Fraction | float) -> bool:
        return (tight := self.tight(lower)) is None or upper <= tight

    def tight(self, lower: Fraction) -> Fraction | None:
        """The upper bound that is close enough to `lower`; None if any is."""
        if self.eps is not None and self.rtol is None and self.atol is None:
            return None
        rtol = Fraction(1, 1000) if self.rtol is None else self.rtol
        return max((1 + rtol) * lower, Fraction(1, 10**50) if self.atol is None else self.atol)


@dataclass(frozen=True, eq=False)
class Supremum:
    """lower ≤ the supremum ≤ upper, whatever the verdict."""

    verdict: Verdict
    lower: Fraction
    upper: Fraction | float  # a float only when infinite
    point: Point | None  # in the domain; the error there is at least `lower`, or it is undefined there
    reason: str = ""
    undefined: bool = False  # refuted because the function is undefined somewhere
    approximation: Fraction | float | None = None  # with a dtype: a bound on the error in exact arithmetic
    roundoff: Fraction | float | None = None  # and one on what computing in that type adds
    assumes: tuple[str, ...] = ()
    boxes: int = 0
