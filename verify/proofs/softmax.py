"""The note's route to the softmax corollary: the step that fails, its repair, and the corollary."""

from collections.abc import Iterator
from functools import partial

from attnproof.impl.constructions import contexts
from attnproof.spec.language.arithmetic import TERMS
from attnproof.spec.language.binders import bind
from attnproof.spec.language.folds import dot, greatest, norm, total
from attnproof.spec.language.operators import exp, log
from attnproof.spec.language.quantifiers import every
from attnproof.spec.language.terms import Int, Real, all_of, number, where
from attnproof.spec.language.vectors import Vec, as_int
from attnproof.spec.lemmas import softmax as stated
from attnproof.spec.lemmas.leshno import K, a, b, c, d, d_out, eps, f, keys, n, net, q, values, x
from attnproof.spec.lemmas.softmax import C, M, N, S, z
from attnproof.spec.transformer.attention import Tokens, scores, t_softmax
from attnproof.verify.arguments import Argument, counterexample
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.proofs import sums
from attnproof.verify.proofs.elementwise import IDENTITY_ON_UNIT_BOX
from attnproof.verify.tactics.derived import law, sides, upto
from attnproof.verify.tactics.scripts import Proof

shifted = stated.p.map(lambda t: exp(t - C))


def _shift(p: Proof) -> None:
    s = scores(TERMS, keys, q)

    def same_ratio(by: Real, inner: Proof, j: Int) -> Iterator[Theorem]:
        column, w = values.transpose()[j], s.map(lambda t: exp(t - by))
        factors = inner.each(
            every(n, lambda i: exp(s[i]) == exp(by) * w[i]), lambda _, i: [law("exp of a sum", by, s[i] - by)]
        )
        yield inner.lemma(sums.ratio, n, s, column, w, exp(by), using=[factors])
        yield inner.lemma(sums.ratio, n, s.map(lambda t: t - by), column, w, 1)

    constant, safe = sides(p.goal)
    p.each(constant, partial(same_ratio, C), why="The factor exp(C) cancels between numerator and denominator")
    p.each(safe, partial(same_ratio, greatest(s)), why="The same, with the greatest score for C")


def _as_ratio(p: Proof, built: Tokens[Real], w: Vec[Real], j: Int) -> Iterator[Theorem]:
    """Tⱼ·Σw = Nⱼ, where w holds the exponentials of the scores."""
    s, column = scores(TERMS, built.keys, q), built.values.transpose()[j]

    def score(inner: Proof, i: Int) -> list[Theorem]:
        linear = dot(a[i], x)
        return [inner.induct(d, lambda k: upto(s[i], k) == where(i < n, upto(linear, k), 0)), law("exp of 0")]

    weights = p.each(every(w.length, lambda i: exp(s[i]) == 1 * w[i]), score, why="Each score is aᵢ·x + bᵢ − C")
    yield p.lemma(sums.ratio, as_int(w.length), s, column, w, 1, using=[weights])
    yield p.termwise(upto(total(w), n), z)
    yield p.termwise(
        upto(dot(w, column), n),
        N[j],
        lambda _, i: [law("exp of a sum", stated.p[i] - C, C)],
        why="The factor exp(C) in the values cancels it, so the numerator is N",
    )


def _quotient(p: Proof) -> None:
    built = contexts.printed_context(TERMS, net, C)
    p.each(p.goal, lambda inner, j: _as_ratio(inner, built, shifted, j), why="The denominator is z")


def _anchor(p: Proof) -> None:
    built = contexts.anchored_context(TERMS, net, C)
    completion = t_softmax(TERMS, built, q)
    equation, inequality = sides(p.goal)
    positive = p.show(z > 0)
    ratio = p.each(
        equation,
        lambda inner, j: _as_ratio(inner, built, shifted.append(number(1)), j),
        why="The anchor adds 1 to the denominator and nothing to the numerator",
    )

    def coordinate(inner: Proof, j: Int) -> list[Theorem]:
        known = [inner.apply(ratio, j), inner.show(abs(N[j]) <= norm(N)), positive]
        return [inner.algebra(abs(N[j] - completion[j]) <= norm(N) * z, *known)]

    errors = p.each(every(d_out, lambda j: abs(N[j] - completion[j]) <= norm(N) * z), coordinate)
    p.show(inequality, errors, why="N − T = N·z/(1 + z), and z > 0")


def _star(p: Proof) -> Theorem:
    chosen, plain = contexts.anchor_shift(TERMS, M, S, eps), total(stated.p.map(exp))
    small = total(stated.p.map(lambda t: exp(t - chosen)))
    error = kernel.conjuncts(p.lemma("softmax.anchor", d, d_out, n, a, b, c, chosen, x))[1]
    signs = p.show(all_of(norm(N) >= 0, norm(N) <= M, plain > 0, plain <= S, eps > 0))
    scaled = p.induct(
        n,
        lambda k: upto(small, k) * exp(chosen) == upto(plain, k),
        lambda _, i: [law("exp of a sum", stated.p[i] - chosen, chosen)],
        why="z·exp(C) = Σ exp(aⱼ·x + bⱼ) ≤ S",
    )
    gain = p.show(exp(chosen) * eps >= 2 * (M + 1) * S, signs, why="exp(C) = 2(M + 1)S/ε")
    tight = p.algebra(norm(N) * small < eps / 2, signs, scaled, gain, why="So ‖N‖·z < ε/2")
    return p.algebra(p.goal, error, tight)


def _universal(p: Proof) -> Theorem:
    exists_net = p.lemma(
        "leshno",
        exp,
        d,
        d_out,
        K,
        f,
        eps / 2,
        using=[law("exp not polynomial")],
        why="Some exp network N is within ε/2 of f on K",
    )
    close = p.obtain(exists_net, n, a, b, c)
    bounds = [
        kernel.conjuncts(p.obtain(p.fact("bounded", d, K, bind("lam", x.symbol, size), why=why), name))[1]
        for size, name, why in (
            (norm(N), M, "‖N‖ is continuous, so some M bounds it on K"),
            (total(stated.p.map(exp)), S, "Likewise some S bounds Σ exp(aⱼ·x + bⱼ)"),
        )
    ]
    built = contexts.anchored_context(TERMS, net, contexts.anchor_shift(TERMS, M, S, eps))
    p.exhibit(n + 1, built.keys, built.values)
    p.fix(x)
    here = [p.apply(bound, x) for bound in bounds]
    star = p.lemma(
        "softmax.star", d, d_out, n, a, b, c, M, S, eps, x, using=here, why="The anchored context is within ε/2 of N"
    )
    return p.lemma(
        sums.triangle,
        d_out,
        f(x),
        N,
        t_softmax(TERMS, built, q),
        eps,
        using=[p.apply(close, x), star],
        why="The triangle inequality",
    )


def arguments() -> Iterator[Argument]:
    printed, anchored = partial(contexts.printed_context, TERMS), partial(contexts.anchored_context, TERMS)
    yield Argument(stated.shift(partial(contexts.softmax_attention, TERMS)), _shift)
    yield Argument(stated.quotient(printed), _quotient)
    yield counterexample(
        stated.printed(printed),
        {"d": 1, "d'": 1, "n": 1, "a": [[0]], "b": [0], "c": [[1]], "C": log(4), "ε": 1, "x": [0]},
        "the proof drops the absolute value in |1 − 1/z|, and the error grows like exp(C). Only this step "
        "fails: the corollary itself is true, see softmax.universal",
    )
    yield Argument(stated.anchor(anchored), _anchor)
    yield Argument(stated.star(anchored, partial(contexts.anchor_shift, TERMS)), _star)
    yield Argument(stated.SOFTMAX_UNIVERSAL, _universal, values=IDENTITY_ON_UNIT_BOX)
