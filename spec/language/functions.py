"""NumPy's functions on arrays, for claims. Each takes terms, a `Vec`, nested lists, or an array of NumPy or PyTorch."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from typing import cast, overload

from attnproof.spec.errors import InputError
from attnproof.spec.language import terms
from attnproof.spec.language.arrays import entrywise, products, reductions, shapes
from attnproof.spec.language.arrays.entries import Entries
from attnproof.spec.language.arrays.indexing import guarded
from attnproof.spec.language.arrays.reading import symbolic
from attnproof.spec.language.arrays.reductions import Axes, options
from attnproof.spec.language.arrays.symbolic import built, notation
from attnproof.spec.language.floats import binary_value
from attnproof.spec.language.indices import Index, as_index, as_int, as_length, is_literal, minus, plus, times
from attnproof.spec.language.operators import exp, log
from attnproof.spec.language.terms import TRUE, Int, Number, Prop, Real, Term, number
from attnproof.spec.language.vectors import E, Matrix, Operand, Vec, value_of, vec


def _number_or_array(content: Entries) -> Vec[Real]:
    return cast("Vec[Real]", value_of(content))


@overload
def where(condition: Prop | bool, then: Int | int, otherwise: Int | int) -> Int: ...
@overload
def where(condition: Prop | bool, then: Number, otherwise: Number) -> Real: ...
@overload
def where(condition: Vec[Prop], then: Operand, otherwise: Operand) -> Vec[Real]: ...
@overload
def where(condition: Matrix[Prop], then: Operand, otherwise: Operand) -> Matrix[Real]: ...
@overload
def where(condition: Prop | bool, then: Vec[E], otherwise: Operand) -> Vec[E]: ...
def where(condition: object, then: object, otherwise: object) -> object:
    """`then` where the condition holds, and else `otherwise`. Only the chosen one must be defined.

    >>> where(real("x") > 0, 1, 0), where(vector("v", dimension("n")) > 0, 1, 0)
    (1 if 0 < x else 0, where(0 < v, 1, 0))
    """
    if isinstance(condition, Prop) and isinstance(then, Real | int) and isinstance(otherwise, Real | int):
        return terms.where(condition, then, otherwise)
    return value_of(entrywise.selection(condition, then, otherwise))


@overload
def exact(value: float) -> Real: ...
@overload
def exact(value: Iterable[object]) -> Vec[Real]: ...
def exact(value: object) -> object:
    """A float, or an array of them, at its binary value.

    >>> exact(0.1)
    0.1000000000000000055511151231257827021181583404541015625
    """
    return value_of(symbolic(value, binary_value))


def _filled(name: str, shape: Index | Sequence[Index], value: int) -> Vec[Real]:
    lengths = [as_length(n) for n in (shape if isinstance(shape, Sequence) else [shape])]
    typed = lengths[0] if len(lengths) == 1 else notation("tuple", *lengths)
    return _number_or_array(built(lengths, lambda *_: number(value)).typed_as(name, typed))


@overload
def zeros(shape: tuple[Index, Index]) -> Matrix[Real]: ...
@overload
def zeros(shape: Index | list[Index]) -> Vec[Real]: ...
def zeros(shape: Index | Sequence[Index]) -> object:
    """The array of this length, or tuple of lengths, whose entries are 0.

    >>> zeros((dimension("n"), 2))
    zeros((n, 2))
    """
    return _filled("zeros", shape, 0)


@overload
def ones(shape: tuple[Index, Index]) -> Matrix[Real]: ...
@overload
def ones(shape: Index | list[Index]) -> Vec[Real]: ...
def ones(shape: Index | Sequence[Index]) -> object:
    """The array of this length, or tuple of lengths, whose entries are 1.

    >>> ones(2)
    Vec([1, 1])
    """
    return _filled("ones", shape, 1)


def eye(rows: Index, columns: Index | None = None, k: Index = 0) -> Matrix[Real]:
    """The matrix with 1 on its k-th diagonal, and 0 elsewhere.

    >>> eye(2)
    Vec([Vec([1, 0]), Vec([0, 1])])
    """
    k, lengths = as_index(k), [rows, rows if columns is None else columns]
    array = built(lengths, lambda i, j: terms.where((i if is_literal(k, 0) else i + k) == j, 1, 0))
    return vec(array.typed_as_one("eye", *([rows] if columns is None and is_literal(k, 0) else [*lengths, k])))


def arange(start: Index, stop: Index | None = None, step: int = 1) -> Vec[Int]:
    """The integers from `start` up to `stop`, without it. ``arange(n)`` is 0, …, n − 1.

    >>> arange(1, 7, 2)
    Vec([1, 3, 5])
    """
    typed = [as_int(end) for end in (start, stop) if end is not None] + [as_int(step)] * (step != 1)
    first, end = map(as_index, (0, start) if stop is None else (start, stop))
    if (stride := abs(operator.index(step))) == 0:
        raise InputError("the step of arange cannot be 0")
    span = minus(first, end) if step < 0 else end if is_literal(first, 0) else minus(end, first)
    length = span if stride == 1 else plus(span, stride - 1) // stride
    if isinstance(length, int):
        length = max(length, 0)
    elif length.op != "var":  # as that of a slice, it may be negative
        length = as_int(guarded([TRUE], length))

    def entry(i: Int) -> Term:
        return as_int(times(step, i) if is_literal(first, 0) else plus(first, times(step, i)))

    return vec(built([length], entry).typed_as("arange", *typed))


@overload
def diag(v: Matrix[Real], k: int = 0) -> Vec[Real]: ...
@overload
def diag(v: Vec[Real], k: int = 0) -> Matrix[Real]: ...
def diag(v: object, k: int = 0) -> object:
    """The matrix with a vector on its k-th diagonal, or that diagonal of a matrix.

    >>> diag(vector("v", 2))[1, 1]
    diag(v)[1, 1]
    """
    return vec(products.diagonal(v, k))


def trace(a: Matrix[Real]) -> Real:
    """The sum of a matrix's diagonal.

    >>> trace(matrix("A", dimension("n"), dimension("n")))
    trace(A)
    """
    if (array := symbolic(a)).ndim != 2:
        raise InputError('trace takes a matrix; for a stack of them, write einsum("hii->h", T)')
    return cast("Real", reductions.reduced("sum", products.diagonal(array, 0)).typed_as_one("trace", array).at())


def tril(m: Vec[E], k: Index = 0) -> Vec[E]:
    """With 0 above the k-th diagonal.

    >>> tril(ones((2, 2)))
    Vec([Vec([1, 0]), Vec([1, 1])])
    """
    return vec(products.triangle("tril", m, k))


def triu(m: Vec[E], k: Index = 0) -> Vec[E]:
    """With 0 below the k-th diagonal.

    >>> triu(ones((2, 2)), 1)
    Vec([Vec([0, 1]), Vec([0, 0])])
    """
    return vec(products.triangle("triu", m, k))


def outer(a: Vec[Real], b: Vec[Real]) -> Matrix[Real]:
    """The matrix of the products aᵢbⱼ.

    >>> outer(vector("u", dimension("n")), vector("v", dimension("m"))).shape
    (n, m)
    """
    return vec(products.outer_product(a, b))


def kron(a: Vec[E], b: Vec[E]) -> Vec[E]:
    """The Kronecker product.

    >>> kron(eye(dimension("n")), matrix("W", 2, 3)).shape
    (n*2, n*3)
    """
    return vec(products.kronecker_product(a, b))


def einsum(subscripts: str, *operands: object) -> Vec[Real]:
    """The product of the operands, summed over the letters that the result does not keep.

    >>> Q = matrix("Q", dimension("n"), dimension("d"))
    >>> einsum("id,jd->ij", Q, Q)
    einsum('id,jd->ij', Q, Q)
    """
    return _number_or_array(products.einstein_sum(subscripts, *operands))


def concatenate(arrays: Sequence[Vec[E]], axis: int = 0) -> Vec[E]:
    """The arrays one after the other, along an axis that they have.

    >>> concatenate([vector("v", dimension("n")), [1]]).shape
    (n + 1,)
    """
    return vec(shapes.concatenated(arrays, axis))


def stack(arrays: Sequence[E], axis: int = 0) -> Vec[E]:
    """Arrays of one shape side by side, along a new axis.

    >>> v = vector("v", dimension("n"))
    >>> stack([v, -v], axis=1).shape
    (n, 2)
    """
    return vec(shapes.stacked_along(arrays, axis))


def cumsum(a: Vec[E], axis: int | None = None) -> Vec[E]:
    """The sum up to each entry, with that entry. Without an axis, a matrix is read row by row.

    >>> cumsum(vector("v", dimension("n")))[-1]
    cumsum(v)[n - 1]
    """
    return vec(reductions.running("sum", symbolic(a), axis))


@overload
def argmax(a: Vec[object]) -> Int: ...
@overload
def argmax(a: Vec[object], axis: int | None, *, keepdims: bool = False) -> Vec[Int]: ...
def argmax(a: object, axis: int | None = None, *, keepdims: bool = False) -> object:
    """The first index of a greatest entry.

    >>> v = vector("v", dimension("n"))
    >>> v[argmax(v)]
    v[argmax(v)]
    """
    return value_of(reductions.reduced("argmax", symbolic(a), axis, keepdims))


@overload
def argmin(a: Vec[object]) -> Int: ...
@overload
def argmin(a: Vec[object], axis: int | None, *, keepdims: bool = False) -> Vec[Int]: ...
def argmin(a: object, axis: int | None = None, *, keepdims: bool = False) -> object:
    """The first index of a least entry.

    >>> argmin(matrix("A", dimension("n"), 2), axis=1).shape
    (n,)
    """
    return value_of(reductions.reduced("argmin", symbolic(a), axis, keepdims))


@overload
def logsumexp(a: Vec[object]) -> Real: ...
@overload
def logsumexp(a: Vec[object], axis: Axes, *, keepdims: bool = False) -> Vec[Real]: ...
def logsumexp(a: object, axis: Axes = None, *, keepdims: bool = False) -> object:
    """log Σ exp, over all the entries or along an axis.

    >>> logsumexp(vector("s", dimension("n")))
    logsumexp(s)
    """
    array = symbolic(a)
    sums = reductions.reduced("sum", entrywise.function("exp", exp, array), axis, keepdims)
    return value_of(entrywise.function("log", log, sums).typed_as_one("logsumexp", array, *options(axis, keepdims)))
