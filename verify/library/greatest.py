"""The greatest entry of a vector."""

from attnproof.spec import equal, every, greatest, integer, real, some, vector
from attnproof.spec.language.terms import below
from attnproof.verify.library.entries import by_length, lemma

n, t, c = integer("n"), integer("t"), real("c")
u, v = vector("u", n), vector("v", n)
top = greatest(v)

lemma("greatest bounds", [n, v], every(n, lambda i: v[i] <= top) & some(n, lambda i: v[i] == top), [n >= 1])(
    by_length(n)
)
lemma("greatest of equal entries", [n, u, v], greatest(u) == top, [n >= 1, equal(u, v)])
lemma("greatest shifted", [n, v, c], greatest(v.map(lambda s: s + c)) == top + c, [n >= 1])
lemma("greatest at an index", [n, v, t], top == v[t], [below(t, n), every(n, lambda i: v[i] <= v[t])])
