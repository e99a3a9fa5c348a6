"""Branches, absolute values, and the greater or lesser of two numbers."""

from attnproof.spec import implies, maximum, minimum, reals, where
from attnproof.spec.language.terms import Prop, expect, make
from attnproof.verify.kernel.rules import agree
from attnproof.verify.library.entries import lemma

a, b = reals("a b")
P, Q = (expect(Prop, make("var", (), (name, "prop"))) for name in "PQ")
indicator = where(P, 1, 0)

lemma("branch cases", [P, Q], Q, [implies(P, Q), implies(~P, Q)])
lemma("branch taken", [P, a, b], where(P, a, b) == a, [P])
lemma("branch not taken", [P, a, b], where(P, a, b) == b, [~P])
lemma("branch alike", [P, a], where(P, a, a) == a)
lemma("branch by indicator", [P, a, b], where(P, a, b) == b + indicator * (a - b))
lemma("branch indicator squared", [P], agree(indicator**2, indicator))
lemma("branch max commutes", [a, b], maximum(a, b) == maximum(b, a))
lemma("branch min commutes", [a, b], minimum(a, b) == minimum(b, a))
lemma("branch abs of nonnegative", [a], abs(a) == a, [a >= 0])
lemma("branch abs of nonpositive", [a], abs(a) == -a, [a <= 0])
lemma("branch abs of a product", [a, b], abs(a * b) == abs(a) * abs(b))
lemma("branch abs squared", [a], abs(a) ** 2 == a**2)
