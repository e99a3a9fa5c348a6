"""The code that users run, against the definitions that a certificate speaks of, at a few points.

A spot check certifies nothing. It withholds a verdict when a faster form, or a number system, has gone astray.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import get_args

from attnproof.impl.models.exact_context import Context
from attnproof.impl.numbers.balls import Ball, Balls
from attnproof.impl.numbers.floats import Floats
from attnproof.impl.numbers.multiprecision import Multiprecision
from attnproof.spec.language.arithmetic import Relation
from attnproof.spec.language.evaluation import evaluate
from attnproof.spec.language.operators import FUNCTIONS
from attnproof.spec.language.terms import Real, Term, apply, pi, prop, real, where
from attnproof.spec.language.vectors import Vec
from attnproof.verify.enclosure.domain import Domain

_TOLERANCE = 1e-9
_SHARES = (0.17, 0.93)  # of each side of the box
_ARGUMENTS = (Fraction(-5, 8), Fraction(3, 4), Fraction(9, 4))


def disagreements(context: Context, domain: Domain) -> Iterator[str]:
    """Each way in which the context, as users run it, differs from the definition of attention in Arb."""
    balls = Balls(128 + int(context.largest_key).bit_length() + int(context.largest_value).bit_length())
    definition, formulas = context.definition(balls), context.terms(domain.variables)
    for i in range(len(_SHARES)):
        point = [low + (high - low) * _SHARES[(i + j) % len(_SHARES)] for j, (low, high) in enumerate(domain.floats)]
        x = [balls.number(Fraction(c)) for c in point]
        exact = [_near(entry) for entry in definition(Vec.of(x))]
        at: dict[Term, Ball] = dict(zip(domain.variables, x, strict=True))
        forms = {
            "calling the context": context([point])[0].tolist(),
            "Context.terms": [_near(evaluate(formula, balls, at)) for formula in formulas],
        }
        for name, outputs in forms.items():
            if not all(map(_close, outputs, exact)):
                yield f"{name} gives {outputs} at {point}, where the definition of attention gives {exact}"
    yield from _number_systems()


def _number_systems() -> Iterator[str]:
    """Each operation of NumPy's or mpmath's arithmetic that differs from Arb's."""
    s, t = real("s"), real("t")
    operations = [pi, *(function(s) for function in FUNCTIONS.values())]
    operations += [apply(op, s, t) for op in ("min", "max", "pow")]
    operations += [where(prop(relation, s, t), 1, 0) for relation in get_args(Relation)]
    balls, floats, wide = Balls(), Floats(), Multiprecision()
    systems: dict[str, Callable[[Real, dict[Term, Fraction]], float]] = {
        "Floats": lambda term, at: float(evaluate(term, floats, {x: floats.number(q) for x, q in at.items()})),
        "Multiprecision": lambda term, at: float(evaluate(term, wide, {x: wide.number(q) for x, q in at.items()})),
    }
    for term in operations:
        for arguments in product(_ARGUMENTS, repeat=len(term.free)):
            at: dict[Term, Fraction] = dict(zip((s, t), arguments, strict=False))
            exact = None
            with suppress(ArithmeticError):  # outside the domain
                exact = _near(evaluate(term, balls, {x: balls.number(q) for x, q in at.items()}))
            for name, run in systems.items():
                if exact is not None and not _close(run(term, at), exact):
                    yield f"{name} gives {term} = {run(term, at)} at {', '.join(map(str, arguments))}, not {exact}"


def _near(ball: Ball) -> float:
    return float(ball.lower)


def _close(computed: float, exact: float) -> bool:
    return abs(computed - exact) <= _TOLERANCE * (1 + abs(exact))
