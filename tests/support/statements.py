"""Random statements with two meanings: as a user would build them, and as plain Python computes them in fractions.

A node is a pair of functions of an environment. `build` uses attnproof.spec, and `value` shares no code with it. There
a vector is a list, and None stands for an undefined number, entry or proposition.
"""

import math
import operator
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from attnproof import spec

RAW = [0, 1, 2, -1, 3, 0.1, 0.2, 0.3, -0.7, 1e-3, Fraction(1, 3), Fraction(-5, 7), Decimal("0.6")]
RAW += [np.int64(2**40), np.int8(100), np.uint8(3), np.float64(0.1)]
UNCLEAR = "unclear"  # a range that holds both a deciding and an undefined instance


class Node(NamedTuple):
    build: Callable
    value: Callable


def exact(raw):
    return Fraction(str(raw))


def total(entries):
    return sum(entries, Fraction(0))


def strict(function):
    def applied(*args):
        flat = [t for arg in args for t in (arg if isinstance(arg, list) else [arg])]
        if any(t is None for t in flat):
            return None
        try:
            return function(*args)
        except (ZeroDivisionError, ValueError):
            return None

    return applied


def lifted(build, value, *parts):
    return Node(lambda e: build(*(p.build(e) for p in parts)), lambda e: value(*(p.value(e) for p in parts)))


def named(name):
    return Node(lambda e: e[name], lambda e: e[name])


def constant(raw):
    return Node(lambda _: raw, lambda _: exact(raw))


def guarded(operation):
    """Python's own arithmetic on two plain numbers is the user's affair, so one of them is made a term."""
    return lambda s, t: operation(spec.number(s) if any(s is raw for raw in RAW) else s, t)


def entry(entries, i):
    return entries[int(i)] if i is not None and 0 <= i < len(entries) else None


def both(p, q):
    return False if p is False or q is False else UNCLEAR if UNCLEAR in (p, q) else None if None in (p, q) else True


def negated(p):
    return not p if isinstance(p, bool) else p


@spec.definition("spread")
def spread(v, c):
    return spec.greatest(v) - c * spec.least(v)


FUNCTIONS = {"f": lambda t: t * t - 1, "g": lambda v: 2 * v[0] - 1}
ARITHMETIC = [operator.add, operator.sub, operator.sub, operator.mul, operator.truediv]
RELATIONS = [operator.lt, operator.le, operator.ge, operator.eq, operator.ne]


class Statements:
    """Over a dimension n, an integer k, reals a and b, vectors x and y of length n, z of length 2, and f and g."""

    def __init__(self, rng, printable=False):
        self.rng, self.printable = rng, printable  # if so, with no function, definition or recursion

    def index(self, bound):
        rng = self.rng
        start = rng.choice([constant(0), constant(1), named("k"), *[named(name) for name in bound] * 4])
        other = lifted(lambda n, i: n - 1 - i, lambda n, i: n - 1 - i, named("n"), start)
        return rng.choice([start, start, start, other])

    def length(self):
        more = lifted(lambda n: n + 1, lambda n: n + 1, named("n"))
        return self.rng.choice([constant(2), constant(3), named("n"), named("n"), more])

    def bound_over(self, length, body, name):
        """The function of an index, and its values on the range."""
        return Node(
            lambda e: (length.build(e), lambda i: body.build({**e, name: i})),
            lambda e: [body.value({**e, name: Fraction(i)}) for i in range(int(length.value(e)))],
        )

    def vector(self, depth, bound):
        rng = self.rng
        if depth <= 0:
            listed = [constant(rng.choice(RAW)) for _ in range(rng.randint(1, 3))]
            return rng.choice([*map(named, "xyz"), lifted(lambda *t: spec.Vec.of(t), lambda *t: list(t), *listed)])
        v, s, name = self.vector(depth - 1, bound), self.number(depth - 1, bound), f"i{len(bound)}"
        op, cut = rng.choice(ARITHMETIC), rng.choice([slice(1, None), slice(None, -1), slice(None, None, -1)])
        kinds = [
            lambda: lifted(lambda v, s: v.append(s), lambda v, s: [*v, s], v, s),
            lambda: lifted(lambda v, s: v.prepend(s), lambda v, s: [s, *v], v, s),
            lambda: lifted(lambda v, w: v.concat(w), operator.add, v, self.vector(depth - 1, bound)),
            lambda: lifted(lambda v, s: v.append(s)[cut], lambda v, s: [*v, s][cut], v, s),
            lambda: lifted(spec.Vec.repeat, lambda n, s: [s] * int(n), self.length(), s),
            lambda: lifted(lambda v, s: v.map(lambda t: op(t, s)), lambda v, s: [strict(op)(t, s) for t in v], v, s),
            lambda: lifted(
                lambda v, s: v * s - v[::-1],
                lambda v, s: [strict(lambda t, u, s: t * s - u)(t, u, s) for t, u in zip(v, v[::-1], strict=True)],
                v,
                s,
            ),
            lambda: lifted(
                lambda pair: spec.Vec(*pair),
                list,
                self.bound_over(self.length(), self.number(depth - 1, [*bound, name]), name),
            ),
        ]
        return rng.choice(kinds)()

    def number(self, depth, bound):
        rng = self.rng
        if depth <= 0:
            return rng.choice(
                [constant(rng.choice(RAW)), constant(rng.choice(RAW)), *map(named, [*"abnk", *bound * 3])]
            )

        def s():
            return self.number(rng.randrange(depth), bound)

        def v():
            return self.vector(rng.randrange(depth), bound)

        op = rng.choice(ARITHMETIC)
        kinds = [
            *[lambda: lifted(guarded(op), strict(op), s(), s())] * 4,
            lambda: lifted(guarded(operator.mod), strict(operator.mod), s(), constant(rng.choice([2, 0.3]))),
            lambda: lifted(lambda t: -spec.number(t), strict(operator.neg), s()),
            lambda: lifted(lambda t: spec.number(t) ** 2, strict(lambda t: t * t), s()),
            lambda: lifted(spec.floor, strict(lambda t: Fraction(math.floor(t))), s()),
            lambda: lifted(spec.maximum, strict(max), s(), s()),
            lambda: lifted(
                spec.where,
                lambda p, t, u: t if p is True else u if p is False else None,
                self.comparison(depth - 1, bound),
                s(),
                s(),
            ),
            *[lambda: lifted(lambda v, i: v[spec.number(i)], entry, v(), self.index(bound))] * 2,
            *[lambda: lifted(spec.total, strict(total), v())] * 2,
            lambda: lifted(spec.greatest, strict(max), v()),
            lambda: lifted(spec.product, strict(math.prod), v()),
            lambda: lifted(lambda v: v @ v, strict(lambda v: total(t * t for t in v)), v()),
            lambda: lifted(
                lambda v: spec.distance(v, v[::-1]),
                strict(lambda v: max(abs(t - u) for t, u in zip(v, v[::-1], strict=True))),
                v(),
            ),
        ]
        beyond = [
            lambda: lifted(spec.norm1, strict(lambda v: total(map(abs, v))), v()),
            lambda: lifted(spread, strict(lambda v, c: max(v) - c * min(v)), v(), s()),
            lambda: lifted(lambda f, t: f(t), lambda f, t: strict(f)(t), named("f"), s()),
            lambda: lifted(
                lambda g, x, t: g(x * t), strict(lambda g, x, t: g([u * t for u in x])), named("g"), named("x"), s()
            ),
            lambda: lifted(
                lambda t, times: spec.iterate(lambda j, u: u / 10 + j, t, times),
                strict(lambda t, m: t / 10**m + total(Fraction(j, 10 ** int(m - 1 - j)) for j in range(int(m)))),
                s(),
                self.length(),
            ),
        ]
        return rng.choice(kinds if self.printable else kinds + beyond)()

    def comparison(self, depth, bound):
        relation = self.rng.choice(RELATIONS)
        sides = self.number(depth, bound), self.number(self.rng.randint(0, depth), bound)
        return lifted(lambda s, t: spec.all_of(guarded(relation)(s, t)), strict(relation), *sides)

    def proposition(self, depth, bound=()):
        rng, name = self.rng, f"i{len(bound)}"
        if depth <= 0:
            return self.comparison(rng.randint(1, 2), list(bound))

        def p():
            return self.proposition(rng.randrange(depth), bound)

        def quantified(word, deciding):
            def value(answers):
                if any(not isinstance(answer, bool) for answer in answers):
                    return UNCLEAR if deciding in answers or UNCLEAR in answers else None
                return deciding if deciding in answers else not deciding

            body = self.proposition(depth - 1, [*bound, name])
            return lifted(lambda pair: word(*pair), value, self.bound_over(self.length(), body, name))

        def agree(p, q):
            return UNCLEAR if UNCLEAR in (p, q) else None if None in (p, q) else p == q

        kinds = [
            lambda: lifted(operator.and_, both, p(), p()),
            lambda: lifted(operator.or_, lambda p, q: negated(both(negated(p), negated(q))), p(), p()),
            lambda: lifted(operator.invert, negated, p()),
            lambda: lifted(spec.implies, lambda p, q: q if p is True else True if p is False else UNCLEAR, p(), p()),
            lambda: lifted(spec.iff, agree, p(), p()),
            lambda: quantified(spec.every, False),
            lambda: quantified(spec.some, True),
        ]
        return rng.choice(kinds)()


def symbols(names=None):
    """The variables, each called by its role unless `names` says otherwise."""
    name = {role: role for role in "nkabxyzfg"} | (names or {})
    n = spec.dimension(name["n"])
    lengths = {"x": n, "y": n, "z": 2}
    return {
        "n": n,
        "k": spec.integer(name["k"]),
        "a": spec.real(name["a"]),
        "b": spec.real(name["b"]),
        **{role: spec.vector(name[role], length) for role, length in lengths.items()},
        "f": spec.function(name["f"]),
        "g": spec.scalar_field(name["g"], n),
    }


def random_point(rng):
    """Raw values for the variables, and the same in fractions."""
    n = rng.randint(1, 3)
    raw = {"n": n, "k": rng.randint(-1, 2), "a": rng.choice(RAW), "b": rng.choice(RAW)}
    raw |= {name: rng.choices(RAW, k=length) for name, length in (("x", n), ("y", n), ("z", 2))}
    fractions = {name: list(map(exact, t)) if isinstance(t, list) else exact(t) for name, t in raw.items()}
    return raw | FUNCTIONS, fractions | FUNCTIONS
