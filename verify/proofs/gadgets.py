"""The exact gadgets hold by cases, and the truth table by the uniqueness of binary digits."""

from collections.abc import Iterator
from typing import cast

from attnproof.impl.constructions import gadgets as built
from attnproof.spec import (
    TERMS,
    Affine,
    Claim,
    FeedForward,
    Int,
    Prop,
    Real,
    Vec,
    all_of,
    dimension,
    equal,
    every,
    integer,
    matrix,
    relu,
    total,
    where,
)
from attnproof.spec.language.indices import as_int
from attnproof.spec.language.terms import below
from attnproof.spec.lemmas import gadgets as stated
from attnproof.spec.lemmas.gadgets import W, bits, code, d, d_out, e, hidden, on, table, two_to_the, w
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.sums import sum_except_at_one_index, sum_of_zeros
from attnproof.verify.prover.arguments import Argument, in_parts, proves
from attnproof.verify.prover.derived import entries, upto
from attnproof.verify.prover.scripts import Proof

PLACE = 20
CLAIMS = ["feedforward.step", "feedforward.minmax", "feedforward.if", "feedforward.cancel", "feedforward.boolean"]
u, place = integer("u"), dimension("P")
ARE_BITS = every(d, lambda i: (bits[i] == 0) | (bits[i] == 1))
digit, rest = u // place % 2, u % place


@proves(
    Claim(
        "the next binary digit",
        [u, place],
        conclusion=all_of(
            below(rest, place),
            ((digit == 0) & (u % (place * 2) == rest)) | ((digit == 1) & (u % (place * 2) == rest + place)),
        ),
    )
)
def next_digit(p: Proof) -> Theorem:
    return p.show(p.goal, p.show(u // (place * 2) == u // place // 2))


@proves(Claim("the number that bits spell", [d, bits], hypotheses=[ARE_BITS], conclusion=below(code, two_to_the(d))))
def in_range(p: Proof) -> Theorem:
    return p.induct(d, lambda k: below(as_int(upto(code, k)), two_to_the(k)))


U = matrix("U", d_out, w)


@proves(
    Claim(
        "a layer in which one unit fires",
        [d, d_out, w, W, e, U, bits, u],
        hypotheses=[below(u, w), every(w, lambda i: relu(hidden(TERMS, bits)[i]) == where(i == u, 1, 0))],
        conclusion=equal(on(FeedForward(hidden, U), bits), U.T[u]),
    )
)
def one_fires(p: Proof) -> Theorem:
    (fired,) = p.set_aside(p.hypotheses[-1])

    def output(inner: Proof, j: Int) -> list[Theorem]:
        terms = U[j].zip(hidden(TERMS, bits), lambda weight, t: weight * relu(t))
        added = inner.lemma(sum_except_at_one_index, w, terms, Vec.repeat(w, 0), u, using=[fired])
        return [inner.algebra(inner.goal, added, inner.apply(fired, u), inner.lemma(sum_of_zeros, w))]

    return p.each(p.goal, output)


def _boolean(p: Proof) -> Theorem:
    def parts(unit: Int) -> tuple[Real, Real]:
        """What unit u's weights make of x, and how many of its digits are 1."""
        pattern = built.binary_digits(d, unit)
        return pattern.map(lambda bit: 2 * bit - 1) @ bits, total(pattern)

    def activation(unit: Int) -> Real:
        agreement, ones = parts(unit)
        return relu(agreement + (1 - ones))

    ranged = p.lemma(in_range, d, bits)

    def one_unit(inner: Proof, unit: Int) -> list[Theorem]:
        agreement, ones = parts(unit)

        def so_far(k: Int) -> Prop:
            mismatches, same = upto(ones, k) - upto(agreement, k), unit % two_to_the(k) == upto(code, k)
            return below(as_int(upto(code, k)), two_to_the(k)) & (
                ((mismatches == 0) & same) | ((mismatches >= 1) & ~same)
            )

        def hints(step: Proof, k: Int) -> list[Theorem]:
            folds = (two_to_the(d), code, agreement, ones)
            unfolded = [kernel.unfold(fold.bare.op, entries(fold), k) for fold in folds]
            known = [
                step.show(so_far(k) & (k >= 0)),
                step.apply(ARE_BITS, k),
                step.lemma(next_digit, unit, two_to_the(k)),
            ]
            doubled = step.algebra(two_to_the(k + 1) == two_to_the(k) * 2, known[0], unfolded[0])
            same = kernel.congruence(unit % two_to_the(k + 1), unit % (two_to_the(k) * 2), doubled)
            return [step.algebra(step.goal, doubled, same, *known, *unfolded[1:])]

        return [inner.induct(d, so_far, hints), inner.show(unit % two_to_the(d) == unit)]

    units = p.each(
        every(two_to_the(d), lambda unit: activation(unit) == where(unit == code, 1, 0)),
        one_unit,
        why="Unit u sees 1 minus the Hamming distance between x and the digits of u",
    )
    layer = built.boolean_layer(d, table)
    first = cast("Affine[Real]", layer.hidden)
    weights = (first.weight, first.bias, layer.output)
    return p.lemma(
        one_fires,
        d,
        d_out,
        two_to_the(d),
        *weights,
        bits,
        code,
        using=[units, ranged],
        why="So one unit is 1, and it writes its row",
    )


def arguments() -> Iterator[Argument]:
    yield in_parts(
        stated.step(built.step_layer, built.step_layer(), built.zero_test_layer()),
        "Up to α both units are 0, and from β on they differ by 1",
        "No integer lies between −1 and 0",
        "The three units make a tent of height u on [−u, u]",
    )
    yield in_parts(stated.minmax(built.minmax_layer()), "By cases, since s = relu(s) − relu(−s)")
    yield in_parts(
        stated.conditional(built.if_layer),
        "With t = 1 the first units hold a − α, and the others are off",
        "With t = 0 the first units are off, and the others hold b − α",
    )
    yield in_parts(stated.cancel(built.cancel_residual), "The new units write relu(−x) − relu(x), which is −x")
    yield Argument(stated.boolean(built.boolean_layer), _boolean)
