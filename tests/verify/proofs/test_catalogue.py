import json
import math

import pytest
import sympy

import attnproof as ap
from attnproof.cli import run
from attnproof.spec import dimension, forall, log
from attnproof.verify import catalogue, holds
from attnproof.verify.judge.cases import cases
from attnproof.verify.tactics.instances import instances

EXP, CLOSURE, PASTING = "laws of exp", "closure of continuity", "pasting lemma"
SPIKE = {"Heine-Borel", "a removable jump is piecewise continuous", CLOSURE, "polynomials"}
PINNED = {
    "threshold": ("proved", {CLOSURE, PASTING}),
    "threshold.some": ("proved", set()),
    "append.printed": ("refuted", {"definition of continuity"}),
    "append": ("proved", {CLOSURE, PASTING}),
    "normalize.printed": ("refuted", {"definition of continuity"}),
    "normalize": ("proved", {CLOSURE, PASTING}),
    "threshold.relu": ("proved", {CLOSURE}),
    "append.relu": ("proved", {CLOSURE}),
    "transformer.ov.printed": ("refuted", set()),
    "transformer.maxip.printed": ("refuted", set()),
    "transformer.cosine.printed": ("refuted", set()),
    "transformer.pairs": ("proved", {CLOSURE, PASTING, EXP, "laws of powers"}),
    "transformer.cosine.gap": ("proved", set()),
    "transformer.cosine": ("proved", {CLOSURE, PASTING, EXP, "laws of powers"}),
    "transformer.first": ("proved", {EXP}),
    "transformer.parity": ("proved", {EXP, "laws of powers", "elementary functions"}),
    "transformer.dyck": ("proved", {EXP}),
    "transformer.match2": ("proved", {EXP, "elementary functions", "ranges of functions", "trigonometry"}),
    "transformer.induction": ("proved", {EXP, "laws of powers"}),
    "leshno.printed": ("refuted", SPIKE),
    "leshno": ("cited", {"leshno"}),
    "elementwise.equivalence": ("proved", set()),
    "elementwise.printed": ("refuted", SPIKE),
    "elementwise.universal": ("proved", {"leshno"}),
    "softmax.shift": ("proved", {EXP}),
    "softmax.quotient": ("proved", {EXP}),
    "softmax.printed": ("refuted", set()),
    "softmax.anchor": ("proved", {EXP}),
    "softmax.star": ("proved", {EXP}),
    "softmax.universal": ("proved", {CLOSURE, "extreme value theorem", EXP, "leshno", "polynomials"}),
    "softmax.direct": ("proved", {EXP}),
    "softmax.weights": ("proved", {EXP}),
    "softmax.self": ("proved", {EXP}),
}
CLAIMS = {name: argument.claim for name, argument in catalogue.arguments().items()}


def test_each_verdict_and_its_trust_are_pinned(findings):
    assert {f.id: (f.verdict, set(f.assumes)) for f in findings if f.claim} == PINNED
    assert [f.verdict for f in findings if not f.claim] == ["certified"] * 7
    assert findings.exit_status == 0


def test_each_erratum_has_a_witness_and_a_repair_that_holds(findings):
    errata = [f for f in findings if f.verdict == "refuted"]
    assert len(errata) == 8
    for erratum in errata:
        assert erratum.witness
        assert findings[erratum.repaired_by].verdict in ("proved", "cited")
    assert "the corollary itself is true" in findings["softmax.printed"].reason


def test_dependencies_come_from_the_derivation(findings):
    assert findings["softmax.universal"].uses == ("leshno", "softmax.star")
    assert findings["softmax.star"].uses == ("softmax.anchor",)
    assert findings["softmax.direct"].uses == ()


def test_continuity_names_its_breakpoints_and_divisors(findings):
    explained = findings["normalize"].explain()
    for step in ("breakpoint 1 = x[ℓ - 1]", "breakpoint τ = x[ℓ - 1]", "divisor τ - 1", "divisor max("):
        assert step in explained


def test_results_have_no_truth_value(findings):
    for result in (findings, findings[0]):
        with pytest.raises(TypeError):
            bool(result)


@pytest.mark.parametrize("name", CLAIMS)
def test_each_claim_prints(name):
    claim = CLAIMS[name]
    assert "#" not in claim.text()
    assert "#" not in claim.latex()
    assert claim.latex().count("{") == claim.latex().count("}")
    assert isinstance(claim.sympy(), sympy.Basic)
    assert claim.sympy().free_symbols


def test_a_claim_is_evaluated_at_a_point():
    network = {"d": 1, "d'": 1, "n": 1, "a": [[0]], "b": [0], "c": [[1]], "x": [0], "ε": 1}
    assert holds(CLAIMS["softmax.printed"], {**network, "C": log(4)}) is False
    assert holds(CLAIMS["softmax.printed"], {**network, "C": 0}) is True
    assert holds(CLAIMS["threshold.some"], {"ℓ": 3, "a": 0, "b": 1, "x": [0.5, 2, -1]}) is True
    assert holds(CLAIMS["append"], {"ℓ": 2, "τ": 2, "x": [7, 3]}) is True
    with pytest.raises(ap.InputError, match="no value is given for τ"):
        holds(CLAIMS["append"], {"ℓ": 2})


def test_json(capsys):
    assert run(["verify", "append.printed", "threshold.*", "--json"]) == 0
    claims = json.loads(capsys.readouterr().out)["claims"]
    assert [claim["id"] for claim in claims] == ["append.printed", "threshold.some", "threshold.relu"]
    assert {"id", "statement", "source", "verdict", "expected", "assumes", "witness", "repaired_by"} <= set(claims[0])
    assert (claims[0]["repaired_by"], claims[0]["expected"], claims[1]["witness"]) == ("append", "refuted", None)


def test_an_unknown_name_gets_the_nearest(capsys):
    assert run(["verify", "softmax.ancor"]) == 2
    assert "softmax.anchor" in capsys.readouterr().err


def test_the_time_limit_leaves_claims_undecided():
    late = ap.verify_claims("softmax.direct", "append.printed", "example.sin", timeout=1e-6)
    assert [(f.verdict, "time limit" in f.reason) for f in late] == [("undecided", True)] * 3
    assert late.exit_status == 3


def test_no_counterexample_is_sought_after_the_time_limit():
    n = dimension("n")
    (case,) = cases(forall([n], n > 5))
    assert len(list(instances(case, {}, range(3), math.inf))) == 3
    assert list(instances(case, {}, range(3), -math.inf)) == []
