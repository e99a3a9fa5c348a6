"""Branches, absolute values, and the greater or lesser of two numbers."""

from attnproof.spec import all_of, implies, maximum, minimum, reals, where
from attnproof.spec.language.terms import Prop, expect, make
from attnproof.verify.kernel.rules import agree
from attnproof.verify.prover.theorems import theorem
from attnproof.verify.prover.uses import Use

a, b = reals("a b")
P, Q = (expect(Prop, make("var", (), (name, "prop"))) for name in "PQ")
indicator = where(P, 1, 0)

two_cases = theorem("branch cases", [P, Q], Q, [implies(P, Q), implies(~P, Q)])
branch_taken = theorem("branch taken", [P, a, b], where(P, a, b) == a, [P])
branch_not_taken = theorem("branch not taken", [P, a, b], where(P, a, b) == b, [~P])
branch_alike = theorem("branch alike", [P, a], where(P, a, a) == a, use=Use.REWRITE)
branch_by_indicator = theorem("branch by indicator", [P, a, b], where(P, a, b) == b + indicator * (a - b))
indicator_squared = theorem("branch indicator squared", [P], agree(indicator**2, indicator), use=Use.REWRITE)
max_commutes = theorem("branch max commutes", [a, b], maximum(a, b) == maximum(b, a))
min_commutes = theorem("branch min commutes", [a, b], minimum(a, b) == minimum(b, a))
abs_of_nonnegative = theorem("branch abs of nonnegative", [a], abs(a) == a, [a >= 0], use=Use.REWRITE)
abs_of_nonpositive = theorem("branch abs of nonpositive", [a], abs(a) == -a, [a <= 0], use=Use.REWRITE)
abs_of_a_product = theorem("branch abs of a product", [a, b], abs(a * b) == abs(a) * abs(b))
abs_squared = theorem("branch abs squared", [a], abs(a) ** 2 == a**2, use=Use.REWRITE)
product_with_a_bit = theorem(
    "branch product with a bit",
    [a, b],
    all_of(implies((a == 0) | (b == 0), a * b == 0), implies(a == 1, a * b == b), implies(b == 1, a * b == a)),
)
