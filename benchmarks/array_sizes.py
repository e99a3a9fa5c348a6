"""How the time to state and print a claim grows with its arrays. Run: python benchmarks/array_sizes.py"""

import time

import numpy as np

from attnproof.spec import Claim, Vec, dimension, matrix, real, softmax, total, vector

RANDOM = np.random.default_rng(0)


def long_vector(size):
    s = vector("s", size)
    return Claim("c", [s], conclusion=softmax(s) @ s <= s.max())


def entry_by_entry(size):
    s = vector("s", size)
    return Claim("c", [s], conclusion=total(Vec(size, lambda i: s[i] / (i + 1))) <= total(abs(s)))


def known_weights(size):
    side = round(size**0.5)
    W, x = RANDOM.normal(size=(side, side)), vector("x", side)
    return Claim("c", [x], conclusion=(np.maximum(W @ x, 0) @ W <= 1).all())


def squarings(size):
    t = s = real("t")
    for _ in range(size):
        s = s * s
    return Claim("c", [t], conclusion=s >= 0)


def matrix_squarings(size):
    n = dimension("n")
    A = B = matrix("A", n, n)
    for _ in range(size):
        B = B @ B
    return Claim("c", [n, A], conclusion=B[0, 0] >= 0)


CASES = [
    ("softmax of a vector", long_vector, 1000),
    ("a vector built entry by entry", entry_by_entry, 1000),
    ("a matrix of known weights, in entries", known_weights, 64 * 64),
    ("squarings of a number", squarings, 40),
    ("squarings of a matrix", matrix_squarings, 40),
]


def seconds(state, size):
    start = time.process_time()
    claim = state(size)
    claim.text(), claim.latex(), str(claim.statement)
    return time.process_time() - start


def main():
    print("| claim | size | CPU s | at ten times the size | ratio |\n| --- | --- | --- | --- | --- |")
    for name, state, size in CASES:
        small, large = (min(seconds(state, k + extra) for extra in (0, -1, -2)) for k in (size, 10 * size))
        print(f"| {name} | {size} | {small:.2g} | {large:.2g} | {large / small:.1f} |", flush=True)


if __name__ == "__main__":
    main()
