"""Theorems about the steps of a compiled program: the values that each takes, and that its form equals it.

They speak of what the slots are to hold, and not yet of the transformer.
"""

from collections.abc import Iterable, Iterator
from functools import cache, reduce
from operator import add
from typing import cast

from attnproof.impl.rasp.circuit import Circuit, groups
from attnproof.impl.rasp.gates import Attended, Form, Gate, Given, Rectified
from attnproof.spec import Int, Prop, Real, all_of, any_of, implies, number, where
from attnproof.spec.language.binders import bind, call, fresh_index
from attnproof.spec.language.indices import as_int
from attnproof.spec.language.terms import Term, below, expect, subterms
from attnproof.spec.language.vectors import as_term
from attnproof.spec.rasp.correctness import max_length, n, w
from attnproof.spec.rasp.meaning import Array, Meaning
from attnproof.spec.rasp.steps import Step, step
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.encoding import constant, is_first_order
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.branches import product_with_a_bit
from attnproof.verify.library.counts import count_in_range, sum_of_a_prefix
from attnproof.verify.prover.derived import at, for_every, head_and_arguments
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.prover.substitution import by_form

N = max_length + 1


def unfolded(entry: Term) -> Theorem:
    """What an entry of a named step stands for."""
    head, indices = head_and_arguments(entry)
    return at(kernel.expand(head), *indices)


def fold_of(entry: Term) -> Real:
    return expect(Real, unfolded(entry).conclusion.args[1])


class Steps:
    """The position i counts the start token, and the index t = i − 1 does not."""

    def __init__(self, proof: Proof, circuit: Circuit) -> None:
        self._proof, self._circuit, self._meaning = proof, circuit, Meaning(cast("Array", w))
        self.sizes = proof.show(all_of(n >= 1, n <= max_length))
        self.letters = proof.show(proof.hypotheses[-1])
        self._i, self._t, self._j = fresh_index(), fresh_index("t"), fresh_index("j")
        self.array, self._in_range, self._equal = cache(self._array), cache(self._range), cache(self._equation)

    def linear(self, goal: Prop, premises: Iterable[Theorem]) -> Theorem:
        """One step of linear arithmetic, which knows of a product only what it is when a factor is 0 or 1."""
        known = list({theorem.conclusion: theorem for theorem in premises}.values())
        parts = subterms(goal.bare, *(theorem.conclusion for theorem in known), enter=is_first_order)
        products = [t for t in parts if t.op == "mul" and all(constant(factor) is None for factor in t.args)]
        if not products:
            return kernel.decide(goal, *known)
        return by_form(goal, [*known, *(self._proof.use(product_with_a_bit, *t.args) for t in products)], products)

    def _array(self, x: Step) -> Term:
        return as_term(self._meaning.of(x)).bare

    def entry(self, x: Step, t: Term) -> Real:
        """As a number."""
        value = number(x.numbers[0]) if x.is_constant else call(self.array(x), t)
        return where(value, 1, 0) if isinstance(value, Prop) else expect(Real, value)

    def content(self, gate: Gate, i: Int) -> Real:
        """What the slot is to hold at position i."""
        if isinstance(gate, Given):
            if gate.letter is None:
                return number(gate.encoding(i, n, N))
            return where((i >= 1) & (w[i - 1] == gate.letter), 1, 0).bare
        value = self.entry(cast("Attended | Rectified", gate).step, i - 1)
        return value if _is_a_total(gate) else where(i == 0, 0, value)

    def value(self, form: Form, i: Int) -> Real:
        terms = [weight * self.content(gate, i) for gate, weight in form.weights.items()]
        return reduce(add, terms, number(form.bias))

    def facts(self, x: Step, i: Int) -> list[Theorem]:
        """What the form or the gate of x rests on, at position i."""
        needed = self._circuit.needs[x]
        inputs = dict.fromkeys(arg for each in (x, *x.args, *needed) for arg in each.args)
        found = [fact for each in needed for fact in self.equal(each, i)]
        found += [fact for each in inputs for fact in self.in_range(each, i - 1)]
        if any(each.op == "%" for each in (x, *x.args)):  # the residue of a count is looked up
            found += [unfolded(self.entry(each, i - 1)) for each in (*needed, *inputs) if each.op == "at"]
        return [self.sizes, *found, *(self._as_counts(x, i) if x.op == "width" else ())]

    def equal(self, x: Step, i: Int) -> list[Theorem]:
        """That the form of x equals x, with the range of each count or choice in the form."""
        held = [gate.step for gate in self._circuit.forms[x].weights if isinstance(gate, Attended | Rectified)]
        return [at(self._equal(x), i), *(fact for each in held for fact in self.in_range(each, i - 1))]

    def in_range(self, x: Step, t: Term) -> list[Theorem]:
        is_any_truth = x.is_truth and x.values == (0, 1)
        is_evident = is_any_truth or x.is_constant or x.op in ("select", "first", "last", "indices", "length")
        return [] if is_evident else [at(self._in_range(x), t)]

    def _equation(self, x: Step) -> Theorem:
        i, form = self._i, self._circuit.forms[x]
        goal = implies(below(i - 1, n), self.value(form, i) == self.entry(x, i - 1))
        is_held = any(getattr(gate, "step", None) is x for gate in form.weights)
        known = [] if is_held else [*self.facts(x, i), *self.in_range(x, i - 1)]
        return kernel.generalize(i, self.linear(goal, known))

    def _range(self, x: Step) -> Theorem:
        t, (low, high) = self._t, self._circuit.ranges[x]
        value, known = self.entry(x, t), [self.sizes, *(fact for arg in x.args for fact in self.in_range(arg, t))]
        bounded = (low.at(n) <= value) & (value <= high.at(n))
        if x.values is not None and len(x.values) <= x.values[-1] - x.values[0]:
            bounded = any_of(*(value == each for each in x.values))
        if x.op == "tokens":
            known.append(at(self.letters, t))
        elif x.op == "at":
            known += [unfolded(value), *self.in_range(x.args[0], self.entry(x.args[1], t))]
        elif x.op in ("count", "width"):
            (entries, length), j = fold_of(value).args, self._j
            truths = bind("lam", j, call(entries, j).args[0])
            known = [self.sizes, unfolded(value), self._proof.use(count_in_range, length, truths)]
        is_a_total = x.op == "count" and x.mask is None  # it is also there at the start token
        return kernel.generalize(t, self.linear(bounded if is_a_total else implies(below(t, n), bounded), known))

    def _as_counts(self, x: Step, i: Int) -> Iterator[Theorem]:
        """For the queries of one group, the width is the count of that group's keys."""
        (selector,), t, j = x.args, i - 1, self._j
        whole, mask = self.entry(x, t), selector.mask
        yield unfolded(whole)
        for asking, keys in groups(selector):
            counted = self.entry(step("count", keys, mask=None if mask is None else "causal"), t)
            (selected, _), (own, length) = fold_of(whole).args, fold_of(counted).args
            end = t if mask == "before" else as_int(length)
            is_asking = all_of(below(t, n), self.entry(asking, t) == 1)
            same = expect(Real, call(selected, j)) == where(j < end, expect(Real, call(own, j)), 0)
            known = [
                kernel.assume(is_asking),
                unfolded(call(self.array(selector), t, j)),
                *self.in_range(selector.args[0], j),
            ]
            each = for_every(j, n, self.linear(same, [*known, kernel.assume(below(j, n))]))
            inside = self.linear((end >= 0) & (end <= n), known[:1])
            summed = self._proof.use(sum_of_a_prefix, n, selected, own, end, kernel.conjoin(inside, each))
            yield from (kernel.discharge(is_asking, summed), unfolded(counted), kernel.unfold("sum", own, t))


def _is_a_total(gate: Gate) -> bool:
    return isinstance(gate, Attended) and gate.head.mask is None
