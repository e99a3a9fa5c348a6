"""Both proofs remove one exponential at a time: by a derivative, or on a grid by a difference."""

from collections.abc import Callable, Iterator

from attnproof.spec import Int, Prop, Real, Vec, all_of, cos, every, exp, forall, implies, integer, pi, vector
from attnproof.spec.language.indices import Index
from attnproof.spec.lemmas.zeros import VOCABULARY, ZEROS, L, N, c, k, output, token, v, w
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.calculus import zeros_interlace
from attnproof.verify.library.sums import summed
from attnproof.verify.prover.arguments import Argument
from attnproof.verify.prover.scripts import Proof

PLACE = 53
CLAIMS = ["limits.zeros", "limits.vocabulary"]

a, b, x, y = (vector(name, k) for name in "αβξη")
u, n = vector("u", L), integer("n")


def _few_zeros(m: Int) -> Prop:
    given = all_of(
        every(m, lambda i: every(i, lambda j: b[j] != b[i])),
        every(m - 1, lambda i: x[i] < x[i + 1]),
        every(m, lambda i: summed(m, lambda j: a[j] * exp(b[j] * x[i])) == 0),
    )
    return forall([a, b, x], implies(given, every(m, lambda j: a[j] == 0)))


def _one_more_term(p: Proof, m: Int) -> Theorem:
    def divided(at: Real) -> Real:
        return summed(m, lambda j: a[j] * exp((b[j] - b[m]) * at)) + a[m]

    def slope(at: Real) -> Real:
        return summed(m, lambda j: a[j] * (b[j] - b[m]) * exp((b[j] - b[m]) * at))

    (fewer,) = p.set_aside(_few_zeros(m))
    p.fix(a, b, x)
    distinct, ordered, zeros = p.set_aside(*p.hypotheses[-3:])

    def still_zero(q: Proof, i: Int) -> list[Theorem]:
        known = q.apply(zeros, i), q.fact("exp positive", b[m] * x[i])
        return [q.algebra(divided(x[i]) == 0, *known)]

    vanishes = p.each(every(m + 1, lambda i: divided(x[i]) == 0), still_zero)
    between = p.obtain(p.lemma(zeros_interlace, divided, slope, m, x, using=[ordered, vanishes]), y)
    lowered = Vec(k, lambda j: a[j] * (b[j] - b[m])), Vec(k, lambda j: b[j] - b[m])
    scaled = p.apply(fewer, *lowered, y, using=[distinct, between])
    others = p.show(every(m, lambda j: a[j] == 0), scaled, distinct)
    rest = p.show(summed(m, lambda j: a[j] * exp((b[j] - b[m]) * x[0])) == 0, others)
    return p.show(p.goal, others, p.algebra(a[m] == 0, rest, p.apply(vanishes, 0)))


def _zeros(p: Proof) -> Theorem:
    given = p.set_aside(*p.hypotheses[1:])
    why = "Divide by the last exponential and differentiate: by Rolle, one term and one zero go"
    general = p.induct(k, _few_zeros, _one_more_term, why=why)
    return p.apply(general, *ZEROS.variables[1:], using=given)


def _on_the_grid(coefficient: Callable[[Int], Real], at: Real) -> Real:
    return summed(L, lambda i: coefficient(i) * exp(w[token[i]] * at / N))


def _alternates(coefficient: Callable[[Int], Real], m: Int) -> Prop:
    return every(m + 1, lambda j: cos(pi * j) * _on_the_grid(coefficient, j) > 0)


def _never_alternates(m: Int) -> Prop:
    """With only the first m maps in use, the sum does not alternate in sign over m + 1 points."""
    return forall([u], implies(every(L, lambda i: implies(token[i] >= m, u[i] == 0)), ~_alternates(lambda i: u[i], m)))


def _one_more_map(p: Proof, m: Int) -> Theorem:
    ratio = exp(w[m] / N)

    def differenced(i: Index) -> Real:
        return u[i] * (ratio - exp(w[token[i]] / N))

    (fewer,) = p.set_aside(_never_alternates(m))
    p.fix(u)
    signs = p.contradict()

    def still(q: Proof, j: Int) -> list[Theorem]:
        known = q.apply(signs, j), q.apply(signs, j + 1), q.show(cos(pi * (j + 1)) == -cos(pi * j))
        return [q.algebra(cos(pi * j) * _on_the_grid(differenced, j) > 0, *known)]

    return p.algebra(p.goal, p.each(_alternates(differenced, m), still), p.apply(fewer, Vec(L, differenced)))


def _vocabulary(p: Proof) -> Theorem:
    def weighted(i: Index) -> Real:
        return v[i] * exp(c[token[i]])

    def close(j: Int) -> Prop:
        return abs(output(j / N) - cos(N * pi * (j / N))) < 1

    def unit_cosine(q: Proof) -> Theorem:
        q.fix(n)
        return q.induct(n, lambda j: cos(pi * j) ** 2 == 1, lambda r, j: [r.show(cos(pi * (j + 1)) == -cos(pi * j))])

    alternating_units = p.nested(forall([n], implies(n >= 0, cos(pi * n) ** 2 == 1)), unit_cosine)

    def has_the_sign(q: Proof, j: Int) -> list[Theorem]:
        unit = q.apply(alternating_units, j)
        agrees = q.algebra(cos(pi * j) * output(j / N) > 0, q.apply(every(N + 1, close), j), unit)
        return [q.algebra(cos(pi * j) * _on_the_grid(weighted, j) > 0, agrees)]

    why = "A sum of N geometric sequences cannot alternate over N + 1 points: a difference removes one of each"
    never = p.apply(p.induct(N, _never_alternates, _one_more_map, why=why), Vec(L, weighted))

    def follows(q: Proof) -> Theorem:
        q.suppose()
        return q.each(q.goal, has_the_sign)

    why = "An error below 1 would give the numerator of the softmax the target's signs"
    alternating = p.nested(implies(every(N + 1, close), _alternates(weighted, N)), follows, why=why)
    return p.show(p.goal, p.algebra(~every(N + 1, close), never, alternating))


def arguments() -> Iterator[Argument]:
    yield Argument(ZEROS, _zeros, values={"k": 1, "a": [0], "b": [0], "x": [0]})
    yield Argument(VOCABULARY, _vocabulary)
