"""Lemmas on finite sums that several proofs share. Each is proved by induction, like the claims."""

from attnproof.spec.claim import Claim
from attnproof.spec.language.arithmetic import TERMS
from attnproof.spec.language.binders import fresh
from attnproof.spec.language.folds import distance, dot, total
from attnproof.spec.language.operators import exp
from attnproof.spec.language.quantifiers import every
from attnproof.spec.language.terms import VECTOR, Int, Prop, Real, all_of, below, expect, implies, where
from attnproof.spec.language.variables import as_vector, dimension, matrix, reals, vector
from attnproof.spec.language.vectors import Index, Vec, as_int
from attnproof.spec.transformer.attention import mix, softmax
from attnproof.verify.arguments import Argument, proves
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.tactics.derived import entries, upto
from attnproof.verify.tactics.scripts import Proof

n, m = dimension("n"), dimension("m")
c, offset, slack = reals("c β B")
s, v, w, row, A = vector("s", n), vector("v", n), vector("w", n), vector("r", m), matrix("A", n, m)
mean, Z = dot(softmax(TERMS, s), v), total(s.map(exp))


@proves(
    Claim(
        "softmax as a ratio",
        [n, s, v, w, c],
        hypotheses=[c > 0, every(n, lambda i: exp(s[i]) == c * w[i])],
        conclusion=(total(w) > 0) & (mean * total(w) == dot(w, v)),
    )
)
def ratio(p: Proof) -> None:
    positive = p.show(Z > 0)
    scaled = p.induct(n, lambda k: upto(Z, k) == c * upto(total(w), k))
    weighted = p.induct(n, lambda k: upto(mean, k) * Z == c * upto(dot(w, v), k), lambda *_: [positive])
    p.algebra(p.goal, positive, scaled, weighted, p.show(c > 0))


first, second = dot(w, A.map(lambda a: dot(a, row))), dot(mix(TERMS, w, A), row)


@proves(Claim("exchange of sums", [n, m, w, A, row], conclusion=first == second))
def exchange(p: Proof) -> None:
    def by_columns(k: Int | int) -> Real:
        return dot(mix(TERMS, w, A).map(lambda column: upto(column, k)), row)

    def one_more_row(inner: Proof, k: Int) -> list[Theorem]:
        old, new, added = by_columns(k), by_columns(k + 1), dot(A[k], row)
        return [inner.induct(m, lambda j: upto(new, j) == upto(old, j) + w[k] * upto(added, j))]

    no_rows = p.induct(m, lambda j: upto(by_columns(0), j) == 0)
    p.nested(p.goal, lambda q: q.induct(n, lambda k: upto(first, k) == by_columns(k), one_more_row), no_rows)


images = dot(w, A.map(lambda a: dot(row, a) + offset))


@proves(
    Claim(
        "affine maps commute with means",
        [n, m, w, A, row, offset],
        hypotheses=[total(w) == 1],
        conclusion=dot(row, mix(TERMS, w, A)) + offset == images,
    )
)
def affine_mean(p: Proof) -> None:
    p.lemma(exchange, n, m, w, A, row)
    p.termwise(dot(row, mix(TERMS, w, A)), second)
    p.induct(
        n,
        lambda k: upto(images, k) == upto(first, k) + offset * upto(total(w), k),
        lambda inner, k: [inner.termwise(dot(row, A[k]), dot(A[k], row))],
    )


@proves(
    Claim(
        "weighted errors add up",
        [n, w, v, c, offset, slack],
        hypotheses=[every(n, lambda i: abs(w[i] * (v[i] - c)) <= offset * w[i] + slack)],
        conclusion=abs(dot(w, v) - c * total(w)) <= offset * total(w) + n * slack,
    )
)
def weighted_errors(p: Proof) -> None:
    p.induct(n, lambda k: abs(upto(dot(w, v), k) - c * upto(total(w), k)) <= offset * upto(total(w), k) + k * slack)


quotient, target, numerator, denominator, bound, leftover, share = reals("T y B W ω r ρ")
divided = Argument(
    Claim(
        "an error divided by the total weight",
        [quotient, target, numerator, denominator, bound, leftover, share],
        hypotheses=[
            denominator > 0,
            quotient * denominator == numerator,
            abs(numerator - target * denominator) <= bound * denominator + leftover,
            leftover <= share * denominator,
        ],
        conclusion=abs(target - quotient) <= bound + share,
    )
)
triangle = Argument(
    Claim(
        "the triangle inequality",
        [n, s, v, w, c],
        hypotheses=[distance(s, v) < c / 2, distance(v, w) < c / 2],
        conclusion=distance(s, w) < c,
    )
)


def sparse(p: Proof, terms: Real, *support: Index) -> Theorem:
    """That a sum equals its terms at these distinct indices, because all the others vanish.

    An index outside the sum's range contributes nothing.
    """
    places = [as_int(i) for i in support]
    length, u = expect(Int, terms.args[1]), fresh("u", VECTOR)
    entry = as_vector(u, length)
    vanish = every(length, lambda i: implies(all_of(*(i != place for place in places)), entry[i] == 0))

    def up_to(k: Int) -> Prop:
        return upto(total(entry), k) == total(Vec.of(where(below(i, k), entry[i], 0) for i in places))

    def script(inner: Proof) -> Theorem:
        inner.suppose()
        return inner.induct(length, up_to)

    return p.apply(kernel.generalize(u, p.nested(implies(vanish, up_to(length)), script)), entries(terms))


def split_bias(p: Proof, score: Real, linear: Real) -> Theorem:
    """That the first d terms of key·(x, 1) make up the given sum."""
    return p.termwise(upto(score, expect(Int, linear.args[1])), linear)
