"""What induction says about every sum and every maximum, proved once and instantiated for a given fold."""

from functools import cache

from attnproof.spec.language.binders import bind, opened, substitute
from attnproof.spec.language.folds import greatest, total
from attnproof.spec.language.quantifiers import every, some
from attnproof.spec.language.terms import Prop, Real, all_of, expect, implies, number, real
from attnproof.spec.language.variables import dimension, vector
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.kernel.smt import BUDGETS
from attnproof.verify.tactics.derived import at
from attnproof.verify.tactics.saturation import Saturation

_k = dimension("k")
_v = vector("v", _k)


def _for_every_length(p: Prop, start: int) -> Theorem:
    """⊢ ∀v k. k ≥ start ⇒ p."""
    base, following = (expect(Prop, substitute(p, {_k: value})) for value in (number(start), _k + 1))
    step = _by_unfolding(implies((_k >= start) & p, following))
    return kernel.generalize(_v.symbol, kernel.induction(_k, p, start, _by_unfolding(base), step))


def _by_unfolding(goal: Prop) -> Theorem:
    gathered = Saturation(goal, [])
    gathered.instantiate()
    gathered.unfold()
    gathered.instantiate()
    return gathered.close(BUDGETS, None)


@cache
def _greatest() -> Theorem:
    top = greatest(_v)
    return _for_every_length(every(_k, lambda i: _v[i] <= top) & some(_k, lambda i: _v[i] == top), 1)


@cache
def _positives() -> Theorem:
    s = total(_v)
    bounds = all_of(s >= 0, implies(_k >= 1, _v[0] <= s), every(_k, lambda i: _v[i] <= s))
    weak = implies(every(_k, lambda i: _v[i] >= 0), bounds)
    return _for_every_length(weak, 0)


@cache
def _divided() -> Theorem:
    c = real("c")
    lemma = _for_every_length(implies(c != 0, total(_v.map(lambda t: t / c)) * c == total(_v)), 0)
    return kernel.generalize(c, lemma)


def common_divisor(fold: Real) -> Theorem | None:
    """Σ(vᵢ/c)·c = Σvᵢ, if the sum has that form."""
    index, entry = opened(fold.args[0])
    if entry.op != "div" or index.free <= entry.args[1].free:
        return None
    return at(_divided(), entry.args[1], bind("lam", index, entry.args[0]), fold.args[1])


def greatest_is_attained(fold: Real) -> Theorem:
    """A maximum over at least one entry bounds them all, and equals one of them."""
    return at(_greatest(), *fold.args)


def sum_of_positives(fold: Real) -> Theorem:
    """A sum of entries that are not negative is not negative, and bounds each of them."""
    return at(_positives(), *fold.args)
