"""Products of arrays, and the matrices that are built from vectors and diagonals."""

from __future__ import annotations

import operator
import re
from collections.abc import Mapping, Sequence
from functools import reduce

from attnproof.spec.errors import InputError
from attnproof.spec.language.arrays.entries import Entries, choice
from attnproof.spec.language.arrays.entrywise import arithmetic, broadcast, require_a_number, within
from attnproof.spec.language.arrays.reading import alike, symbolic, taken
from attnproof.spec.language.arrays.shapes import reshaped
from attnproof.spec.language.indices import (
    Index,
    LengthMismatch,
    as_count,
    as_index,
    as_int,
    is_literal,
    same_length,
    shape_text,
    times,
)
from attnproof.spec.language.terms import FALSE, Real, Term, apply, number


def _factors(*operands: object) -> list[Entries]:
    arrays = alike(*map(taken, operands))
    require_a_number(*arrays)
    return arrays


def matrix_product(left: object, right: object) -> Entries:
    """``left @ right``. Axes before the last two are a batch."""
    a, b = _factors(left, right)
    if not a.ndim or not b.ndim:
        raise TypeError("expected a vector or a matrix on each side of @, not a number; write * to scale")
    n, m = a.lengths[-1], b.lengths[-min(2, b.ndim)]
    if not same_length(n, m):
        shapes = f"{shape_text(a.lengths)} and {shape_text(b.lengths)}"
        raise LengthMismatch(f"the shapes {shapes} have no product, since the lengths {n} and {m} differ; is .T meant?")
    batch, rows, columns = broadcast(a.lengths[:-2], b.lengths[:-2]), a.lengths[-2:-1], b.lengths[1:][-1:]

    def entry(*index: Index) -> Term:
        which, i, j = index[: len(batch)], index[len(batch) :][: len(rows)], index[len(batch) + len(rows) :]
        in_a, in_b = within(a.lengths[:-2], which), within(b.lengths[:-2], which)
        return a.fold("sum", n, lambda k: a.number(*in_a, *i, k) * b.number(*in_b, k, *j))

    return a.like([*batch, *rows, *columns], entry).typed_as_one("vector @" if a.ndim == 1 else "@", a, b)


def dot_product(left: object, right: object) -> Entries:
    """NumPy's `dot`, where it is ``*`` or ``@``."""
    a, b = taken(left), taken(right)
    if a.ndim > 1 and b.ndim > 2:
        raise InputError("dot of a stack of matrices is not their product; write @ or einsum()")
    return matrix_product(a, b) if a.ndim and b.ndim else arithmetic("mul", a, b)


def outer_product(left: object, right: object) -> Entries:
    given = _factors(left, right)
    u, v = (array if array.ndim == 1 else reshaped(array, [-1]) for array in given)
    return u.like([*u.lengths, *v.lengths], lambda i, j: u.number(i) * v.number(j)).typed_as_one("outer", *given)


def kronecker_product(left: object, right: object) -> Entries:
    given = _factors(left, right)
    ndim = max(array.ndim for array in given)
    a, b = (x if x.ndim == ndim else reshaped(x, [*[1] * (ndim - x.ndim), *x.lengths]) for x in given)

    def entry(*index: Index) -> Term:
        pairs = list(zip(index, b.lengths, strict=True))
        return a.number(*(i // n for i, n in pairs)) * b.number(*(i % n for i, n in pairs))

    lengths = [times(as_count(m), as_count(n)) for m, n in zip(a.lengths, b.lengths, strict=True)]
    return a.like(lengths, entry).typed_as_one("kron", *given)


def einstein_sum(subscripts: str, *operands: object) -> Entries:
    """Each letter is an index. Those that the result does not keep are summed over."""
    if not operands:
        raise InputError('einsum takes subscripts and arrays, as in einsum("ij,j->i", A, x)')
    arrays = _factors(*operands)
    inputs, output = _letters(subscripts, arrays)
    lengths: dict[str, Index] = {}
    for letters, array in zip(inputs, arrays, strict=True):
        for letter, n in zip(letters, array.lengths, strict=True):
            if not same_length(n, array.lengths[letters.index(letter)]):
                raise LengthMismatch(
                    f"the diagonal {letter}{letter} needs equal lengths in {shape_text(array.lengths)}"
                )
            lengths[letter] = broadcast([lengths.get(letter, 1)], [n])[0]

    def summed(fixed: Mapping[str, Index], left: Sequence[str]) -> Real:
        if left:
            return arrays[0].fold("sum", lengths[left[0]], lambda i: summed({**fixed, left[0]: i}, left[1:]))
        places = (within(a.lengths, [fixed[c] for c in letters]) for letters, a in zip(inputs, arrays, strict=True))
        return reduce(operator.mul, [array.number(*place) for array, place in zip(arrays, places, strict=True)])

    hidden = [letter for letter in lengths if letter not in output]
    result = arrays[0].like([lengths[c] for c in output], lambda *i: summed(dict(zip(output, i, strict=True)), hidden))
    return result.typed_as_one("einsum", f"'{subscripts}'", *arrays)


def _letters(subscripts: str, arrays: Sequence[Entries]) -> tuple[list[list[str]], list[str]]:
    """The indices of each operand and of the result. Those that "..." stands for are numbered from the right."""
    word = r"[a-zA-Z]*(?:\.\.\.)?[a-zA-Z]*"
    if not isinstance(subscripts, str) or not re.fullmatch(
        rf"{word}(,{word})*(->{word})?", subscripts := subscripts.replace(" ", "")
    ):
        raise InputError(f'the subscripts of einsum are letters, as in "ij,j->i", not {subscripts!r:.40}')
    given, arrow, wanted = subscripts.partition("->")
    if len(words := given.split(",")) != len(arrays):
        raise InputError(f"the subscripts {subscripts} are for {len(words)} arrays, not {len(arrays)}")

    def spelt(text: str, unnamed: int) -> list[str]:
        before, dots, after = text.partition("...")
        return [*before, *(str(k) for k in range(unnamed if dots else 0, 0, -1)), *after]

    inputs = [spelt(text, array.ndim - len(text) + 3) for text, array in zip(words, arrays, strict=True)]
    for text, letters, array in zip(words, inputs, arrays, strict=True):
        if len(letters) != array.ndim:
            raise LengthMismatch(f"the subscripts {text} do not fit the shape {shape_text(array.lengths)}")
    unnamed = max(sum(letter.isdigit() for letter in letters) for letters in inputs)
    once = sorted(c for c in given if c.isalpha() and given.count(c) == 1)
    output = spelt(wanted if arrow else "..." + "".join(once), unnamed)
    is_known = all(c.isdigit() or c in given for c in output) and len(set(output)) == len(output)
    if not is_known or (arrow and unnamed and "..." not in wanted):
        raise InputError(f"the result of {subscripts} must name indices of the operands, each once, and any ...")
    return inputs, output


def triangle(name: str, operand: object, k: Index) -> Entries:
    """The "tril" or "triu": 0 above, or below, the k-th diagonal of the last two axes."""
    array, k = symbolic(operand), as_index(k)
    if array.ndim < 2:
        raise InputError(f"{name} takes a matrix, not the shape {shape_text(array.lengths)}")

    def entry(*index: Index) -> Term:
        i, j = as_int(index[-2]) if is_literal(k, 0) else as_int(index[-2]) + k, index[-1]
        zero = FALSE if array.holds_truths else number(0)
        return choice(i >= j if name == "tril" else i <= j, lambda: array.at(*index), lambda: zero)

    return array.like(array.lengths, entry).typed_as_one(name, array, *[k] * (not is_literal(k, 0)))


def diagonal(operand: object, k: int) -> Entries:
    """The k-th diagonal of a matrix, or the matrix with a vector on that diagonal."""
    array, k = symbolic(operand), operator.index(k)
    down, right = max(-k, 0), max(k, 0)

    def shifted(i: Index, by: int) -> Index:
        return i + by if by > 0 else i - -by if by else i

    def entry(i: Index, j: Index) -> Term:
        zero = FALSE if array.holds_truths else number(0)
        return choice(shifted(i, k) == j, lambda: array.at(j if down else i), lambda: zero)

    if array.ndim == 1:
        result = array.like([shifted(as_count(array.lengths[0]), abs(k))] * 2, entry)
    elif array.ndim == 2:
        m, n = shifted(array.lengths[0], -down), shifted(array.lengths[1], -right)
        length = max(0, min(m, n)) if isinstance(m, int) and isinstance(n, int) else _shorter(m, n)
        result = array.like([length], lambda i: array.at(shifted(i, down), shifted(i, right)))
    else:
        raise InputError(f"diag takes a vector or a matrix, not the shape {shape_text(array.lengths)}")
    return result.typed_as_one("diag", array, *[k] * (k != 0))


def _shorter(m: Index, n: Index) -> Index:
    return m if same_length(m, n) else as_int(apply("min", m, n))
