"""Contexts of ReLU attention from a vocabulary of three tokens, in which only the positions make the keys differ."""

from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from attnproof.impl.models.exact_context import Context

VOCABULARY = (-1, 0, 1)  # the tokens' y-parts; each x-part is 0


def _mirrored(i: int, base: int) -> Fraction:
    """The digits of i, mirrored in the point."""
    return Fraction(i % base + _mirrored(i // base, base), base) if i else Fraction(0)


def position(i: int) -> tuple[Fraction, Fraction]:
    """Point i of Halton's sequence in the bases 2 and 3, which is dense in the square [−1, 1]²."""
    return 2 * _mirrored(i, 2) - 1, 2 * _mirrored(i, 3) - 1


def spelt(words: list[int], gain: Fraction) -> Context:
    """The context of these tokens, by their places in the vocabulary, in a head whose value weight is `gain`."""
    return Context([position(i) for i in range(len(words))], [gain * VOCABULARY[word] for word in words], "relu")


def chosen_words(x: NDArray[np.float64], target: NDArray[np.float64], length: int, gain: Fraction) -> list[int]:
    """Start from zeros, and make the one change of a token that most lowers the squared error, while any does."""
    keys = np.array([position(i) for i in range(length)], dtype=float)
    units = float(gain) * np.maximum(keys[:, :1] * x + keys[:, 1:], 0)
    sizes, values, residual = (units * units).sum(axis=1), np.zeros(length), target.copy()
    while True:
        overlaps = units @ residual
        savings = np.where(abs(values + np.sign(overlaps)) <= 1, 2 * abs(overlaps) - sizes, 0)
        best = savings.argmax()
        if not savings[best] > 1e-12:
            return [VOCABULARY.index(round(value)) for value in values]
        values[best] += np.sign(overlaps[best])
        residual -= np.sign(overlaps[best]) * units[best]
