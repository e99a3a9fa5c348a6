"""The one table of elementary functions: each one's name, domain, unfolding and derivative.

A new function is a row here, and its numerics. Parsing, printing, definedness, the encoding for Z3 and the facts on
continuity and derivatives all read this table.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce

from attnproof.spec.language.terms import FALSE, SIGNATURES, TRUE, Number, Prop, Real, Term, apply, expect, pi


@dataclass(frozen=True, eq=False, repr=False)
class Elementary:
    """A function from reals to reals. It is differentiable wherever it and its `derivative` are defined."""

    name: str
    meaning: str
    domain: Callable[[Real], Prop] | None = None  # None for all of ℝ
    derivative: Callable[[Real], Real] | None = None
    unfolding: Callable[[Real], Real] | None = None  # what an activation abbreviates
    continuous: bool = True  # on its domain

    def __post_init__(self) -> None:
        FUNCTIONS[self.name], SIGNATURES[self.name] = self, (("real",), "real")
        call = f">>> {self.name}(real('x') + 1)\n{self.name}(x + 1)"
        object.__setattr__(self, "__doc__", f"{self.meaning}, as a term.\n\n{call}\n")

    def __call__(self, t: Number, /) -> Real:
        return apply(self.name, t)

    def __repr__(self) -> str:
        return self.name


FUNCTIONS: dict[str, Elementary] = {}

# fmt: off
absolute = Elementary("abs", "The absolute value")
sign = Elementary("sign", "−1, 0 or 1", continuous=False)
floor = Elementary("floor", "The greatest integer that is no larger", continuous=False)
sqrt: Elementary = Elementary("sqrt", "The square root", lambda t: t >= 0, lambda t: 1 / (2 * sqrt(t)))
cbrt: Elementary = Elementary("cbrt", "The real cube root", None, lambda t: 1 / (3 * cbrt(t) ** 2))
exp: Elementary = Elementary("exp", "The exponential", None, lambda t: exp(t))
log = Elementary("log", "The natural logarithm", lambda t: t > 0, lambda t: 1 / t)
erf = Elementary("erf", "The error function", None, lambda t: 2 / sqrt(pi) * exp(-(t**2)))
sin: Elementary = Elementary("sin", "The sine", None, lambda t: cos(t))
cos: Elementary = Elementary("cos", "The cosine", None, lambda t: -sin(t))
tan = Elementary("tan", "The tangent", lambda t: cos(t) != 0, lambda t: 1 / cos(t) ** 2)
asin = Elementary("asin", "The inverse sine", lambda t: (t >= -1) & (t <= 1), lambda t: 1 / sqrt(1 - t**2))
acos = Elementary("acos", "The inverse cosine", lambda t: (t >= -1) & (t <= 1), lambda t: -1 / sqrt(1 - t**2))
atan = Elementary("atan", "The inverse tangent", None, lambda t: 1 / (1 + t**2))
sinh: Elementary = Elementary("sinh", "The hyperbolic sine", None, lambda t: cosh(t))
cosh: Elementary = Elementary("cosh", "The hyperbolic cosine", None, lambda t: sinh(t))
tanh: Elementary = Elementary("tanh", "The hyperbolic tangent", None, lambda t: 1 - tanh(t) ** 2)
asinh = Elementary("asinh", "The inverse of sinh", None, lambda t: 1 / sqrt(1 + t**2))
acosh = Elementary("acosh", "The inverse of cosh", lambda t: t >= 1, lambda t: 1 / sqrt(t**2 - 1))
atanh = Elementary("atanh", "The inverse of tanh", lambda t: (t > -1) & (t < 1), lambda t: 1 / (1 - t**2))
relu = Elementary("relu", "max(t, 0)", unfolding=lambda t: maximum(t, 0))
sigmoid: Elementary = Elementary("sigmoid", "1/(1 + exp(−t))", None, lambda t: sigmoid(t) * sigmoid(-t),
                                 unfolding=lambda t: (1 + tanh(t / 2)) / 2)
softplus = Elementary("softplus", "log(1 + exp(t))", None, sigmoid, unfolding=lambda t: log(1 + exp(t)))
gelu = Elementary("gelu", "t·Φ(t), with the normal distribution Φ", unfolding=lambda t: t * (1 + erf(t / sqrt(2))) / 2)
# fmt: on

UNFOLDINGS = {name: row.unfolding for name, row in FUNCTIONS.items() if row.unfolding is not None}


def maximum(first: Number, second: Number, *others: Number) -> Real:
    """The greatest of two or more numbers.

    >>> maximum(real("x"), 0)
    max(x, 0)
    """
    return reduce(partial(apply, "max"), others, apply("max", first, second))


def minimum(first: Number, second: Number, *others: Number) -> Real:
    """The least of two or more numbers.

    >>> minimum(real("x"), 1)
    min(x, 1)
    """
    return reduce(partial(apply, "min"), others, apply("min", first, second))


def own_domain(term: Term) -> Prop:
    """What the outermost operator asks of its arguments. 0^0 is 1, and a negative base takes whole exponents."""
    if term.op == "undefined":
        return FALSE
    if term.op in FUNCTIONS:
        domain = FUNCTIONS[term.op].domain
        return TRUE if domain is None else domain(expect(Real, term.args[0]))
    if term.op == "greatest":
        return expect(Real, term.args[1]) >= 1
    if term.op not in ("div", "pow"):
        return TRUE
    u, v = (expect(Real, arg) for arg in term.args)
    if term.op == "div":
        return TRUE if v.op == "num" and v.value != 0 else v != 0
    if v.op == "num" and v.value.denominator == 1:
        return TRUE if v.value >= 0 else u != 0
    if v.op == "num":
        return u >= 0 if v.value > 0 else u > 0
    if v.sort == "int":
        return (v >= 0) | (u != 0)
    return (u > 0) | ((u == 0) & (v >= 0)) | ((u < 0) & (v == floor(v)))
