"""What the automatic prover proves of random statements is true wherever it is evaluated."""

import random
from fractions import Fraction

import pytest

from attnproof.spec import (
    Claim,
    dimension,
    every,
    exp,
    greatest,
    implies,
    maximum,
    product,
    real,
    some,
    total,
    vector,
    where,
)
from attnproof.verify import Unproved, holds
from attnproof.verify.prover.driver import Effort
from attnproof.verify.tactics.auto import automatic

n, x = dimension("n"), real("x")
v = vector("v", n)


def term(rng, depth, leaves):
    if depth == 0:
        return rng.choice(leaves)
    s, t = (term(rng, rng.randrange(depth), leaves) for _ in range(2))
    fold = rng.choice([total, product, greatest])
    seed = rng.random()
    options = [
        *(lambda: s + t, lambda: s - t, lambda: s * t, lambda: abs(s), lambda: exp(s), lambda: maximum(s, t)),
        lambda: where(s < t, s, 1),
        *[lambda: fold(v.map(lambda entry: term(random.Random(seed), depth - 1, [entry, entry, *leaves])))] * 5,
    ]
    return rng.choice(options)()


def statement(rng):
    leaves, bound = [x, n, v[0], 0 * x], rng.choice([0, 1, x])
    premise = rng.choice([every, some])(n, lambda i: rng.choice([v[i] >= bound, v[i] <= bound]))
    return implies(premise, term(rng, rng.randint(0, 1), leaves) <= term(rng, rng.randint(1, 2), leaves))


@pytest.mark.slow
def test_proved_statements_hold(count=60):
    rng, proved = random.Random(1), 0
    for _ in range(count):
        claim = Claim("random", [n, v, x], conclusion=statement(rng))
        try:
            automatic(effort=Effort.SOME).prove(claim.statement)
        except Unproved:
            continue
        proved += 1
        for _ in range(40):
            size = rng.randint(1, 4)
            first, *rest = (Fraction(rng.randint(-4, 4), 2) for _ in range(size + 1))
            assert holds(claim, {"n": size, "x": first, "v": rest}) is not False, (claim, first, rest)
    assert count / 10 < proved < count


def test_what_was_proved_under_a_hypothesis_is_not_known_without_it():
    t, prover = real("t"), automatic(effort=Effort.QUICK)
    shown = prover.supposing(t > 2).prove(t > 1)
    assert prover.supposing(t > 2, t < 5).prove(t > 1) is shown
    assert prover.supposing(t > 0).attempt(t > 1) is None
    assert prover.supposing(t > 3).prove(t > 1).hypotheses == {t > 3}
