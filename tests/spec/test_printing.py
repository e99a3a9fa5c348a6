"""What is printed, in text and in LaTeX, is what is meant."""

import random
from contextlib import suppress
from itertools import combinations, product

import pytest
from support.reader import read
from support.statements import Statements, random_point, symbols

import attnproof as ap
from attnproof.spec import (
    Claim,
    definition,
    dimension,
    every,
    exists,
    exp,
    forall,
    function,
    greatest,
    iff,
    implies,
    integer,
    integer_vector,
    matrix,
    norm2,
    number,
    permutation,
    pi,
    real,
    scalar_field,
    total,
    vector,
)
from attnproof.spec.syntax.printer import latex, text

n, k, a = dimension("n"), integer("k"), real("a")
x, X = vector("x", n), matrix("X", n, n)
BOTH = pytest.mark.parametrize("show", [text, latex])


@BOTH
@pytest.mark.parametrize("names", [{}, {"a": "i", "k": "j", "x": "l", "n": "k"}], ids=["plain", "named like indices"])
def test_a_reader_finds_the_same_value(show, names, seeds=range(250)):
    compared = 0
    for seed in seeds:
        rng = random.Random(seed)
        statements = Statements(rng, printable=True)
        node = statements.number(3, []) if seed % 2 else statements.proposition(3)
        with suppress(IndexError, ZeroDivisionError):  # refused, or a part that does not matter is undefined
            term = node.build(symbols(names))
            printed = show(number(term) if seed % 2 else term)
            meaning = read(printed, show is latex)
            for point in (random_point(rng)[1] for _ in range(3)):
                if not isinstance(value := node.value(point), str | None):
                    assert meaning({names.get(role, role): t for role, t in point.items()}) == value, (seed, printed)
                    compared += 1
    assert compared > len(seeds)


@BOTH
def test_connectives_keep_their_grouping(show):
    p, q, r = (real(name) > 0 for name in "pqr")
    meanings = {
        implies: lambda s, t: not s or t,
        iff: lambda s, t: s == t,
        type(p).__and__: lambda s, t: s and t,
        type(p).__or__: lambda s, t: s or t,
    }
    for (outer, f), (inner, g) in product(meanings.items(), repeat=2):
        left, right = (read(show(t), show is latex) for t in (outer(inner(p, q), r), outer(p, inner(q, r))))
        for s, t, u in product([False, True], repeat=3):
            point = {"p": s, "q": t, "r": u}
            assert (left(point), right(point)) == (f(g(s, t), u), f(s, g(t, u)))


NAMES = [
    "alpha",
    "α",
    "x0",
    "x_0",
    "x₀",
    "x[0]",
    "pi",
    "π",
    "a b",
    "ab",
    "a*b",
    "2",
    "exp",
    "a_b",
    "ε",
    "varepsilon",
    "x'",
]


@BOTH
def test_no_two_things_look_alike(show):
    things = [*map(real, NAMES), x[0], pi, number(2), a * real("b")]
    for s, t in combinations(things, 2):
        left, _, right = show(s < t).partition(" < ")
        assert left.replace("{", "").replace("}", "").strip() != right.replace("{", "").replace("}", "").strip()


@BOTH
def test_statements_that_differ_print_differently(show):
    g, f, m = scalar_field("g"), function("f"), dimension("m")
    doubled, tripled = (definition("scaled")(lambda t, c=c: c * t) for c in (2, 3))
    kinds = [real("v"), integer("v"), dimension("v")]
    arrays = [vector("v", n), integer_vector("v", n), permutation("v", n), vector("v", n + 1)]
    statements = [
        *(word([v], v * v >= v) for v in kinds for word in (forall, exists)),
        *(forall([v], v[0] >= 0) for v in arrays),
        every(n, lambda i: i * i >= i),
        forall([k], implies(k < n, k * k >= k)),
        *(norm2(v) > 0 for v in (x, x[:m], x[1:], x[::-1], x[:-1], X[0], X.T[0], X[0][:m], X[0][:-1], x.append(0))),
        *(g(v) > 0 for v in (x, x[:m], X[0], X[0][:m], (X @ x)[:m], X @ x)),
        *(total(v) > 0 for v in (x, x[:m])),
        *(scale(a) < other(a) for scale, other in ((doubled, tripled), (doubled, doubled))),
        greatest(x) - x[0] > 0,
        greatest(x.map(lambda t: t - x[0])) > 0,
        f(a) ** 2 > 0,
        f(a**2) > 0,
    ]
    printed = [show(statement) for statement in statements]
    assert [line for line in printed if printed.count(line) > 1] == []


@pytest.mark.parametrize("gap", [12, 40, 300])
def test_digits_are_shown_until_the_sides_differ(gap):
    (finding,) = ap.verify_claims(Claim("c", [], conclusion=exp(1) + number(10) ** -gap <= exp(1)))
    left, right = finding.reason.removeprefix("there the conclusion reads ").split(" ≤ ")
    assert read(left.lstrip("≈"))({}) > read(right.lstrip("≈"))({})
