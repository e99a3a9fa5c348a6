"""Python numbers inside vectors and constructions, which must not round before they reach a term.

A vector does not know in which number system it will be used. So a Python number in it becomes a `Literal`,
which computes as Python does for NumPy, mpmath and SymPy, and exactly for terms.
"""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import wraps
from importlib import import_module
from typing import ParamSpec, TypeVar, cast

from attnproof.spec.language.terms import Constant, Real, expect, make, origin_if_rounded

E = TypeVar("E")
P = ParamSpec("P")
_LARGEST_EXPONENT = 10_000


def _binary(name: str, reflected: bool = False) -> Callable[[Literal, object], object]:
    operation: Callable[[object, object], object] = getattr(operator, name)

    def method(self: Literal, other: object) -> object:
        other = literal(other)
        if isinstance(other, Literal):
            return _combined(name, other, self) if reflected else _combined(name, self, other)
        mine = self.term() if isinstance(other, Real) else self.native
        if hasattr(other, "length"):  # a vector scales itself
            return NotImplemented
        return operation(other, mine) if reflected else operation(mine, other)

    return method


def _combined(name: str, left: Literal, right: Literal) -> object:
    operation = getattr(operator, name)
    p, q = left.exact, right.exact
    rational = isinstance(p, Fraction) and isinstance(q, Fraction)
    if name in ("lt", "le", "gt", "ge", "eq", "ne"):
        return operation(p, q) if rational else operation(left.term(), right.term())
    try:
        native = operation(left.native, right.native)
    except (ZeroDivisionError, OverflowError):
        native, rational = math.nan, False
    if name == "pow":
        rational = rational and isinstance(q, Fraction) and q.denominator == 1 and abs(q) <= _LARGEST_EXPONENT
    exact = Fraction(operation(p, q)) if rational else operation(left.term(), right.term())
    return Literal(native, exact, left.origin or right.origin)


class Literal(Constant):
    """`native` is what Python computes, and `exact` is what the same steps give on the decimals as written."""

    __slots__ = ("exact", "native", "origin")
    __array_priority__ = 1.0

    def __init__(self, native: int | float | Fraction, exact: Fraction | Real, origin: str = "") -> None:
        self.native, self.exact, self.origin = native, exact, origin

    def term(self) -> Real:
        return self.exact if isinstance(self.exact, Real) else expect(Real, make("num", (), self.exact, self.origin))

    __add__, __radd__ = _binary("add"), _binary("add", True)
    __sub__, __rsub__ = _binary("sub"), _binary("sub", True)
    __mul__, __rmul__ = _binary("mul"), _binary("mul", True)
    __truediv__, __rtruediv__ = _binary("truediv"), _binary("truediv", True)
    __floordiv__, __rfloordiv__ = _binary("floordiv"), _binary("floordiv", True)
    __mod__, __rmod__ = _binary("mod"), _binary("mod", True)
    __pow__, __rpow__ = _binary("pow"), _binary("pow", True)
    __lt__, __le__, __gt__, __ge__ = _binary("lt"), _binary("le"), _binary("gt"), _binary("ge")
    __and__ = __rand__ = lambda self, other: operator.and_(self.native, native(other))
    __or__ = __ror__ = lambda self, other: operator.or_(self.native, native(other))
    __xor__ = __rxor__ = lambda self, other: operator.xor(self.native, native(other))

    def __rshift__(self, other: int) -> object:
        return self // 2**other

    def __rrshift__(self, other: int) -> object:
        return literal(other >> self.__index__())

    def __lshift__(self, other: int) -> object:
        return self * 2**other

    def __rlshift__(self, other: int) -> object:
        return literal(other << self.__index__())

    def __eq__(self, other: object) -> bool:
        return cast("bool", _binary("eq")(self, other))

    def __ne__(self, other: object) -> bool:
        return cast("bool", _binary("ne")(self, other))

    def __neg__(self) -> Literal:
        return Literal(-self.native, -self.exact, self.origin)

    def __abs__(self) -> Literal:
        return Literal(cast("float", abs(self.native)), cast("Fraction | Real", abs(self.exact)), self.origin)

    def __hash__(self) -> int:
        return hash(self.native)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __index__(self) -> int:
        return operator.index(cast("int", self.native))

    def __int__(self) -> int:
        return int(self.native)

    def __float__(self) -> float:
        return float(self.native)

    def __round__(self, digits: int | None = None) -> object:
        return round(self.native, digits)

    def __format__(self, form: str) -> str:
        return format(self.native, form)

    def __repr__(self) -> str:
        return repr(self.native)

    def __getattr__(self, name: str) -> object:
        """`numerator` and the like."""
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.native, name)

    def __array__(self, dtype: object = None, copy: object = None) -> object:
        return import_module("numpy").array(self.native, dtype)

    def _mpmath_(self, precision: int, rounding: str) -> object:
        return self.native

    def _sympy_(self) -> object:
        return import_module("sympy").S.One * self.native


def literal(value: E) -> E:
    """A finite Python or NumPy number as a `Literal`, which stands in for it. Anything else stays as it is."""
    given: object = value
    if isinstance(given, float) and math.isfinite(given):
        return cast("E", Literal(given, Fraction(str(given)), origin_if_rounded(given)))
    if isinstance(given, Fraction) or (isinstance(given, Decimal) and given.is_finite()):
        return cast("E", Literal(Fraction(given), Fraction(given)))
    if type(given) is int or (type(given).__module__ == "numpy" and isinstance(given, numbers.Integral)):
        whole = operator.index(cast("int", given))
        return cast("E", Literal(whole, Fraction(whole)))
    return value


def native(value: E) -> E:
    """The Python number that a `Literal` stands in for. Anything else stays as it is."""
    return cast("E", value.native) if isinstance(value, Literal) else value


def exact_arguments(construction: Callable[P, E]) -> Callable[P, E]:
    """Hand a construction its Python numbers as literals, so that b − a does not round on the way to a term."""

    @wraps(construction)
    def exactly(*args: P.args, **keywords: P.kwargs) -> E:
        plain = cast("Callable[..., E]", construction)
        return plain(*map(literal, args), **{name: literal(value) for name, value in keywords.items()})

    return exactly
