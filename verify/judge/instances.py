"""Concrete values for a statement's variables: where its hypotheses hold, or where it fails.

Z3 and random sampling propose the values. Exact arithmetic and Arb check them, and the kernel checks whatever
still has a quantifier.
"""

import random
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, permutations, product, takewhile

from attnproof.spec.language.binders import instance, substitute
from attnproof.spec.language.grounding import unrolled, value_of
from attnproof.spec.language.operators import sqrt
from attnproof.spec.language.quantifiers import VECTOR
from attnproof.spec.language.terms import (
    FOLDS,
    TRUE,
    Prop,
    Real,
    Sort,
    Term,
    all_of,
    as_sort,
    expect,
    make,
    number,
    real,
    subterms,
)
from attnproof.spec.numerals import ratio
from attnproof.verify.enclosure.points import truth
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel import smt
from attnproof.verify.kernel.definedness import defined
from attnproof.verify.kernel.encoding import is_first_order
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.tactics.auto import Prover
from attnproof.verify.tactics.derived import at, law, sides

SMALL, LARGER = range(4), range(4, 24)  # positions among the sizes, in ascending order
_LATTICES = ((1, 1), (1, 1), (2, 1), (4, 4), (16, 4), (10, 100), (30, 1), (1000, 1))  # (reach, grain)
_DEFAULTS: dict[Sort, object] = {
    ("real", "real"): lambda t: t,
    (VECTOR, "real"): lambda x: x[0],
    (VECTOR, VECTOR): lambda x: x,
    (VECTOR, "prop"): lambda _: TRUE,
}


@dataclass(frozen=True, eq=False)
class Case:
    """One thing that a statement asserts: for these variables, each with its shape, `given` implies `goal`."""

    variables: tuple[tuple[Term, tuple[Term, ...]], ...]
    given: tuple[Prop, ...]
    goal: Prop


@dataclass(frozen=True, eq=False)
class Instance:
    """A case at fixed sizes. Each variable's value is a term or nested list, in the scalar `unknowns`."""

    values: Mapping[Term, object]
    unknowns: tuple[Real, ...]

    def of(self, p: Prop) -> Prop:
        return unrolled(substitute(p, {v: value_of(value, v.sort) for v, value in self.values.items()}))

    def at(self, point: Mapping[Term, Real]) -> "Instance":
        def placed(value: object) -> object:
            if isinstance(value, list):
                return [placed(entry) for entry in value]
            return substitute(value, point) if isinstance(value, Term) else value

        return Instance({v: placed(value) for v, value in self.values.items()}, ())


def cases(statement: Prop) -> Iterator[Case]:
    def split(case: Case) -> Iterator[Case]:
        goal = case.goal
        if goal.op == "and":
            for part in sides(goal):
                yield from split(replace(case, goal=part))
        elif goal.op == "implies":
            yield from split(replace(case, given=(*case.given, *parts(sides(goal)[0])), goal=sides(goal)[1]))
        elif goal.op == "forall":
            name = goal.hint
            while any(name == v.name for v, _ in case.variables):
                name += "'"
            variable = make("var", (), (name, as_sort(goal.data)))
            body = expect(Prop, instance(goal, variable))
            yield from split(Case((*case.variables, (variable, goal.args[1:])), case.given, body))
        else:
            yield case

    return split(Case((), (), statement))


def parts(p: Prop) -> list[Prop]:
    return [part for side in sides(p) for part in parts(side)] if p.op == "and" else [p]


def is_pointwise(p: Term) -> bool:
    """Whether values for its real variables are all that evaluating it takes."""
    return all(is_first_order(t) and t.op not in ("app", *FOLDS) for t in subterms(p))


def instances(case: Case, values: Mapping[str, object], sizes: range, deadline: float) -> Iterator[Instance]:
    """The case at small sizes, smallest first, keeping the given values."""
    integers = [v for v, _ in case.variables if v.sort == "int" and v.name not in values]
    on_sizes = [p for p in case.given if is_pointwise(p) and all(sort == "int" for _, sort in p.free)]
    given = {v: value_of(values[v.name], v.sort) for v, _ in case.variables if v.name in values}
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
            length = int(unrolled(substitute(shape[0], known)).value)
            return [entries(f"{name}[{k}]", shape[1:]) for k in range(length)]

        chosen: dict[Term, object] = {}
        for v, shape in case.variables:
            if v.name in values and shape:
                chosen[v] = listed(values[v.name])
            elif v in known or v.sort in _DEFAULTS:
                chosen[v] = known[v] if v in known else value_of(_DEFAULTS[v.sort], v.sort)
            else:
                chosen[v] = entries(v.name, shape)
        yield Instance(chosen, tuple(unknowns))


def listed(value: object) -> object:
    return [listed(entry) for entry in value] if isinstance(value, Iterable) else value_of(value, "real")


def satisfy(
    case: Case, wanted: Sequence[Prop], values: Mapping[str, object], sizes: range, deadline: float
) -> tuple[Instance, list[Theorem]] | None:
    """Values at which all that is wanted is defined and true, with the theorems that it took to see that."""
    for sized in instances(case, values, sizes, deadline):
        conditions = [part for p in wanted for part in parts(sized.of(p))]
        pointwise = all_of(*filter(is_pointwise, conditions))
        others, attempts = [p for p in conditions if not is_pointwise(p)], 0
        for point in _proposals(pointwise, sized.unknowns, 400 // len(sizes), deadline):
            if time.monotonic() > deadline:
                return None
            if truth(pointwise, point, 256 if sized.unknowns else 1 << 16) is True:
                with suppress(Unproved):
                    return sized.at(point), [establish(substitute(p, point), deadline) for p in others]
                attempts += 1
                if attempts == 3:
                    break
    return None


def establish(p: Term, deadline: float) -> Theorem:
    """That a closed proposition is defined and true."""
    known = []
    for term in subterms(p):
        if term.op == "named" and term.name == "polynomial":
            known.append(law("exp not polynomial"))
        elif term.op == "named" and term.name == "compact" and term.args[0].op == "num":
            ends = [t.value for t in subterms(term.args[1]) if t.op == "num"][:6]
            general = law("box compact", expect(Real, term.args[0]))
            general = kernel.modus_ponens(general, kernel.decide(sides(general.conclusion)[0]))
            boxes = (at(general, *map(number, pair)) for pair in permutations(ends, 2))
            known += [box for box in boxes if box.conclusion is term]
    return Prover(tuple(known), deadline, may_induct=False).prove(defined(p) & expect(Prop, p))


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


def written(value: object) -> object:
    """A value for JSON: exact formulas, in nested lists where the variable is a vector or a matrix."""
    if isinstance(value, list):
        return [written(entry) for entry in value]
    if isinstance(value, Term) and value.op == "lam" and value.args[0].sort == "prop":
        return "{" + str(value).replace(" ↦ ", " : ", 1) + "}"
    return ratio(value.value) if isinstance(value, Term) and value.op == "num" else str(value)
