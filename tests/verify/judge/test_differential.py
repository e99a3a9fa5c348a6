"""Random claims mean what plain Python computes for them, and each verdict agrees with that."""

import random
from collections import Counter
from contextlib import suppress

import pytest
from support.reader import read
from support.statements import UNCLEAR, Statements, random_point, symbols

import attnproof as ap
from attnproof.spec import Claim, Vec, number
from attnproof.verify import holds

TWIN = {"a": "b", "b": "i", "x": "y", "y": "x", "k": "j", "n": "k"}


def built(node, environment):
    """None if the statement is refused, as one with a known index outside a known length is."""
    with suppress(IndexError):
        return node.build(environment)


def test_a_formula_of_raw_numbers_has_its_exact_value(seeds=range(150)):
    checked = 0
    for seed in seeds:
        rng = random.Random(seed)
        node, (raw, point) = Statements(rng).number(3, []), random_point(rng)
        known = {name: Vec.of(t) if isinstance(t, list) else t for name, t in raw.items()}
        known["f"] = lambda t: number(t) * t - 1
        if (term := built(node, known)) is not None:
            value = node.value(point)
            answer = holds(Claim("c", [], conclusion=number(term) == (value or 0)), {})
            assert answer is (None if value is None else True), (seed, term, value)
            checked += 1
    assert checked > len(seeds) / 2


@pytest.mark.slow
def test_holds_agrees_at_a_point(seeds=range(100)):
    answers = Counter()
    for seed in seeds:
        rng, variables = random.Random(seed), symbols()
        node, (raw, point) = Statements(rng).proposition(rng.randint(0, 2)), random_point(rng)
        if (statement := built(node, variables)) is not None and (truth := node.value(point)) is not UNCLEAR:
            assert holds(Claim("c", list(variables.values()), conclusion=statement), raw) is truth, (seed, statement)
            answers[truth] += 1
    assert min(answers[truth] for truth in (True, False, None)) > 0


def as_python(written):
    if isinstance(written, list):
        return list(map(as_python, written))
    name, arrow, body = written.rpartition(" ↦ ")
    return (lambda t: read(body)({name: t})) if arrow else read(body)({})


@pytest.mark.slow
def test_verdicts_and_witnesses_agree_under_either_naming(seeds=range(16)):
    verdicts = Counter()
    for seed in seeds:
        rng = random.Random(seed)
        node = Statements(rng).proposition(rng.randint(0, 1))
        for names in ({}, TWIN):
            variables = symbols(names)
            if (statement := built(node, variables)) is None:
                continue
            claim = Claim("c", list(variables.values()), conclusion=statement, expected="refuted")
            (finding,) = ap.verify_claims(claim, timeout=1)  # running out of time is no fault here
            verdicts[finding.verdict] += 1
            if finding.verdict in ("proved", "certified"):
                assert all(node.value(random_point(rng)[1]) in (True, UNCLEAR) for _ in range(60)), (seed, claim)
            elif finding.verdict == "refuted" and "sqrt" not in finding.witness_text:
                shown = {role: finding.witness.get(names.get(role, role)) for role in variables}
                point = {role: as_python(value) for role, value in shown.items() if value is not None}
                others = next(
                    p for p in iter(lambda r=rng: random_point(r)[1], None) if p["n"] == min(3, point.get("n", 1))
                )
                assert node.value(others | point) in (None if finding.undefined else False, UNCLEAR), (seed, finding)
    assert verdicts["refuted"] > len(seeds) / 2
