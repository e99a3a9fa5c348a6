"""With dense positions, a finite vocabulary imitates each context whose values have the entries 0, ±1 and √2."""

from attnproof.spec.claim import Claim
from attnproof.spec.language.analysis import compact, continuous_on_the_line
from attnproof.spec.language.arithmetic import TERMS
from attnproof.spec.language.binders import bind
from attnproof.spec.language.folds import greatest, norm, total
from attnproof.spec.language.functions import where, zeros
from attnproof.spec.language.indices import Index
from attnproof.spec.language.operators import floor, minimum
from attnproof.spec.language.quantifiers import every, exists, forall
from attnproof.spec.language.terms import Int, Prop, Real, all_of, below, implies
from attnproof.spec.language.variables import Variable, dimension, integer, matrix, reals, vector
from attnproof.spec.language.vectors import Vec
from attnproof.spec.lemmas import positions as stated
from attnproof.spec.lemmas.leshno import K, d, d_out, n, sigma, x
from attnproof.spec.lemmas.positions import B, B_inverse, C, C_inverse, T, U, chosen, delta, placed, point, size, y
from attnproof.spec.lemmas.prompts import is_identity
from attnproof.spec.transformer.attention import Tokens, query, t_sigma
from attnproof.verify.kernel.rules import Theorem, conjuncts
from attnproof.verify.library.maxima import greatest_bounds
from attnproof.verify.library.norms import hoelder
from attnproof.verify.library.real_functions import uniformly
from attnproof.verify.prover.arguments import proves
from attnproof.verify.prover.derived import at, upto
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.steps import last_part

i, j, word, m, M, (R, eta) = integer("i"), integer("j"), integer("s"), dimension("m"), dimension("M"), reals("R η")
A, keys, values = matrix("A", m, n), matrix("key", m, d + 1), matrix("value", m, d_out)
key, value, q, asked = vector("a", d + 1), vector("v", d_out), vector("q", d + 1), query(TERMS, x)
weight, row = matrix("φ", size, i + 1), vector("r", d_out)
VOCABULARY: list[Variable] = [d, size, stated.words, stated.encoding]
SETTING: list[Variable] = [*VOCABULARY, sigma, B, B_inverse, C, C_inverse, K]
GIVEN = [continuous_on_the_line(sigma), *stated.INVERTIBLE[:2], stated.IS_DENSE, compact(d, K)]


@proves(Claim("a bound on the entries", [m, n, A], conclusion=exists([M], (A < M).all())))
def bounded(p: Proof) -> Theorem:
    rows = A.map(greatest)
    p.exhibit(floor(abs(greatest(rows))) + 1)
    p.fix(i, j)
    tops = [p.apply(conjuncts(p.lemma(greatest_bounds, v.length, v))[0], k) for v, k in ((rows, i), (A[i], j))]
    return p.algebra(p.goal, tops)


def _at_a_late_position(p: Prop) -> Prop:
    return exists([i, word], all_of(i >= n, below(word, size), p))


_comes_near = _at_a_late_position((abs(placed(word, i) - point) < delta).all())


@proves(Claim("late", [*VOCABULARY, n, point, delta], hypotheses=[delta > 0, stated.IS_DENSE], conclusion=_comes_near))
def late(p: Proof) -> Theorem:
    """In the first coordinate, the first n positions leave a gap just above w. Aim at its middle."""
    (dense,) = p.set_aside(stated.IS_DENSE)
    above = Vec(n, lambda i: Vec(size, lambda word: placed(word, i)[0] - point[0]))
    apart, half = p.obtain(p.lemma(bounded, n, size, 1 / above), M), minimum(1 / M, delta) / 2
    position, some_word = conjuncts(p.obtain(p.apply(dense, point + half, half), i))
    close = p.obtain(some_word, word)
    p.exhibit(i, word)
    inside = p.algebra((above[i][word] > 0) & (above[i][word] < 1 / M), p.apply(close, 0))
    return p.show(p.goal, close, p.algebra(i >= n, at(apart, i), position, inside))


_wanted, _score = C_inverse @ (key @ B_inverse), (C @ placed(word, i)) @ (B @ asked)
_has_the_key = Claim(
    "the point that has a given key",
    [d, B, B_inverse, C, C_inverse, key, q, point],
    hypotheses=[is_identity(B_inverse @ B), stated.INVERTIBLE[1]],
    conclusion=(C @ point) @ (B @ q) == key @ q + (point - _wanted) @ ((B @ q) @ C),
)
_acts_alike = forall([x], implies(K(x), abs(sigma(_score) - sigma(key @ asked)) < eta))


@proves(
    Claim("a token", [*SETTING, n, key, eta], hypotheses=[*GIVEN, eta > 0], conclusion=_at_a_late_position(_acts_alike))
)
def token(p: Proof) -> Theorem:
    """Near the point that has the key, the score moves little on K, and σ is uniformly continuous."""
    (smooth, *inverses, dense, closed), old, pulled = p.set_aside(*GIVEN), key @ asked, (B @ asked) @ C
    reach = bind("lam", x.symbol, abs(old) + total(abs(pulled)))
    positive, limited = conjuncts(p.obtain(p.fact("bounded", d, K, reach, using=closed), R))
    short, steady = conjuncts(p.obtain(p.lemma(uniformly, sigma, R + 1, eta, using=smooth), delta))
    step, error = minimum(delta, 1) / (2 * R), placed(word, i) - _wanted
    found = p.lemma(late, *VOCABULARY, n, _wanted, step, using=[dense, p.algebra(step > 0, short, positive)])
    *ranges, close = conjuncts(p.obtain(found, i, word))
    p.exhibit(i, word)
    last_part(p, ranges)
    p.fix(x)
    score = p.lemma(_has_the_key, d, B, B_inverse, C, C_inverse, key, asked, placed(word, i), using=inverses)
    sizes = (p.show(all_of(norm(error) <= step, norm(error) >= 0, total(abs(pulled)) >= 0), close), p.apply(limited, x))
    moved = p.algebra(abs(_score - old) <= step * R, score, p.lemma(hoelder, d + 1, error, pulled), sizes)
    near = all_of(abs(old) <= R + 1, abs(_score) <= R + 1, abs(_score - old) < delta)
    return p.apply(steady, old, _score, using=p.algebra(near, moved, sizes, positive, short))


def _longer(value: Vec[Real]) -> tuple[Int, Vec[Int], Vec[Vec[Real]]]:
    """The context with one more token at position i, and the value 0 at the positions that it skips."""
    padded = Vec(i + 1, lambda k: where(k < n, y[k], where(k == i, value, 0)))
    return i + 1, Vec(i + 1, lambda k: where(k < n, chosen[k], word)), padded


def _terms(count: Int, words: Vec[Int], rows: Vec[Vec[Real]]) -> Real:
    return total(Vec(count, lambda k: weight[words[k]][k] * (row @ rows[k])))


_new, _old, _added = _terms(*_longer(value)), _terms(n, chosen, y), weight[word][i] * (row @ value)
_EXTENDED: list[Variable] = [size, d_out, n, chosen, y, i, word]


one_more_token = Claim(
    "one more", [*_EXTENDED, weight, row, value], hypotheses=[i >= n], conclusion=_new == _old + _added
)


_imitated = t_sigma(TERMS, sigma, Tokens(keys, values.map(lambda v: U @ v)), asked)


def _imitates(count: Index) -> Prop:
    """Some context of the vocabulary is within η for each of the first so many tokens."""
    close = every(d_out, lambda j: abs(T[j] - upto(_imitated[j], count)) <= count * eta)
    return exists([n, chosen, y], all_of(*stated.IS_CONTEXT, forall([x], implies(K(x), close))))


_are_allowed = every(m, lambda k: stated.are_allowed(values[k]))


@proves(
    Claim(
        "a context imitated",
        [*SETTING, d_out, U, m, keys, values, eta],
        hypotheses=[*GIVEN, eta > 0, _are_allowed],
        conclusion=_imitates(m),
    )
)
def imitation(p: Proof) -> Theorem:
    *given, allowed = p.set_aside(*GIVEN, _are_allowed)
    weights = Vec(size, lambda word: Vec(i + 1, lambda k: sigma((C @ placed(word, k)) @ (B @ asked))))
    sizes = p.obtain(p.lemma(bounded, m, d_out, values.map(lambda v: abs(U @ v))), M)

    def step(r: Proof, k: Int) -> Theorem:
        *before, close = conjuncts(r.obtain(_imitates(k), n, chosen, y))
        *ranges, alike = conjuncts(r.obtain(r.lemma(token, *SETTING, n, keys[k], eta / M, using=given), i, word))
        r.exhibit(*_longer(values[k]))
        last_part(r, before, ranges, r.apply(allowed, k))
        r.fix(x, j)
        error = (sigma(_score) - sigma(keys[k] @ asked)) * (U @ values[k])[j]
        small = r.algebra(abs(error) <= eta, r.apply(alike, x), r.apply(sizes, k, j))
        added = r.lemma(one_more_token, *_EXTENDED, weights, U[j], values[k], using=ranges)
        return r.algebra(r.goal, added, small, r.apply(close, x, j), k >= 0)

    first = p.nested(_imitates(0), lambda r: r.exhibit(1, Vec.repeat(1, 0), zeros((1, d_out))))
    return p.induct(m, _imitates, step, using=first)
