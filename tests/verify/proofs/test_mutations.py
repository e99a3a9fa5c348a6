"""Each mutation of a construction or a statement names a claim that must then stop being proved."""

import inspect
from dataclasses import replace
from fractions import Fraction

import pytest

from attnproof.impl import constructions as built
from attnproof.spec import Claim, all_of, continuous, exists, exp, reals, total
from attnproof.spec.language.binders import rebuild, transformed
from attnproof.spec.language.terms import subterms
from attnproof.spec.lemmas import append, direct, leshno, normalize, prompts, softmax, threshold, weights
from attnproof.verify import Argument, catalogue, counterexample, proves, refutes
from attnproof.verify.deciding import Run

dict(catalogue.arguments())  # loads every construction
GENEROUS = 300  # seconds; no verdict below may come from running out of time


def decide(name, named):
    finding = Run(named, GENEROUS).decide(named[name])
    assert "time limit" not in finding.reason
    return finding


@pytest.mark.parametrize(
    ("function", "old", "new", "claim", "verdict"),
    [
        (built.threshold.ramp, "(t - a) / (b - a)", "(t - a) / (b - a) * 1001 / 1000", "threshold", "refuted"),
        (built.threshold.ramp, "(t - a) / (b - a)", "(t - a) / (b - a) * 1001 / 1000", "threshold.some", "refuted"),
        (built.threshold.ramp, "(t - a) / (b - a)", "(t - a) / (b - a) + xp.number(1) / 10**30", "append", "refuted"),
        (built.threshold.ramp, "(t - a) / (b - a)", "(t - a) * t / ((b - a) * t)", "threshold", "refuted"),
        (built.threshold.threshold, "xp.prod", "xp.sum", "threshold", "refuted"),
        (built.append.blend, "v.prepend(zero)", "v.append(zero)", "append", "refuted"),
        (built.append.blend, "xp.number(2) if", "xp.number(3) / 2 if", "append", "refuted"),
        (built.append.blend, "xp.number(2) if", "xp.number(3) / 2 if", "normalize", "refuted"),
        (built.append.append_layers, "xp.number(2) if", "xp.number(3) / 2 if", "append.relu", "refuted"),
        (
            built.threshold.threshold_layers,
            "    ]",
            "Affine(Vec.of([Vec.of([one])]), Vec.of([0 * one]))]",
            "threshold.relu",
            "refuted",
        ),
        (built.append.append, "x.last", "x[0]", "append", "refuted"),
        (
            built.normalize.normalize,
            "xp.max(xp.sum(x.map(xp.abs)), rho)",
            "xp.sum(x.map(xp.abs))",
            "normalize",
            "refuted",
        ),
        (built.normalize.normalize, "xp.sum(x.map(xp.abs))", "xp.norm(x)", "normalize", "refuted"),
        (built.threshold.threshold_layers, "1 / (b - a)", "999 / (1000 * (b - a))", "threshold.relu", "refuted"),
        (built.append.append_layers, "2 * big / (tau - 1)", "big / (tau - 1)", "append.relu", "refuted"),
        (built.elementwise.network_to_context, "a.append(b)", "a.append(-b)", "elementwise.equivalence", "refuted"),
        (built.elementwise.context_to_network, "key.last", "key[0]", "elementwise.equivalence", "refuted"),
        (built.elementwise.network_to_context, "a.append(b)", "a.append(-b)", "elementwise.universal", "undecided"),
        (built.softmax.printed_context, "gain * t", "t", "softmax.quotient", "refuted"),
        (
            built.softmax.anchored_context,
            "    def with_zero_row",
            "    return context\n    def _",
            "softmax.anchor",
            "refuted",
        ),
        (built.softmax.anchored_context, "xp.number(0)", "xp.number(1)", "softmax.anchor", "refuted"),
        (built.softmax.anchor_shift, "2 * (m + 1) * s / eps", "s / eps", "softmax.star", "refuted"),
        (built.softmax.anchor_shift, "2 * (m + 1) * s / eps", "s / eps", "softmax.universal", "undecided"),
        (built.direct.gaussian_context, "2 * beta * t", "beta * t", "softmax.direct", "undecided"),
        (built.softmax.softmax_attention, "t - top", "t * top", "softmax.shift", "refuted"),
    ],
    ids=lambda value: getattr(value, "__name__", value),
)
@pytest.mark.slow
def test_a_broken_construction(monkeypatch, function, old, new, claim, verdict):
    source, scope = inspect.getsource(function), {}
    assert old in source
    exec(source.replace(old, new), inspect.unwrap(function).__globals__, scope)
    monkeypatch.setattr(inspect.getmodule(function), function.__name__, scope[function.__name__])
    assert decide(claim, catalogue.arguments()).verdict == verdict


def restated(name, change):
    named = dict(catalogue.arguments())
    named[name] = replace(named[name], claim=change(named[name].claim))
    return decide(name, named)


def without(position):
    return lambda claim: replace(claim, hypotheses=[h for k, h in enumerate(claim.hypotheses) if k != position])


def swapping(old, new):
    def swap(root):
        done = {}
        for term in subterms(root):
            done[term] = new if term.bare is old.bare else rebuild(term, tuple(done[arg] for arg in term.args))
        return done[root]

    def change(claim):
        changed = replace(claim, hypotheses=[swap(h) for h in claim.hypotheses], conclusion=swap(claim.conclusion))
        assert changed.statement is not claim.statement
        return changed

    return change


@pytest.mark.parametrize(
    ("claim", "change", "verdict"),
    [
        ("threshold", without(0), "refuted"),
        ("threshold.some", swapping(threshold.b > threshold.a, threshold.b > threshold.b), "undecided"),
        ("threshold.relu", without(0), "refuted"),
        ("append", swapping(append.tau > 1, append.tau >= 1), "refuted"),
        ("append", swapping(append.tau > 1, append.tau == 1), "refuted"),
        ("append.relu", without(0), "refuted"),
        ("normalize", swapping(normalize.rho > 0, normalize.rho >= 0), "refuted"),
        ("elementwise.universal", without(0), "undecided"),
        ("softmax.quotient", swapping(softmax.z, softmax.z + Fraction(1, 10**30)), "refuted"),
        ("softmax.anchor", swapping(1 + softmax.z, 2 + softmax.z), "refuted"),
        ("softmax.star", without(1), "refuted"),
        ("softmax.universal", without(0), "undecided"),
        ("softmax.direct", swapping(direct.leak, 0 * direct.leak), "undecided"),
        ("softmax.direct", without(2), "undecided"),
        ("softmax.weights", without(2), "refuted"),
        ("softmax.self", swapping(total(weights.s.map(exp)), 2 * total(weights.s.map(exp))), "refuted"),
        ("leshno", without(0), "undecided"),
    ],
)
@pytest.mark.slow
def test_a_broken_statement(claim, change, verdict):
    assert restated(claim, change).verdict == verdict


@pytest.mark.slow
def test_a_head_that_cannot_reach_every_key_and_value_is_not_universal():
    def without_the_inverse(claim):
        return replace(claim, hypotheses=[p for p in claim.hypotheses if p is not prompts.INVERTS])

    assert restated("softmax.universal.weights", without_the_inverse).verdict == "undecided"


@pytest.mark.slow
def test_the_empty_answer_misses_by_no_more_than_1():
    def strictly(term):
        return term.args[0] < term.args[1] if term.op == "le" and term.args[1].op == "abs" else term

    def missing_by_more(claim):
        return replace(claim, conclusion=transformed(claim.conclusion, strictly))

    assert restated("limits.vocabulary.elementwise", missing_by_more).verdict == "undecided"


def test_contradictory_hypotheses_prove_nothing():
    finding = restated(
        "threshold", lambda claim: replace(claim, hypotheses=[*claim.hypotheses, threshold.a > threshold.b])
    )
    assert finding.verdict == "undecided"
    assert "contradict" in finding.reason


@pytest.mark.slow
def test_a_refutation_does_not_carry_over_to_the_repair():
    gap = [*append.cases(append.unknown, append.x, append.x.last >= 2)]

    def with_gap(claim):
        whole = all_of(continuous(append.ell, append.unknown), *gap)
        return replace(claim, conclusion=exists([append.unknown], whole))

    assert restated("append.printed", with_gap).verdict == "undecided"
    repaired = restated(
        "leshno.printed", lambda claim: replace(claim, hypotheses=leshno.LESHNO.hypotheses, expected="refuted")
    )
    assert repaired.verdict == "undecided"


def test_a_false_witness_refutes_nothing():
    (x,) = reals("x")
    claim = Claim("square", [x], hypotheses=[x > 1], conclusion=x * x > x, expected="refuted")
    for witness in (2, 0.5):  # the conclusion holds; the hypothesis fails
        finding = Run({}, GENEROUS).decide(counterexample(claim, {"x": witness}))
        assert (finding.verdict, finding.exit_status()) == ("proved", 1)
    assert Run({}, GENEROUS).decide(refutes(claim, {"x": 2})(lambda p: None)).verdict == "undecided"


def test_true_side_lemmas_are_no_proof():
    (x,) = reals("x")
    claim = Claim("false", [x], conclusion=x * x > 0)
    assert Run({}, GENEROUS).decide(proves(claim)(lambda p: p.show(x * x >= 0))).verdict == "refuted"


def test_a_proof_cannot_cite_itself():
    x, y = reals("x y")
    claim = Claim("circular", [x], conclusion=exists([y], y > x))
    named = {"circular": Argument(claim, lambda p: p.lemma("circular", x))}
    assert "depends on itself" in decide("circular", named).reason
