"""A core must be unsatisfiable, and a solver that is used again must answer as a new one would."""

import math
import random
import re
from fractions import Fraction

import pytest
import z3

from attnproof.spec import cbrt, floor, integer, reals, sqrt
from attnproof.verify.kernel import encoding, smt
from attnproof.verify.kernel.encoding import Encoding

x, y, w = reals("x y w")
k = integer("k")


def problems():
    draw = random.Random(0)

    def side():
        return draw.randint(-2, 2) * draw.choice([x, y, w, k]) + draw.choice([x, y, w, k]) + draw.randint(-3, 3)

    return [[side() < side() for _ in range(8)] for _ in range(40)]


def cores(listed):
    smt._ANSWERS.clear()
    return [set(smt.solve(*problem, core=True).core) for problem in listed]


def by_a_new_solver(propositions):
    solver = z3.Solver()
    solver.from_string(Encoding(*propositions).script())
    return solver.check()


def test_a_core_does_not_depend_on_what_was_asked_before():
    listed = problems()
    assert cores(listed) == cores(listed[::-1])[::-1]


def test_a_core_is_unsatisfiable_and_minimal():
    listed = problems()
    found = cores(listed)
    assert any(found)
    assert not all(found)
    for problem, core in zip(listed, found, strict=True):
        assert by_a_new_solver(problem) == (z3.unsat if core else z3.sat)
        assert not core or by_a_new_solver(problem[j] for j in core) == z3.unsat
        assert all(smt.solve(*(problem[j] for j in core - {dropped})).status == "sat" for dropped in core)


def test_a_core_that_keeps_the_last_is_unsatisfiable_and_else_minimal():
    found = [(problem, set(smt.solve(*problem, core=True, keeps_last=True).core)) for problem in problems()]
    assert any(core for _, core in found)
    for problem, core in ((problem, core) for problem, core in found if core):
        last = len(problem) - 1
        assert last in core
        assert by_a_new_solver(problem[j] for j in core) == z3.unsat
        assert all(smt.solve(*(problem[j] for j in core - {dropped})).status == "sat" for dropped in core - {last})


def test_an_interrupted_step_leaves_no_assertion_behind(monkeypatch):
    def interrupt(context, commands, answer=z3.Z3_eval_smtlib2_string):
        if "check-sat" in commands:
            raise KeyboardInterrupt
        return answer(context, commands)

    smt._ANSWERS.clear()
    with monkeypatch.context() as patch:
        patch.setattr(z3, "Z3_eval_smtlib2_string", interrupt)
        with pytest.raises(KeyboardInterrupt):
            smt.solve(x < x, core=True)
    assert smt.solve(x < x + 1, core=True).status == "sat"


def around_a_point(draw):
    """Polynomial comparisons in reals and integers, each with whether it holds at one point."""
    atoms = [(v, Fraction(draw.randint(-6, 6), 2)) for v in (x, y)]
    atoms += [(v, draw.randint(-3, 3)) for v in (k, integer("m"))]
    atoms.append((floor(x * k), math.floor(atoms[0][1] * atoms[2][1])))
    for _ in range(7):
        (a, p), (b, q), (c, r) = draw.choices(atoms, k=3)
        factor, off = draw.randint(-2, 2), draw.choice([0, 0, 0, 0, 1, -1, Fraction(1, 2)])
        term, value = a * b + factor * c, p * q + factor * r + off
        yield draw.choice([(term == value, off == 0), (term <= value, off >= 0), (term > value - 1, off < 1)])


@pytest.mark.slow
def test_a_nonlinear_core_holds_something_false():
    draw, unsatisfiable = random.Random(0), 0
    for _ in range(100):
        problem, truths = zip(*around_a_point(draw), strict=True)
        answer = smt.solve(*problem, budgets=smt.BUDGETS[:1], core=True)
        if answer.status == "unsat":
            unsatisfiable += 1
            assert not all(truths[j] for j in answer.core)
    assert unsatisfiable >= 10


def test_the_trivial_case_is_linear_and_a_case():
    draw, found = random.Random(1), set()
    others = [x / y == 2, sqrt(w) > y, cbrt(x) <= w, x**3 > y, y**-2 == 1, w ** Fraction(-1, 2) >= 1, x * y * w == 6]
    for _ in range(40):
        problem = [*draw.sample(others, 2), *draw.sample([p for p, _ in around_a_point(draw)], 2)]
        script, solver = Encoding(*problem).trivial_case(), z3.Solver()
        assert not re.search(r"\(\* (1 1 )?([tv]\d+ [tv(]|\(ite|\(\*)", script), script
        solver.from_string(script)
        found.add(str(solver.check()))
        assert solver.check() != z3.sat or smt.solve(*problem, budgets=smt.BUDGETS[:1]).status != "unsat"
    assert found == {"sat", "unsat"}


def test_a_large_power_is_a_square_only_at_a_whole_exponent(monkeypatch):
    monkeypatch.setattr(encoding, "_has_many_monomials", lambda _: True)
    assert smt.solve(x**2 < 0).status == "unsat"
    assert smt.solve(x**k < 0).status == smt.solve(x**401 < 0).status == "sat"


@pytest.mark.parametrize("a", [-2, 0, 3])
@pytest.mark.parametrize("b", [-1, 0, 2])
def test_the_signs_of_products_are_known_and_no_false_one(a, b):
    values = [(x * y, a * b), (x**2, a**2), (x**3, a**3), (y**4 * x, b**4 * a)]
    values += [(x / y, Fraction(a, b)), (y**-3, Fraction(b) ** -3)] if b else []
    for term, value in values:
        true = term > 0 if value > 0 else term < 0 if value < 0 else term == 0
        for p, status in ((true, "sat"), (term == value, "sat"), (~true, "unsat")):
            assert smt._linear(Encoding(x == a, y == b, p).by_signs(), 3).status == status, p
