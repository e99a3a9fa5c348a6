"""A transformer with one wrong weight is false at a small input, and its proof no longer goes through."""

import inspect
from dataclasses import replace
from fractions import Fraction

import pytest

from attnproof.impl.constructions import languages, pairs, retrieval
from attnproof.spec import (
    Claim,
    Layer,
    Stream,
    Transformer,
    Vec,
    dimension,
    exp,
    integer,
    number,
    real,
    total,
    vector,
    where,
)
from attnproof.spec.lemmas import pairs as stated
from attnproof.verify import Unproved, catalogue, holds, proves
from attnproof.verify.deciding import Run
from attnproof.verify.tactics.auto import automatic
from attnproof.verify.tactics.domains import by_form
from attnproof.verify.tactics.prover import Effort
from attnproof.verify.tactics.residual_stream import Reading, heads

GENEROUS = 300
ORTHOGONAL = {"n": 2, "ℓ": 2, "σ": 1, "V": [[1, 0], [0, 1]]}
MUTANTS = {
    "pairs": (pairs._search, 'mask="others"', "mask=None", {**ORTHOGONAL, "t": 1}),
    "cosine": (
        pairs.cosine_transformer,
        'xp.apply("sqrt", xp.dot(x, x))',
        "xp.sum(x)",
        {"n": 2, "ℓ": 2, "σ": 1, "a": 3, "b": 4, "V": [[1, 1], [1, 1]]},
    ),
    "first": (languages.first_transformer, "i == 1", "i == 2", {"n": 2, "c": 1, "w": [1, 0]}),
    "parity": (languages.parity_transformer, "- 2 * z.relu()", "- z.relu()", {"n": 2, "c": 1, "w": [1, 0]}),
    "dyck": (languages.dyck_transformer, 's.step}, mask="causal"', "s.step}", {"n": 2, "w": [1, 0]}),
    "match2": (retrieval.match2_transformer, "-s.sin", "s.sin", {"n": 1, "M": 3, "x": [1]}),
    "induction": (
        retrieval.induction_transformer,
        "s.position - 1 + s.first",
        "s.position",
        {"n": 2, "V": 2, "w": [0, 1], "i": 1, "j": 1, "k": 0},
    ),
}


@pytest.mark.parametrize("name", MUTANTS)
def test_a_wrong_weight(name, monkeypatch):
    function, old, new, values = MUTANTS[name]
    source, scope = inspect.getsource(function), {}
    assert old in source
    exec(source.replace(old, new), function.__globals__, scope)
    monkeypatch.setattr(inspect.getmodule(function), function.__name__, scope[function.__name__])
    named = catalogue.arguments()
    argument, run = named[f"transformer.{name}"], Run(named, GENEROUS)
    assert holds(argument.claim, values) is False
    with pytest.raises(Unproved, match="could not show"):
        run.derivations.of(argument, run.deadline, Effort.QUICK)


def test_a_wider_gap_between_cosines_is_false():
    gap = abs(stated.cosine(stated.u, stated.v) - stated.a / stated.b)
    wider = replace(stated.COSINE_GAP, conclusion=(gap == 0) | (stated.b * stated.ell * gap >= 1))
    values = {"ℓ": 2, "a": 2, "b": 3, "u": [1, 1], "v": [1, 0]}
    assert (holds(stated.COSINE_GAP, values), holds(wider, values)) == (True, False)


@pytest.mark.parametrize(("factor", "verdict"), [(1, "proved"), (Fraction(1, 2), "refuted")])
def test_reading_the_slots_of_a_new_transformer(factor, verdict):
    s, n = Stream(x=1, mean=1, size=1), dimension("n")
    x = vector("x", n)
    size = s.mean.relu() + factor * (-s.mean).relu()
    layer = Layer(s.head({"mean": s.x}), s.feed_forward(size=size))
    answer = Transformer([layer], readout=lambda _, rows: s.column("size", rows)[0])(x.map(lambda t: s.vector(x=t)))

    @proves(Claim("size", [n, x], conclusion=answer == abs(total(x) / n)))
    def script(p):
        stream = Reading(p, s, answer, n)
        stream.holds(
            1, "mean", lambda _: total(x) / n, lambda q, *_: [q.lemma("head uniform", n, *heads(q.goal)[0], n, x)]
        )
        return p.algebra(p.goal, stream.equation(p, answer))

    assert Run({}, GENEROUS).decide(script).verdict == verdict


def test_a_normaliser_needs_a_position_that_is_seen():
    n, i = dimension("n"), integer("i")
    prover, masses = automatic().supposing(n >= 1, i >= 0, i < n), vector("s", n).map(exp)

    def normaliser(sees):
        return (total(Vec(n, lambda j: where(sees(j), masses[j], number(0)))) != 0).bare

    assert by_form(prover, normaliser(lambda j: j <= i)).conclusion is normaliser(lambda j: j <= i)
    for sees in (lambda j: j < i, lambda j: j != i, lambda j: real("t") > 0):
        with pytest.raises(Unproved):
            by_form(prover, normaliser(sees))
