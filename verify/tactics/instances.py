"""Concrete values for a statement's variables: where its hypotheses hold, or where it fails.

Z3 and random sampling propose the values. Exact arithmetic and Arb check them, and the kernel checks whatever
still has a quantifier.
"""

import random
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, product, takewhile

from attnproof.spec.errors import InputError
from attnproof.spec.language.binders import substitute
from attnproof.spec.language.operators import sqrt
from attnproof.spec.language.terms import (
    MATRIX,
    TRUE,
    VECTOR,
    Prop,
    Real,
    Sort,
    Term,
    all_of,
    expect,
    make,
    number,
    real,
    subterms,
)
from attnproof.spec.language.values import value_of
from attnproof.verify.enclosure.points import truth
from attnproof.verify.judge.cases import Case, assigned, known_shape, parts
from attnproof.verify.judge.verdicts import is_pointwise
from attnproof.verify.kernel import smt
from attnproof.verify.kernel.definedness import defined
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.kernel.unrolling import unrolled
from attnproof.verify.tactics.auto import automatic
from attnproof.verify.tactics.evaluation import establish
from attnproof.verify.tactics.prover import Effort

SMALL, LARGER = range(4), range(4, 24)  # positions among the sizes, in ascending order
_LATTICES = ((1, 1), (1, 1), (2, 1), (4, 4), (16, 4), (10, 100), (30, 1), (1000, 1))  # (reach, grain)
_DEFAULTS: dict[Sort, object] = {
    ("real", "real"): lambda t: t,
    (VECTOR, "real"): lambda x: x[0],
    (VECTOR, VECTOR): make("lam", (make("bound", (), (0, VECTOR)),), VECTOR),
    (VECTOR, "prop"): lambda _: TRUE,
}


@dataclass(frozen=True, eq=False)
class Instance:
    """A case at fixed sizes. Each variable's value is a term or nested list, in the scalar `unknowns`."""

    values: Mapping[Term, object]
    unknowns: tuple[Real, ...]

    def of(self, p: Prop) -> Prop:
        return expect(Prop, unrolled(substitute(p, {v: value_of(value, v.sort) for v, value in self.values.items()})))

    def at(self, point: Mapping[Term, Real]) -> "Instance":
        def placed(value: object) -> object:
            if isinstance(value, list):
                return [placed(entry) for entry in value]
            return substitute(value, point) if isinstance(value, Term) else value

        return Instance({v: placed(value) for v, value in self.values.items()}, ())


def instances(case: Case, values: Mapping[str, object], sizes: range, deadline: float) -> Iterator[Instance]:
    """The case at small sizes, smallest first, keeping the given values."""
    integers = [v for v, _ in case.variables if v.sort == "int" and v.name not in values]
    on_sizes = [p for p in case.given if is_pointwise(p) and all(sort == "int" for _, sort in p.free)]
    given = {v: t for v, t in assigned(case, values, partial=True).items() if v.sort == "int"}
    mentioned = {int(t.value) for t in subterms(*case.given, case.goal) if t.op == "num" and 1 < t.value < 100}
    small = range({0: 0, 1: 9, 2: 7, 3: 5, 4: 4}.get(len(integers), 3))
    choices = sorted({*small, *(k + step for k in mentioned for step in (0, 1) if len(integers) <= 3)})
    sized = (
        {**given, **dict(zip(integers, map(number, lengths), strict=True))}
        for lengths in sorted(islice(product(choices, repeat=len(integers)), 50_000), key=sum)
    )
    in_time = takewhile(lambda _: time.monotonic() <= deadline, sized)
    allowed = (known for known in in_time if all(truth(substitute(p, known)) for p in on_sizes))
    for known in islice(allowed, sizes.start, sizes.stop):
        unknowns: list[Real] = []

        def entries(
            name: str, shape: Sequence[Term], known: Mapping[Term, Term] = known, unknowns: list[Real] = unknowns
        ) -> object:
            if not shape:
                unknowns.append(real(name))
                return unknowns[-1]
            (length,) = known_shape(shape[:1], known) or [1]
            return [entries(f"{name}[{k}]", shape[1:]) for k in range(length)]

        chosen: dict[Term, object] = {}
        for v, shape in case.variables:
            if v in known:
                chosen[v] = known[v]
            elif v.name in values or v.sort in _DEFAULTS:
                try:
                    chosen[v] = value_of(
                        values.get(v.name, _DEFAULTS.get(v.sort)), v.sort, known_shape(shape, known) or ()
                    )
                except InputError:  # it does not fit these sizes
                    break
            elif v.sort in ("real", VECTOR, MATRIX):
                chosen[v] = entries(v.name, shape)
            else:
                return
        else:
            yield Instance(chosen, tuple(unknowns))


def satisfying(
    case: Case,
    wanted: Sequence[Prop],
    values: Mapping[str, object],
    known: Sequence[Theorem],
    deadline: float,
    sizes: range = range(24),
) -> Iterator[tuple[dict[Term, Term], Theorem]]:
    """Values at which all that is wanted is true, with the theorem that says so."""
    prover = automatic(deadline, Effort.QUICK).knowing(known)
    for sized in instances(case, values, sizes, deadline):
        conditions = [part for p in wanted for part in parts(sized.of(p))]
        pointwise, attempts = all_of(*filter(is_pointwise, conditions)), 0
        for point in _proposals(pointwise, sized.unknowns, 100 if sizes.stop <= 4 else 20, deadline):
            if time.monotonic() > deadline:
                return
            if truth(pointwise, point, 256 if sized.unknowns else 1 << 16) is True:
                there = {v: value_of(value, v.sort).bare for v, value in sized.at(point).values.items()}
                with suppress(Unproved):
                    yield there, establish(prover, substitute(all_of(*wanted), there))
                attempts += 1
                if attempts == 3:
                    break


def _proposals(p: Prop, unknowns: Sequence[Real], samples: int, deadline: float) -> Iterator[dict[Term, Real]]:
    yield dict.fromkeys(unknowns, number(1))
    if not unknowns:
        return
    answer = smt.solve(p, defined(p), budgets=smt.BUDGETS[:2], deadline=deadline)
    if answer.status == "unsat":
        return
    model: dict[Term, Real] = {v: _exact(answer.model.get(v, Fraction(0))) for v in unknowns}
    solved = {
        u: expect(Real, v)
        for part in parts(p)
        if part.op == "eq"
        for u, v in (part.args, part.args[::-1])
        if u in model and not u.free <= v.free
    }
    generator = random.Random(0)
    for attempt in range(samples):
        point = dict(model)
        reach, grain = generator.choice(_LATTICES)
        for v in unknowns if attempt else ():
            if generator.random() < 0.7:
                point[v] = number(Fraction(generator.randint(-reach, reach), grain))
        yield point
        if solved:
            yield point | {u: expect(Real, substitute(v, point)) for u, v in solved.items()}
    for corner in product(map(number, (0, 1, -1)), repeat=len(unknowns)) if len(unknowns) <= 3 else ():
        yield dict(zip(unknowns, corner, strict=True))


def _exact(value: Fraction | smt.Root) -> Real:
    """A model's value as a term: exactly if it has degree at most 2, and nearly otherwise."""
    if isinstance(value, Fraction):
        return number(value)
    if len(value.coefficients) != 3:
        return number(value.near)
    c, b, a = value.coefficients
    centre = -b / (2 * a)
    radius = sqrt(centre * centre - c / a)
    offset = radius if value.near > centre else -radius
    return centre + offset if centre else offset
