"""Predicates of real analysis. The named facts of the kernel give them their textbook meaning."""

from collections.abc import Callable
from typing import TypeAlias

from attnproof.spec.language.binders import fresh
from attnproof.spec.language.indices import Index, as_int
from attnproof.spec.language.quantifiers import every, exists, forall
from attnproof.spec.language.terms import TRUE, Number, Prop, Real, Term, expect, implies, make, number
from attnproof.spec.language.variables import of_real, of_vector, vector
from attnproof.spec.language.vectors import Vec

Set: TypeAlias = Callable[[Vec[Real]], Prop]
Activation: TypeAlias = Callable[[Real], Real]


def named(name: str, *args: Term) -> Prop:
    return expect(Prop, make("named", args, name))


def everywhere(_: Vec[Real]) -> Prop:
    return TRUE


def continuous(d: Index, f: Callable[[Vec[Real]], Real | Vec[Real]], on: Set = everywhere) -> Prop:
    """f, or each of its coordinates, is continuous on the subset `on` of ℝ^d.

    >>> continuous(1, lambda x: abs(x[0]))
    continuous(1, x ↦ abs(x[0]))
    """
    value = f(vector("x", d))
    if isinstance(value, Vec):
        return every(value.length, lambda j: continuous(d, lambda x: _coordinate(f(x), j), on))
    return named("continuous", as_int(d), of_vector(d, on), of_vector(d, f))


def _coordinate(value: Real | Vec[Real], j: Index) -> Real:
    return value[j] if isinstance(value, Vec) else value


def compact(d: Index, region: Set) -> Prop:
    """The region is a compact subset of ℝ^d.

    >>> compact(1, lambda x: abs(x[0]) <= 1)
    compact(1, x ↦ abs(x[0]) <= 1)
    """
    return named("compact", as_int(d), of_vector(d, region))


def derivative(f: Activation, at: Number, slope: Number) -> Prop:
    """f is differentiable at this point, with this slope."""
    return named("derivative", of_real(f), number(at), number(slope))


def polynomial(sigma: Activation) -> Prop:
    return named("polynomial", of_real(sigma))


def piecewise_continuous(sigma: Activation) -> Prop:
    return named("piecewise continuous", of_real(sigma))


def locally_bounded(sigma: Activation) -> Prop:
    radius, bound, t = (expect(Real, fresh(name, "real")) for name in "RMt")
    return forall([radius], exists([bound], forall([t], implies(abs(t) <= radius, abs(sigma(t)) <= bound))))
