"""Sums, products, extrema and norms of a vector, as terms."""

from typing import overload

from attnproof.spec.language.arithmetic import TERMS
from attnproof.spec.language.definitions import definition
from attnproof.spec.language.operators import sqrt
from attnproof.spec.language.terms import Int, Prop, Real, where
from attnproof.spec.language.vectors import Vec, expect_vector


@overload
def total(v: Vec[Int]) -> Int: ...
@overload
def total(v: Vec[Real]) -> Real: ...
def total(v: Vec[Real]) -> Real:
    """The sum of the entries, which is 0 if there is none.

    >>> from attnproof.spec import dimension, vector
    >>> total(vector("v", dimension("n")))
    Σ[i < n](v[i])
    """
    return TERMS.sum(v)


def product(v: Vec[Real]) -> Real:
    """The product of the entries, which is 1 if there is none.

    >>> from attnproof.spec import vector
    >>> product(vector("v", 2))
    v[0]*v[1]
    """
    return TERMS.prod(v)


def greatest(v: Vec[Real]) -> Real:
    """The greatest entry. There must be one.

    >>> from attnproof.spec import dimension, vector
    >>> greatest(vector("v", dimension("n")))
    max[i < n](v[i])
    """
    return TERMS.greatest(v)


@definition("least")
def least(v: Vec[Real]) -> Real:
    """The least entry. There must be one.

    >>> from attnproof.spec import dimension, vector
    >>> least(vector("v", dimension("n")))
    least(v)
    """
    return -greatest(-v)


def count(v: Vec[Prop]) -> Int:
    """How many of the propositions hold.

    >>> from attnproof.spec import dimension, vector
    >>> count(vector("v", dimension("n")).map(lambda t: t > 0))
    Σ[i < n](1 if 0 < v[i] else 0)
    """
    return total(expect_vector(v).map(lambda p: where(p, 1, 0)))


def dot(u: Vec[Real], v: Vec[Real]) -> Real:
    """The inner product, which ``u @ v`` also gives.

    >>> dot(Vec.of([0.1, 2]), Vec.of([3, 4]))
    0.1*3 + 2*4
    """
    return TERMS.dot(expect_vector(u), expect_vector(v))


def norm(v: Vec[Real]) -> Real:
    """The maximum norm, max |vᵢ|.

    >>> from attnproof.spec import vector
    >>> norm(vector("v", 2))
    max(abs(v[0]), abs(v[1]))
    """
    return TERMS.norm(expect_vector(v))


@definition("‖·‖₁")
def norm1(v: Vec[Real]) -> Real:
    """The ℓ₁ norm, Σ |vᵢ|.

    >>> from attnproof.spec import dimension, vector
    >>> norm1(vector("v", dimension("n")))
    ‖v‖₁
    """
    return total(expect_vector(v).map(abs))


@definition("‖·‖₂")
def norm2(v: Vec[Real]) -> Real:
    """The Euclidean norm, √Σ vᵢ².

    >>> from attnproof.spec import dimension, vector
    >>> norm2(vector("v", dimension("n")))
    ‖v‖₂
    """
    return sqrt(dot(v, v))


def distance(u: Vec[Real], v: Vec[Real]) -> Real:
    """‖u − v‖ in the maximum norm.

    >>> distance(Vec.of([0.3]), Vec.of([0.1]))
    abs(0.3 - 0.1)
    """
    return TERMS.distance(expect_vector(u), expect_vector(v))
