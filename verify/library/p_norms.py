"""The ℓₚ norm for a real p ≥ 1: Hölder's inequality, and the vector at which it is an equality."""

from attnproof.spec import (
    Int,
    Real,
    Vec,
    all_of,
    dimension,
    every,
    exists,
    forall,
    integer,
    norm1,
    norm2,
    real,
    sign,
    sqrt,
    total,
    vector,
    where,
)
from attnproof.spec.language.folds import p_norm
from attnproof.spec.language.terms import Prop, below, number
from attnproof.spec.language.variables import ArrayVariable
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.entrywise import added_up, at_each, given, there
from attnproof.verify.library.real_powers import (
    conjugate,
    p_,
    power_above_a_tangent,
    power_keeps_order,
    power_nonnegative,
    power_of_1,
    power_of_a_power,
    power_of_a_real_product,
    power_of_a_real_sum,
    q,
    young,
)
from attnproof.verify.library.sums import sum_of_nonnegatives, sum_triangle
from attnproof.verify.prover.driver import Effort
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.steps import last_part
from attnproof.verify.prover.theorems import theorem
from attnproof.verify.prover.uses import Use

n, t, c = dimension("n"), integer("t"), real("c")
u, v, z, a, b = (vector(name, n) for name in "uvzab")
size, powers, two = p_norm(v, p_), abs(v) ** p_, number(2)


@theorem(
    "norm to the power p",
    [n, v, p_],
    all_of(size >= 0, size**p_ == total(powers), every(n, lambda i: abs(v[i]) <= size)),
    [p_ >= 1],
)
def p_norm_raised(p: Proof) -> Theorem:
    positive, above = kernel.conjuncts(p.lemma(sum_of_nonnegatives, n, powers))
    signed = p.algebra(size >= 0, p.lemma(power_nonnegative, total(powers), 1 / p_, using=[positive]))
    undone = p.lemma(power_of_a_power, total(powers), 1 / p_, p_, 1, using=[positive])
    raised = p.algebra(size**p_ == total(powers), undone)

    def entry(i: Int) -> list[Theorem]:
        return [there(above, i), raised, p.lemma(power_keeps_order, abs(v[i]), size, p_, using=[signed])]

    return kernel.conjoin(signed, raised, at_each(p, [n], lambda i: abs(v[i]) <= size, entry))


@theorem("norm at most a number", [n, v, p_, c], size <= c, [p_ >= 1, c >= 0, total(powers) <= c**p_])
def p_norm_at_most(p: Proof) -> Theorem:
    signed, raised, _ = kernel.conjuncts(p.lemma(p_norm_raised, n, v, p_))
    return p.show(p.goal, raised, p.lemma(power_keeps_order, size, c, p_, using=[signed]))


_scales = every(n, lambda i: (a[i] >= 0) & (abs(v[i]) == size * a[i]))


@theorem(
    "norm times a unit vector",
    [n, v, p_],
    exists([a], all_of(_scales, size >= 0, total(a**p_) <= 1, size * total(a**p_) == size)),
    [p_ >= 1],
    effort=Effort.QUICK,
)
def multiple_of_a_unit_vector(p: Proof) -> Theorem:
    signed, raised, above = kernel.conjuncts(p.lemma(p_norm_raised, n, v, p_))
    unit = where(size > 0, abs(v) / size, 0)
    each = at_each(p, [n], lambda i: (unit[i] >= 0) & (abs(v[i]) == size * unit[i]), lambda i: [there(above, i)])
    p.exhibit(unit)
    p.may_suppose(size > 0)

    def entry(i: Int) -> list[Theorem]:
        return [there(each, i), p.lemma(power_of_a_real_product, size, unit[i], p_)]

    scaled = added_up(p, powers, "eq", [(size**p_, unit**p_)], entry)
    return kernel.conjoin(each, signed, p.algebra(total(unit**p_) == 1, scaled, raised, p.show(size**p_ > 0)))


def _unit(p: Proof, entries: Vec[Real], exponent: Real, name: ArrayVariable[Real]) -> tuple[Theorem, list[Theorem]]:
    each, *whole = kernel.conjuncts(p.obtain(p.lemma(multiple_of_a_unit_vector, n, entries, exponent), name))
    return each, whole


@theorem(
    "norm Hölder for p and q", [n, u, v, p_, q], abs(u @ v) <= p_norm(u, p_) * p_norm(v, q), conjugate, use=Use.ESTIMATE
)
def hoelder(p: Proof) -> Theorem:
    (first, of_a), (second, of_b) = _unit(p, u, p_, a), _unit(p, v, q, b)
    both, known = p_norm(u, p_) * p_norm(v, q), given(p)

    def by_young(i: Int) -> list[Theorem]:
        return [p.lemma(young, a[i], b[i], p_, q, using=[there(first, i), there(second, i)]), *known[1:3]]

    units = added_up(p, a * b, "le", [(1 / p_, a**p_), (1 / q, b**q)], by_young)
    small = p.algebra(a @ b <= 1, units, of_a[1], of_b[1], *known)
    scaled = added_up(p, abs(u * v), "eq", [(both, a * b)], lambda i: [there(first, i), there(second, i)])
    return p.algebra(p.goal, p.lemma(sum_triangle, n, u * v), scaled, small, of_a[0], of_b[0])


_dual = sign(v) * a ** (p_ - 1)


def _attained(p: Proof) -> tuple[Theorem, list[Theorem], Theorem]:
    """Offer sign(v)·(|v|/‖v‖)ᵖ⁻¹, whose product with v is ‖v‖."""
    each, whole = _unit(p, v, p_, a)
    p.exhibit(_dual)

    def entry(i: Int) -> list[Theorem]:
        return [there(each, i), p.lemma(power_of_a_real_sum, a[i], 1, p_ - 1, p_, using=[there(each, i)])]

    return each, whole, p.algebra(_dual @ v == size, added_up(p, _dual * v, "eq", [(size, a**p_)], entry), whole[2])


def _dual_entry(p: Proof, each: Theorem, i: Int) -> Theorem:
    signed = p.lemma(power_nonnegative, a[i], p_ - 1, using=[there(each, i)])
    return p.algebra(abs(_dual[i]) <= a[i] ** (p_ - 1), signed)


def is_supported(of_v: Real, of_u: Real) -> Prop:
    """Some linear form is at most the norm everywhere, whatever the signs, and equals it at v."""
    return exists([z], (z @ v == of_v) & forall([u], abs(z) @ abs(u) <= of_u))


@theorem("norm supporting vector, ℓₚ", [n, v, p_], is_supported(size, p_norm(u, p_)), [p_ >= 1])
def p_norm_supported(p: Proof) -> Theorem:
    first, of_a, attained = _attained(p)
    last_part(p, attained)
    p.fix(u)
    second, of_b = _unit(p, u, p_, b)
    mixed, other = a ** (p_ - 1) * b, p_norm(u, p_)

    def tangent(i: Int) -> list[Theorem]:
        return [p.lemma(power_above_a_tangent, a[i], b[i], p_, using=[there(first, i), there(second, i)])]

    units = added_up(p, mixed, "le", [(1, b**p_), (p_ - 1, a**p_)], tangent, p_)
    small = p.algebra(total(mixed) <= 1, units, of_a[1], of_b[1], *given(p))
    scaled = added_up(
        p, abs(_dual) * abs(u), "le", [(other, mixed)], lambda i: [_dual_entry(p, first, i), there(second, i), of_b[0]]
    )
    return p.algebra(p.goal, scaled, small, of_b[0])


@theorem("norm dual vector", [n, v, p_, q], exists([z], (z @ v == size) & (p_norm(z, q) <= 1)), conjugate)
def dual_vector(p: Proof) -> Theorem:
    each, whole, attained = _attained(p)
    exponents = p.algebra(p_ == (p_ - 1) * q, *given(p))

    def entry(i: Int) -> list[Theorem]:
        known = [there(each, i), exponents, below_it := _dual_entry(p, each, i)]
        order = p.lemma(power_keeps_order, abs(_dual[i]), a[i] ** (p_ - 1), q, using=[below_it])
        return [below_it, order, p.lemma(power_of_a_power, a[i], p_ - 1, q, p_, using=known)]

    small = [added_up(p, abs(_dual) ** q, "le", [(1, a**p_)], entry), whole[1], p.use(power_of_1, q)]
    raised = p.algebra(total(abs(_dual) ** q) <= number(1) ** q, *small)
    return kernel.conjoin(attained, p.lemma(p_norm_at_most, n, _dual, q, 1, using=[raised]))


def one_hot(length: Int, place: Int) -> Vec[Real]:
    return Vec(length, lambda i: where(i == place, 1, 0))


@theorem("sum of one entry", [n, v, t], v @ one_hot(n, t) == v[t], [below(t, n)])
def sum_of_one_entry(p: Proof) -> Theorem:
    return p.induct(n, lambda k: v[:k] @ one_hot(k, t) == where(t < k, v[t], 0))


p_norm_of_one_hot = theorem(
    "norm of a one-hot vector, ℓₚ",
    [n, t, p_],
    p_norm(one_hot(n, t), p_) <= 1,
    [p_ >= 1, below(t, n)],
    effort=Effort.QUICK,
)


p_norm_at_1 = theorem("norm ℓ₁", [n, v], p_norm(v, number(1)) == norm1(v), use=Use.REWRITE, effort=Effort.QUICK)


p_norm_squared = theorem(
    "norm squared", [n, v], (p_norm(v, two) >= 0) & (p_norm(v, two) ** 2 == v @ v), effort=Effort.QUICK
)


@theorem("norm ℓ₂", [n, v], p_norm(v, two) == norm2(v), use=Use.REWRITE)
def p_norm_at_2(p: Proof) -> Theorem:
    return p.algebra(p.goal, p.lemma(p_norm_squared, n, v), kernel.expand(norm2(v)))


p_norm_as_a_sum = theorem("norm ℓ₁ as a sum", [n, v], p_norm(v, number(1)) == total(abs(v)), effort=Effort.QUICK)
p_norm_as_a_square = theorem(
    "norm squared as an inner product", [n, v], p_norm(v, two) ** 2 == v @ v, by=lambda p: p.lemma(p_norm_squared, n, v)
)
SPELLINGS = [  # the other ways in which the ℓ₁ and ℓ₂ norms are typed
    p_norm_at_1,
    p_norm_at_2,
    p_norm_as_a_sum,
    theorem("norm ℓ₂ by an inner product", [n, v], p_norm(v, two) == sqrt(v @ v), effort=Effort.QUICK),
    theorem("norm ℓ₂ by squares", [n, v], p_norm(v, two) == sqrt(total(v**2)), effort=Effort.QUICK),
]
