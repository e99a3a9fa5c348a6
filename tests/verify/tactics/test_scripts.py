"""The steps of a script, and what a stuck one says."""

from pathlib import Path

import pytest

import attnproof as ap
from attnproof.spec import Claim, Vec, dimension, exp, iterate, log, norm2, reals, sqrt, total, vector
from attnproof.verify import proves, upto

n = dimension("n")
x, y = reals("x y")
u, v = vector("u", n), vector("v", n)
squares = total(Vec(n, lambda i: 1 / (i + 1) ** 2))


def decided(variables, conclusion, script, hypotheses=()):
    return ap.verify_claims(proves(Claim("c", variables, hypotheses=hypotheses, conclusion=conclusion))(script))[0]


@pytest.mark.slow
def test_a_chain_returns_the_relation_of_its_ends():
    def script(p):
        assert p.chain(x, "<", x + 1, "==", 1 + x, "<=", exp(x)).conclusion is (x < exp(x))

    assert decided([x], x < exp(x), script).verdict == "proved"
    assert "link 2 of the chain" in decided([x], x <= x, lambda p: p.chain(x, "<", x + 1, "<=", 2 * x)).reason
    with pytest.raises(ap.InputError, match="one way"):
        decided([x], x <= x, lambda p: p.chain(x, "<", x + 1, ">", x))


@pytest.mark.slow
def test_each_case_has_its_condition():
    def script(p):
        return p.cases(x >= 0, lambda q: q.show(abs(x) == x), lambda q: q.show(abs(x) == -x))

    assert decided([x], abs(x) >= x, script).verdict == "proved"
    assert (
        "given not (0 <= x)"
        in decided([x], abs(x) >= x, lambda p: p.cases(x >= 0, None, lambda q: q.show(x > 0))).reason
    )


def test_what_may_be_supposed_needs_the_goal_in_the_other_case():
    def script(p):
        p.may_suppose(x >= 0)
        return p.show(abs(x) == x)

    assert decided([x], abs(x) >= x, script).verdict == "proved"
    assert decided([x], abs(x) == x, script).verdict == "refuted"


@pytest.mark.parametrize(
    ("term", "goal"),
    [
        (norm2(v), norm2(v) == sqrt(v @ v)),
        (total(v), total(v) == upto(total(v), n - 1) + v[n - 1]),
        (
            iterate(lambda _, t: 2 * t, x, n),
            iterate(lambda _, t: 2 * t, x, n) == 2 * iterate(lambda _, t: 2 * t, x, n - 1),
        ),
    ],
)
def test_unfolding(term, goal):
    assert decided([n, v, x], goal, lambda p: p.algebra(goal, p.unfold(term), p.show(n >= 1))).verdict == "proved"


def test_a_step_without_why_is_told_in_symbols():
    def positive(p):
        p.show(x > 0)

    def script(p):
        p.show(x * x >= 0)
        p.show(y * y >= 0, why="So is the other square")
        p.cases(x > 1, positive, why="Either way")

    def absurd(p):
        p.contradict()

    told = [step.established for step in decided([x, y], x * x + y * y >= 0, script, [y > 2]).steps]
    assert told[:4] == [str(x * x >= 0), "So is the other square", "0 < x, given 1 < x", "Either way"]
    assert decided([x], x * x >= 0, absurd).steps[0].established.startswith("Suppose, for a contradiction, that ")


def test_a_false_step_is_told_apart_from_a_false_claim():
    reason = decided([x], x * x >= 0, lambda p: p.show(x > 0)).reason
    assert "The step is false at" in reason and "No counterexample" not in reason
    assert reason.endswith("The claim itself may still hold.")


@pytest.mark.slow
def test_a_stuck_induction_says_which_part_and_gives_values():
    step = decided([n], squares < 2, lambda p: p.induct(n, lambda k: upto(squares, k) <= 1.2)).reason
    assert "test_scripts.py" in step
    assert "in the step from k to k + 1" in step
    assert "The step is false at" in step
    assert (
        "in the base case, at 0"
        in decided([n], squares < 2, lambda p: p.induct(n, lambda k: upto(squares, k) > 0)).reason
    )


def test_what_a_script_shows_serves_definedness():
    def script(p):
        p.induct(n, lambda k: upto(squares, k) <= 2 - 1 / k, start=1)

    assert decided([n], log(2 - squares) == log(2 - squares), script).verdict == "proved"


def test_an_equation_matches_either_way_round():
    def script(p):
        return p.lemma("sum of equal entries", n, u, v)

    for hypothesis in (ap.spec.equal(u, v), ap.spec.equal(v, u)):
        assert decided([n, u, v], total(v) == total(u), script, [hypothesis]).verdict == "proved"


@pytest.mark.parametrize(("build", "advice"), [(lambda: u == v, r"\.all\(\)"), (lambda: (x > 0) == (y > 0), "iff")])
def test_equality_of_vectors_or_propositions_says_what_to_write(build, advice):
    with pytest.raises(ap.InputError, match=advice):
        Claim("c", [n, u, v, x, y], conclusion=build())
    with pytest.raises(TypeError, match=advice):
        ap.spec.implies(build(), x > 0)


def test_a_script_for_the_first_release_still_works():
    script = Path(__file__).parents[2] / "compatibility" / "released_script.py"
    assert [finding.verdict for finding in ap.verify_claims(script)] == ["proved", "refuted"]
