"""FIRST, PARITY and Dyck-1: what each slot holds, sublayer by sublayer, and then the answer."""

from collections.abc import Iterator

from attnproof.impl.constructions import languages as built
from attnproof.spec.language.folds import total
from attnproof.spec.language.indices import as_int
from attnproof.spec.language.operators import exp, relu, sinh, tanh
from attnproof.spec.language.quantifiers import every
from attnproof.spec.language.terms import Int, Prop, Real, all_of, implies, number, where
from attnproof.spec.language.vectors import Vec
from attnproof.spec.lemmas.languages import (
    N,
    alternating,
    c,
    depth,
    dyck,
    first,
    masses,
    n,
    normaliser,
    ones,
    others,
    parity,
    w,
)
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.heads import head_single_value, head_uniform
from attnproof.verify.prover.arguments import Argument, proves
from attnproof.verify.prover.derived import sides, upto
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.tactics.transformers.heads import heads
from attnproof.verify.tactics.transformers.reading import Reading

PLACE = 50
CLAIMS = ["transformer.first", "transformer.parity", "transformer.dyck"]
bits = w.prepend(as_int(0))


def _first() -> Argument:
    model = built.first_transformer(c)

    @proves(first(model))
    def script(p: Proof) -> None:
        logit, stream = model(w), Reading(p, model, w)
        stream.holds(0, "bit", lambda i: bits[i])
        stream.holds(1, "both", lambda i: where(i == 1, w[0], 0), why="Layer 1 keeps the first bit, at position 1")
        read = stream.equation(p, logit)
        favour = Vec(N, lambda j: where(j == 1, exp(c), 1))
        mass = p.induct(N, lambda k: upto(total(favour), k) == k + where(k > 1, exp(c) - 1, 0))
        single = p.lemma(head_single_value, N, *heads(read)[0], 1, favour, why="In layer 2 only it has a value")
        value = p.algebra(logit * (exp(c) + n) == (w[0] - number(1) / 2) * exp(c), read, mass, single, p.show(n >= 1))
        known = [value, p.show(all_of(exp(c) > 0, n >= 1, (w[0] == 0) | (w[0] == 1)))]
        p.algebra(p.goal, *known, p.fact("exp of log", N))

    return script


def _parity() -> Argument:
    model = built.parity_transformer(c)

    @proves(parity(model))
    def script(p: Proof) -> None:
        logit, stream = model(w), Reading(p, model, w)
        stream.holds(0, "bit", lambda i: bits[i])
        in_range = p.induct(n, lambda k: (upto(ones, k) >= 0) & (upto(ones, k) <= k))

        def mean(name: str, values: Vec[Real], whole: Real, why: str) -> None:
            summed = p.show(total(values) == whole)

            def uniform(q: Proof, _: Int) -> list[Theorem]:
                return [q.lemma(head_uniform, N, *heads(q.goal)[0], N, values), summed]

            stream.holds(1, name, lambda _: whole / N, uniform, why=why)

        mean("ones", Vec(N, bits.__getitem__), ones, "With k ones, a uniform head gives k/N")
        mean("unit", Vec(N, lambda j: where(j == 0, 1, 0)), number(1), "From the class token it gives 1/N")
        stream.holds(1, "hit", lambda i: where(i == ones, 1 / N, 0), why="Three units leave 1/N at position k alone")
        read = stream.equation(p, logit)
        outputs = [
            p.lemma(head_single_value, N, *head, ones, masses(a), using=[in_range])
            for head, a in zip(heads(read), (-c, c), strict=True)
        ]
        _compare_heads(p, logit, [read, *outputs])

    return script


def _compare_heads(p: Proof, logit: Real, outputs: list[Theorem]) -> None:
    """With M positions of the other parity than k, each normaliser is M·exp(∓c) + (N − M)·exp(±c)."""
    up, down, k = exp(c), exp(-c), ones % 2
    laws = p.show(all_of(up * down == 1, up > 1, n >= 1))
    counted = p.induct(N, lambda j: 2 * upto(others, j) == j + where(k == 0, -1, 1) * (j % 2))
    same, other = where(k == 0, up, down), where(k == 0, down, up)

    def by_parity(a: Real, x: Real, y: Real) -> Theorem:
        return p.induct(N, lambda j: upto(normaliser(a), j) == x * (j - upto(others, j)) + y * upto(others, j))

    split = [by_parity(c, same, other), by_parity(-c, other, same)]
    product = N * normaliser(c) * normaliser(-c)
    peaks = [exp(a * alternating(ones)) for a in (-c, c)]
    difference = peaks[0] * normaliser(c) - peaks[1] * normaliser(-c)
    value = p.algebra(
        logit * product == -alternating(ones) * others * (up * up - down * down),
        p.algebra(logit * product == difference, *outputs, p.show(n >= 1)),
        *split,
    )
    positive = p.algebra(product > 0, *outputs, laws)
    closed = p.show((2 * sinh(2 * c) == up * up - down * down) & (tanh(c) * (up + down) == up - down))
    formula, sign, size = sides(p.goal)
    p.algebra(formula, value, positive, closed, why="Each head of layer 2 sees that one value")
    some = p.algebra(others > 0, counted, laws)
    p.algebra(sign, value, positive, laws, some, why="The two heads differ by a sign that is the parity of k")
    half = p.algebra(implies(N % 2 == 0, 2 * others == N), counted)
    even = p.algebra(implies(N % 2 == 0, 4 * product == N**3 * (up + down) ** 2), half, *split)
    sum_, sign_of_k = up + down, alternating(ones)
    cleared = implies(N % 2 == 0, logit * N**3 * sum_**2 == -2 * sign_of_k * N * (up * up - down * down))
    signed = p.algebra(
        implies(N % 2 == 0, logit * N**2 == -2 * sign_of_k * tanh(c)),
        p.algebra(cleared, value, even, half),
        p.algebra(up * up - down * down == tanh(c) * sum_**2, closed),
    )
    p.algebra(size, signed, p.algebra((tanh(c) > 0) & (N > 0), closed, laws))


def _dyck() -> Argument:
    model = built.dyck_transformer()

    @proves(dyck(model))
    def script(p: Proof) -> None:
        error, steps = model(w), w.map(lambda bit: 1 - 2 * bit)
        stream = Reading(p, model, w)
        stream.holds(0, "step", lambda i: steps[i])

        def uniform(q: Proof, i: Int) -> list[Theorem]:
            return [q.lemma(head_uniform, n, *heads(q.goal)[0], i + 1, steps)]

        stream.holds(1, "mean", lambda i: depth(i + 1) / (i + 1), uniform, why="Layer 1 gives the depth over i + 1")
        deficits = Vec(n, lambda i: relu(-depth(i + 1) / (i + 1)))
        stream.holds(1, "deficit", lambda i: deficits[i])
        stream.holds(1, "error", lambda i: abs(depth(i + 1)) / (i + 1))
        read = stream.equation(p, error)
        mean = p.lemma(head_uniform, n, *heads(read)[0], n, deficits)
        value = p.show(error * n == abs(depth(n)) + total(deficits), read, mean, why="Layer 2 adds the mean deficit")

        def summed(k: Int) -> Prop:
            never_below, deficit = every(k, lambda i: depth(i + 1) >= 0), upto(total(deficits), k)
            return implies(never_below, deficit == 0) & implies(~never_below, deficit * n >= 1)

        bound = p.induct(n, summed, why="A depth below 0 is at most −1, and so adds at least 1/n")
        p.algebra(p.goal, value, bound, p.show(n >= 1))

    return script


def arguments() -> Iterator[Argument]:
    yield from (_first(), _parity(), _dyck())
