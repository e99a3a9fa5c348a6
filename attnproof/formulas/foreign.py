"""SymPy expressions and Python functions as terms. Neither SymPy nor NumPy needs to be imported for that."""

from __future__ import annotations

import inspect
import numbers
import operator
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import NoReturn, Protocol, cast

from attnproof.spec.errors import InputError
from attnproof.spec.language.terms import (
    FALSE,
    TRUE,
    Prop,
    Real,
    Term,
    all_of,
    any_of,
    apply,
    expect,
    number,
    pi,
    real,
    where,
)
from attnproof.spec.syntax import vocabulary
from attnproof.spec.syntax.lexer import decimal
from attnproof.spec.syntax.parser import MAX_DEPTH, reserved

_INSTEAD = "pass a formula such as 'sin(3*x)' or a SymPy expression instead"
_CONSTANTS: dict[str, Term] = {"Pi": pi, "Exp1": vocabulary.EULER, "BooleanTrue": TRUE, "BooleanFalse": FALSE}


class _Expression(Protocol):
    args: tuple[_Expression, ...]
    p: int
    q: int
    rel_op: str


def is_sympy(given: object) -> bool:
    return any(kind.__module__.startswith("sympy.") for kind in type(given).__mro__)


def from_sympy(given: object, depth: int = 0) -> Term:
    """The term with the same tree. A Float means the decimal that it prints as."""
    if depth > MAX_DEPTH:
        raise InputError(f"the formula is past the limit of {MAX_DEPTH} levels deep")
    expression, name = cast("_Expression", given), type(given).__name__
    if name in _CONSTANTS:
        return _CONSTANTS[name]
    if getattr(given, "is_Symbol", False):
        if reserved(str(given)):
            raise InputError(f"{given} cannot name a variable: use a word that is no function or constant")
        return real(str(given))
    if getattr(given, "is_Rational", False):
        return number(Fraction(int(expression.p), int(expression.q)))
    if name == "Float":
        value, binary64 = decimal(str(given)), getattr(given, "_prec", 0) == 53
        return number(float(cast("float", given)) if binary64 and 1e-300 < abs(value) < 1e300 else value)
    parts = getattr(given, "args", ())
    if not isinstance(parts, tuple):
        raise InputError(f"pass the SymPy function at a symbol, such as {given}(x)")
    if name == "Piecewise":
        parts = tuple(part for pair in parts for part in pair.args)
    args = [from_sympy(arg, depth + 1) for arg in parts]
    values = [arg for arg in args if isinstance(arg, Real)]
    conditions = [arg for arg in args if isinstance(arg, Prop)]
    result: Term | None = None
    if name == "Add":
        result = vocabulary.balanced(partial(apply, "add"), values)
    elif name == "Mul":
        result = _fraction(values)
    elif name == "Pow":
        result = _power(*values)
    elif name == "Piecewise" and len(values) == len(conditions):
        result = vocabulary.branches(list(zip(values, conditions, strict=True)))
    elif getattr(given, "is_Relational", False) and len(values) == 2:
        result = vocabulary.RELATIONS[expression.rel_op](*values)
    elif name in ("And", "Or", "Not") and not values:
        result = ~conditions[0] if name == "Not" else (all_of if name == "And" else any_of)(*conditions)
    elif name == "ITE" and not values:
        result = (conditions[0] & conditions[1]) | (~conditions[0] & conditions[2])
    elif name == "sinc":
        result = where(values[0] == 0, 1, apply("sin", values[0]) / values[0])
    elif not conditions and str(type(given).__module__).startswith("sympy."):
        result = vocabulary.function(name, values)
    if result is None:
        raise InputError(f"SymPy's {name} is not among the real functions that a formula may use")
    return result


def _power(base: Real, exponent: Real) -> Real:
    if exponent.op == "num" and exponent.value < 0:
        return 1 / _power(base, number(-exponent.value))
    if exponent is number(Fraction(1, 2)):
        return apply("sqrt", base)
    return base if exponent is number(1) else vocabulary.power(base, exponent)


def _fraction(factors: list[Real]) -> Real:
    """A product with its reciprocals under one bar, since SymPy has no division."""
    below = [f for f in factors if f.op == "div" and f.args[0] is number(1)]
    above = [f for f in factors if all(f is not g for g in below)] or [number(1)]
    sides = (above, [expect(Real, f.args[1]) for f in below])
    return reduce(operator.truediv, (vocabulary.balanced(partial(apply, "mul"), side) for side in sides if side))


def traced(function: Callable[..., object], variables: Sequence[str] | None) -> object:
    """The function at the variables: by name if its parameters are named after them, else in order."""
    try:
        parameters = inspect.signature(function).parameters.values()
        names = [p.name for p in parameters if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD]
    except (TypeError, ValueError):
        names = []
    if variables is not None and not (names and set(names) <= set(variables)):
        names = list(variables)
    failure: Exception | None = None
    for symbol in (lambda name: _Tracer(real(name)), real):  # not SymPy's symbols: x == 0 is silently False on them
        try:
            return _untraced(function(*map(symbol, names)))
        except Exception as error:  # whatever the user's function raises on an argument that it did not expect
            failure = failure or error
    raise InputError(f"cannot trace the Python function ({failure!s:.160}): {_INSTEAD}")


def _untraced(value: object) -> object:
    if isinstance(value, _Tracer):
        return value.term
    if isinstance(value, bool | str) or value is None:
        raise TypeError(f"it returned {value!r}")
    if isinstance(value, Iterable) and not is_sympy(value):
        return [_untraced(entry) for entry in value]
    return value


_OPERATORS: dict[str, Callable[..., object]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "negative": operator.neg,
    "positive": number,
    "reciprocal": partial(apply, "div", 1),
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "where": where,
    "logical_and": operator.and_,
    "logical_or": operator.or_,
    "logical_not": operator.invert,
}


def _trace(name: str, *given: object) -> _Tracer:
    args = [arg.term if isinstance(arg, _Tracer) else arg for arg in given]
    if not all(isinstance(arg, Term | numbers.Real) for arg in args):
        raise TypeError(f"{name} is applied to something other than a single number")
    terms = [arg if isinstance(arg, Term) else number(cast("float", arg)) for arg in args]
    values = [term for term in terms if isinstance(term, Real)]
    result = _OPERATORS[name](*terms) if name in _OPERATORS else None
    if result is None and len(values) == len(terms):
        result = vocabulary.function(name, values)
    if not isinstance(result, Term):
        raise TypeError(f"{name} is not among the functions that a formula may use")
    return _Tracer(result)


def _method(name: str, *, reflected: bool = False) -> Callable[..., _Tracer]:
    return lambda *args: _trace(name, *(args[::-1] if reflected else args))


class _Tracer:
    """A term that NumPy's functions accept. It refuses whatever would trace one branch only."""

    def __init__(self, term: Term) -> None:
        self.term = term

    def __array_ufunc__(self, ufunc: Callable[..., object], method: str, *args: object) -> _Tracer:
        return _trace(ufunc.__name__ if method == "__call__" else method, *args)

    def __array_function__(self, f: Callable[..., object], _: object, args: Sequence[object], named: object) -> _Tracer:
        return _trace(f"{f.__name__} with keywords" if named else f.__name__, *args)

    def __bool__(self) -> NoReturn:
        raise TypeError("it branches on its argument; numpy.where and numpy.maximum can be traced")

    def __float__(self) -> NoReturn:
        raise TypeError("it needs a float; NumPy's functions can be traced, but not those of math")

    __add__, __radd__ = _method("add"), _method("add", reflected=True)
    __sub__, __rsub__ = _method("subtract"), _method("subtract", reflected=True)
    __mul__, __rmul__ = _method("multiply"), _method("multiply", reflected=True)
    __truediv__, __rtruediv__ = _method("divide"), _method("divide", reflected=True)
    __pow__, __rpow__ = _method("pow"), _method("pow", reflected=True)
    __neg__, __pos__, __abs__, __mod__ = (_method("negative"), _method("positive"), _method("abs"), _method("mod"))
    __lt__, __le__ = _method("less"), _method("less_equal")
    __gt__, __ge__ = _method("greater"), _method("greater_equal")
    __eq__, __ne__ = (cast("Callable[..., bool]", _method("equal")), cast("Callable[..., bool]", _method("not_equal")))
    __and__, __or__, __invert__ = _method("logical_and"), _method("logical_or"), _method("logical_not")
