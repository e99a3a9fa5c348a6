"""Sums, products, extrema and norms of an array, as terms."""

from typing import cast, overload

from attnproof.spec.errors import InputError
from attnproof.spec.language.arithmetic import TERMS
from attnproof.spec.language.arrays.products import dot_product
from attnproof.spec.language.arrays.reading import symbolic
from attnproof.spec.language.arrays.reductions import reduced
from attnproof.spec.language.arrays.symbolic import single
from attnproof.spec.language.definitions import definition
from attnproof.spec.language.operators import sqrt
from attnproof.spec.language.terms import Int, Prop, Real
from attnproof.spec.language.vectors import Vec, expect_vector, value_of, vec


def _folded(name: str, v: Vec[object]) -> Real:
    return cast("Real", reduced(name, symbolic(expect_vector(v))).at())


def _vector(v: Vec[Real], what: str) -> Vec[Real]:
    if expect_vector(v).ndim != 1:
        raise InputError(
            f"{what} of a matrix is ambiguous: write np.linalg.norm(A) for Frobenius's, np.linalg.norm(A, axis=1) "
            "for each row's, or abs(A).max()"
        )
    return vec(symbolic(v))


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
    return _folded("sum", v)


def product(v: Vec[Real]) -> Real:
    """The product of the entries, which is 1 if there is none.

    >>> from attnproof.spec import vector
    >>> product(vector("v", 2))
    v[0]*v[1]
    """
    return _folded("prod", v)


def greatest(v: Vec[Real]) -> Real:
    """The greatest entry. There must be one.

    >>> from attnproof.spec import dimension, vector
    >>> greatest(vector("v", dimension("n")))
    max[i < n](v[i])
    """
    return _folded("max", v)


@definition("least")
def least(v: Vec[Real]) -> Real:
    """The least entry. There must be one.

    >>> from attnproof.spec import dimension, vector
    >>> least(vector("v", dimension("n")))
    least(v)
    """
    return -greatest(-expect_vector(v))


def count(v: Vec[Prop]) -> Int:
    """How many of the propositions hold.

    >>> from attnproof.spec import dimension, vector
    >>> count(vector("v", dimension("n")) > 0)
    Σ[i < n](1 if 0 < v[i] else 0)
    """
    if not symbolic(expect_vector(v)).holds_truths:
        raise TypeError("count takes truth values; for the entries that are not 0, write count(v != 0)")
    return cast("Int", _folded("sum", v))


def dot(u: Vec[Real], v: Vec[Real]) -> Real:
    """The inner product, which ``u @ v`` also gives.

    >>> dot(Vec.of([0.1, 2]), Vec.of([3, 4]))
    [0.1, 2] @ [3, 4]
    """
    return cast("Real", value_of(dot_product(symbolic(expect_vector(u)), symbolic(expect_vector(v)))))


def norm(v: Vec[Real]) -> Real:
    """The maximum norm, max |vᵢ|.

    >>> from attnproof.spec import vector
    >>> norm(vector("v", 2))
    ‖v‖∞
    """
    v = _vector(v, "norm")
    return cast("Real", single(TERMS.norm(v)).typed_as_one("norm ∞", v.content).at())


@definition("‖·‖₁")
def norm1(v: Vec[Real]) -> Real:
    """The ℓ₁ norm, Σ |vᵢ|.

    >>> from attnproof.spec import dimension, vector
    >>> norm1(vector("v", dimension("n")))
    ‖v‖₁
    """
    return total(abs(_vector(v, "norm1")))


@definition("‖·‖₂")
def norm2(v: Vec[Real]) -> Real:
    """The Euclidean norm, √Σ vᵢ².

    >>> from attnproof.spec import dimension, vector
    >>> norm2(vector("v", dimension("n")))
    ‖v‖₂
    """
    return sqrt(TERMS.dot(_vector(v, "norm2"), expect_vector(v)))


def distance(u: Vec[Real], v: Vec[Real]) -> Real:
    """‖u − v‖ in the maximum norm.

    >>> distance(Vec.of([0.3]), Vec.of([0.1]))
    ‖[0.3] - [0.1]‖∞
    """
    u, v = _vector(u, "distance"), _vector(v, "distance")
    return cast("Real", single(TERMS.distance(u, v)).typed_as_one("norm ∞", (u - v).content).at())
