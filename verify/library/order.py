"""Comparisons: moving terms across, scaling and squaring."""

from attnproof.spec import iff, reals
from attnproof.spec.language.terms import number, prop
from attnproof.verify.library.entries import lemma

a, b, c = reals("a b c")
zero = number(0)

for word, op in (("less", "lt"), ("at most", "le"), ("equal", "eq")):
    lemma(f"order {word} by difference", [a, b], iff(prop(op, a, b), prop(op, zero, b - a)))
    lemma(
        f"order {word} scaled", [a, c], iff(prop(op, zero, a), prop(op, zero, a * c)), [c != 0 if op == "eq" else c > 0]
    )
    signs = (a >= 0) & (b >= 0) if op == "eq" else b >= 0
    lemma(f"order of squares {op}", [a, b], prop(op, a, b), [signs, prop(op, a * a, b * b)])
