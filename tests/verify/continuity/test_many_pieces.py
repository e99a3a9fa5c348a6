"""Formulas that are cut into cells keep their meaning, and their verdict."""

import random
from fractions import Fraction

import numpy as np
import pytest
from support.analysing import analyse, at

from attnproof.formulas import read_formula
from attnproof.spec.language.terms import TRUE, number, real, subterms
from attnproof.verify.continuity.localisation import cells
from attnproof.verify.enclosure.points import truth

X, Y = real("x"), real("y")
BELOW = ["x < {k}", "x <= {k}", "{k} > x", "2*x - 1 < 2*{k} - 1", "-x >= -{k}", "not x > {k}", "sign({k} - x) > 0"]


def trivial(fact):
    return fact is TRUE


def chord(k):
    return f"{2 * k + 1}*x - {k * (k + 1)}"


def chain(n, chance, changed=None):
    values = [changed[1] if changed and changed[0] == k else chord(k) for k in range(n + 1)]
    return "".join(f"{values[k]} if {chance.choice(BELOW).format(k=k + 1)} else " for k in range(n)) + values[n]


@pytest.mark.parametrize("seed", range(8))
def test_cells_cover_the_plane_and_keep_the_value(seed):
    chance = random.Random(seed)

    def test():
        subject = chance.choice(["x", "x", "-3*x", "x - y", "abs(x)", "1/x"])
        return f"{subject} {chance.choice(['<', '<=', '==', '!=', '>'])} {chance.choice(['', 'pi/3*'])}{k()}"

    def k():
        return chance.randint(-4, 4)

    def summand():
        guard = chance.choice([test(), f"{test()} and {test()}", f"{test()} or {test()}"])
        return chance.choice([f"y*({k()} if {guard} else 0)", f"x*sign({k()} - x)", f"({k()} if {guard} else x)"])

    f = read_formula(" + ".join(summand() for _ in range(25)))
    found = list(cells(f, (), trivial))
    assert len(found) > 3
    for x in (Fraction(n, 2) for n in range(-9, 10) if n):
        point = {X: x, Y: Fraction(k())}
        exact = {name: number(q) for name, q in point.items()}
        inside = [local for local, facts in found if all(truth(fact, exact) for fact in facts)]
        assert inside and all(at(local, point) == at(f, point) for local in inside)


def test_the_cells_of_a_chain_are_small():
    sizes = [len(list(subterms(local))) for local, _ in cells(read_formula(chain(400, random.Random(0))), (), trivial)]
    assert len(sizes) <= 400 and max(sizes) < 60


def test_a_chain_is_continuous():
    found, boundaries = analyse(chain(40, random.Random(0)))
    assert (found.verdict, len(boundaries) >= 40) == ("proved", True)


@pytest.mark.parametrize("k", range(1, 12))
def test_a_fault_is_found_in_any_piece(k):
    found, _ = analyse(chain(11, random.Random(k), (k, f"{chord(k)} + 1e-20")))
    assert (found.verdict, found.jump) == ("refuted", (Fraction(1, 10**20),) * 2)
    assert found.point[X].value in (k, k + 1)
    middle = k + Fraction(1, 2)  # where a cut falls
    found, _ = analyse(chain(11, random.Random(k), (k, f"{chord(k)} + 0/(x - {middle})")))
    assert (found.verdict, found.point[X].value, found.jump) == ("refuted", middle, None)


def test_a_jump_at_a_cut_is_measured_from_both_sides():
    found, _ = analyse(f"({chain(11, random.Random(0))})*(2*floor(x/11 + 0.5) - 1)", "x=0:15")
    assert (found.point[X].value, found.jump) == (Fraction(11, 2), (61, 61))


def staircase(x):
    y = 0
    for k in range(1000):
        y = np.where(x >= k, k, y)
    return y


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("".join(f"where(x < {k}, {k}, " for k in range(1000)) + "0" + ")" * 1000, 78),
        ("".join(f"({k} if x < {k} else " for k in range(1000)) + "0" + ")" * 1000, 78),
        ("".join(f"Piecewise(({k}, x < {k}), (" for k in range(300)) + "0" + ", True))" * 300, 78),
        ("(" * 1000 + "x" + " - 1)" * 1000, -922.5),
        ("x - (" * 1001 + "1" + ")" * 1001, 76.5),
        ("max(x, " * 1000 + "0" + ")" * 1000, 77.5),
        ("(" * 1000 + "1" + "*x)/x" * 1000, 1),
        (lambda x: sum(np.maximum(x - k, 0) for k in range(1000)), 3042),
        (staircase, 77),
    ],
    ids=range(9),
)
def test_long_chains_are_read_however_they_are_bracketed(given, expected):
    assert at(read_formula(given), {X: Fraction(155, 2)}) == pytest.approx(expected)


@pytest.mark.parametrize("relations", [("<", "<="), (">", ">="), ("<", ">=", "==")])
def test_the_first_true_condition_wins_in_a_long_table(relations):
    chance = random.Random(0)
    tests = [f"x {chance.choice(relations)} {chance.choice([1, -1]) * (k // 8)}" for k in range(130)]
    f = read_formula("".join(f"{k} if {test} else " for k, test in enumerate(tests)) + "-1")
    for x in (Fraction(n, 2) for n in range(-35, 36)):
        assert at(f, {X: x}) == next((k for k, test in enumerate(tests) if eval(test, {"x": x})), -1)


def test_balancing_keeps_every_divisor():
    assert np.isnan(at(read_formula("(" * 300 + "1/(1/x)" + "*2)" * 300), {X: Fraction(0)}))
