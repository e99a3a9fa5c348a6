"""The elementary functions on terms, and what the activations among them abbreviate."""

from collections.abc import Callable
from functools import partial, reduce

from attnproof.spec.language.terms import Number, Real, apply


def _function(op: str) -> Callable[[Number], Real]:
    return partial(apply, op)


sign, floor, sqrt, cbrt = map(_function, ("sign", "floor", "sqrt", "cbrt"))
exp, log, erf = map(_function, ("exp", "log", "erf"))
sin, cos, tan, asin, acos, atan = map(_function, ("sin", "cos", "tan", "asin", "acos", "atan"))
sinh, cosh, tanh, asinh, acosh, atanh = map(_function, ("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"))
relu, sigmoid, softplus, gelu = map(_function, ("relu", "sigmoid", "softplus", "gelu"))


def maximum(first: Number, second: Number, *others: Number) -> Real:
    return reduce(partial(apply, "max"), others, apply("max", first, second))


def minimum(first: Number, second: Number, *others: Number) -> Real:
    return reduce(partial(apply, "min"), others, apply("min", first, second))


ABBREVIATIONS: dict[str, Callable[[Real], Real]] = {
    "relu": lambda t: maximum(t, 0),
    "sigmoid": lambda t: (1 + tanh(t / 2)) / 2,
    "softplus": lambda t: log(1 + exp(t)),
    "gelu": lambda t: t * (1 + erf(t / sqrt(2))) / 2,
}
