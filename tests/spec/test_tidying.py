"""Leaving out idle arithmetic changes neither a value nor where there is one."""

import random
from contextlib import suppress
from fractions import Fraction

import pytest
from support.reader import read
from support.statements import Statements, random_point, symbols

from attnproof.spec import Claim, Vec, arange, definition, dimension, implies, integer, number, real, vector, where
from attnproof.spec.syntax.printer import Printer
from attnproof.spec.syntax.tidying import SQUARES

x, j, k, n = real("x"), integer("j"), integer("k"), dimension("n")
v = vector("v", n)


def drawn(draw, depth):
    if not depth:
        return draw.choice([x, j, j, k, n, *map(number, (0, 0, 1, 1, -1, 2, Fraction(-1, 2)))])
    a, b = (drawn(draw, draw.randrange(depth)) for _ in "ab")
    branches = [where(a < b, b, a), where(a + 1 <= b + a, 1, b), where(a == b, k, k)]
    return draw.choice([a + b, a - b, a + b, a - b, a - (a - b), a * b, a * a, a / b, -a, a // n, *branches])


def exactly(printed, point):
    with suppress(ZeroDivisionError):
        return read(printed)(point)


def conclusion(p):
    return dict(Claim("c", [n, v, x, j, k], conclusion=p).lines())["then"]


@pytest.mark.parametrize("count", [100, pytest.param(1000, marks=pytest.mark.slow)])
def test_a_tidied_formula_has_the_same_value_or_none(count):
    draw, changed, undefined = random.Random(0), 0, 0
    for _ in range(count):
        p = drawn(draw, 4) <= drawn(draw, 2)
        side = p.args[0]
        for typed, tidied in [(p, conclusion(p)), (side, Printer(False, side, tidy=SQUARES).show(side))]:
            changed += tidied != str(typed)
            for _ in range(3):
                point = {name: Fraction(draw.randint(-2, 2)) for name in "xjk"} | {"n": Fraction(draw.randint(1, 2))}
                point["n"] -= typed is side  # only a claim says that it is a dimension
                assert exactly(tidied, point) == exactly(str(typed), point), typed
                undefined += exactly(tidied, point) is None
    assert changed > count / 2 and undefined > count / 10


@pytest.mark.parametrize("tex", [False, True])
@pytest.mark.parametrize("count", [60, pytest.param(1500, marks=pytest.mark.slow)])
def test_a_reader_finds_the_same_value_in_a_tidied_formula_of_arrays(tex, count):
    compared = 0
    for seed in range(count):
        node = Statements(rng := random.Random(seed), printable=True).number(3, [])
        with suppress(IndexError, ZeroDivisionError):  # refused, or a part that does not matter is undefined
            term = number(node.build(symbols()))
            meaning = read(Printer(tex, term, tidy=SQUARES).whole(term), tex)
            for point in (random_point(rng)[1] for _ in range(3)):
                if not isinstance(value := node.value(point), str | None):
                    assert meaning(point) == value, seed
                    compared += 1
    assert compared > count


@pytest.mark.parametrize(
    ("term", "printed"),
    [
        (v.append(x)[-1], "x"),
        (v[n + 1 - 1 - j], "v[n - j]"),
        (sum([v[0], 1 * x, -1 * x * x]), "v[0] + x - x*x"),
        (v[n - 1 - j] + (j - (k + 1)), "v[n - 1 - j] + j - (k + 1)"),
        ((j - 1 + 1) / n + number(0) / n, "j/n"),
        (number(0) / k + 0 * (1 / x) + x / x + 0 * v[j], "0/k + 0*(1/x) + x/x + 0*v[j]"),
        (where(1 / x < 1 / x, x, j), "(x if 1/x < 1/x else j)"),
        (v @ (Vec.repeat(n, n) - 1 - arange(n)), "v @ (n - 1 - arange(n))"),
        (v @ (Vec.repeat(n, x) * v), "v @ (x*v)"),
        (v @ (Vec.repeat(n, x) + arange(1)), "v @ (full(n, x) + arange(1))"),
        (v @ Vec.repeat(n, 0), "v @ zeros(n)"),
    ],
)
def test_what_a_statement_leaves_out_and_what_it_keeps(term, printed):
    assert conclusion(term < k) == f"{printed} < k"


@pytest.mark.parametrize(
    "p",
    [n + 1 - 1 == n, abs(x + 0) <= abs(1 * x), number(2) + 2 == 5, n - n < 1, implies(x + 0 > 1, x > 1), 0 - -x != x],
)
def test_a_relation_that_tidying_would_empty_is_printed_as_typed(p):
    assert conclusion(p) == str(p)


def test_a_branch_stays_where_it_is_all_that_is_said():
    assert conclusion(v.append(x)[-1] == x) == "(v[n] if n < n else x) == x"


def test_a_definition_is_tidied_and_a_name_stays_whole():
    f = definition("f")(lambda t, m: 0 + -1 * (t * t) + (m - 1 + 1) / x + 0 / t + (m + 1 - 1) % 2)
    lines = Claim("c", [x, j], conclusion=f(x, j + 1 - 1) > 0, notation={"s": j + 1}).lines()
    assert lines[1:3] == [("then", "0 < f(x, s - 1)"), ("where", "s = j + 1")]
    assert lines[3][1].startswith("f(t, i) = -t^2 + i/x + 0/t + mod(i, 2)")
