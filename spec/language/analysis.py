"""Predicates of real analysis. The named facts of the kernel give them their textbook meaning."""

from collections.abc import Callable
from typing import TypeAlias

from attnproof.spec.language.quantifiers import every, exists, forall, of_real, of_vector, reals, vector
from attnproof.spec.language.terms import TRUE, Prop, Real, Term, expect, implies, make
from attnproof.spec.language.vectors import Index, Vec, as_int

Set: TypeAlias = Callable[[Vec[Real]], Prop]
Activation: TypeAlias = Callable[[Real], Real]


def named(name: str, *args: Term) -> Prop:
    return expect(Prop, make("named", args, name))


def everywhere(_: Vec[Real]) -> Prop:
    return TRUE


def continuous(d: Index, f: Callable[[Vec[Real]], Real | Vec[Real]], on: Set = everywhere) -> Prop:
    """f, or each of its coordinates, is continuous on the subset `on` of ℝ^d."""
    value = f(vector("x", d))
    if isinstance(value, Vec):
        return every(value.length, lambda j: continuous(d, lambda x: _coordinate(f(x), j), on))
    return named("continuous", as_int(d), of_vector(d, on), of_vector(d, f))


def _coordinate(value: Real | Vec[Real], j: Index) -> Real:
    return value[j] if isinstance(value, Vec) else value


def compact(d: Index, region: Set) -> Prop:
    return named("compact", as_int(d), of_vector(d, region))


def polynomial(sigma: Activation) -> Prop:
    return named("polynomial", of_real(sigma))


def piecewise_continuous(sigma: Activation) -> Prop:
    return named("piecewise continuous", of_real(sigma))


def locally_bounded(sigma: Activation) -> Prop:
    radius, bound, t = reals("R M t")
    return forall([radius], exists([bound], forall([t], implies(abs(t) <= radius, abs(sigma(t)) <= bound))))
