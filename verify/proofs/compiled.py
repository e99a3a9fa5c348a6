"""The proof that a compiled transformer equals its program: what each slot holds, gate by gate."""

from collections.abc import Callable
from functools import partial
from typing import cast

from attnproof.impl.rasp.compiler import Compiled, compile
from attnproof.impl.rasp.gates import FALL, Attended, Counting, Gate, Given, Lookup, Rectified
from attnproof.spec import Int, Prop, Real, Vec, number
from attnproof.spec.language.binders import call, fresh_index, instance
from attnproof.spec.language.indices import as_int
from attnproof.spec.language.terms import Term, below, expect
from attnproof.spec.language.vectors import as_term
from attnproof.spec.rasp.correctness import computes, max_length, n, w
from attnproof.spec.rasp.program import Program
from attnproof.spec.rasp.steps import step
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.library.head_weights import head_between_its_values
from attnproof.verify.proofs.program_steps import N, Steps, fold_of, unfolded
from attnproof.verify.prover.arguments import Argument, proves
from attnproof.verify.prover.derived import law, sides, specialised
from attnproof.verify.prover.scripts import Proof
from attnproof.verify.tactics.transformers.heads import Head, heads
from attnproof.verify.tactics.transformers.reading import Reading


def correct(program: Program, id: str, source: str = "") -> Argument:
    """The argument that the compiled transformer equals the program, for every greatest length and every input.

    >>> from attnproof import rasp
    >>> ap.verify_claims(correct(rasp.count(rasp.tokens(2) == 1, "causal"), "ones"))[0]
    ones: proved
    """
    model = compile(program, max_length)
    example = {"L": 1, "n": 1, "w": [0]}
    return proves(computes(model, program, id, source), example)(lambda p: _Gates(p, model).answer())


class _Gates:
    def __init__(self, proof: Proof, model: Compiled) -> None:
        self._proof, self._model, self._steps = proof, model, Steps(proof, model.circuit)
        self._reading = Reading(proof, model, w, model.stream)
        self._j = fresh_index("j")

    def answer(self) -> Theorem:
        p, model, steps, i = self._proof, self._model, self._steps, fresh_index()
        for gate in model.circuit.gates:
            if not isinstance(gate, Attended) or isinstance(gate.head, Counting):
                name, layer = model.names[gate], (gate.stage + 1) // 2
                why = f"Layer {layer} writes {name}" if layer else ""
                content, hints = partial(steps.content, gate), partial(self._written, gate)
                self._reading.holds(layer, name, content, hints, why=why)
        p.fix(i)
        result, shift = model.circuit.result, kernel.field(i + 1 - 1, i)
        same = kernel.congruence(steps.entry(result, i + 1 - 1), steps.entry(result, i), shift)
        known = [
            self._reading.equation(p, cast("Vec[Real]", self._reading.answer)[i]),
            *steps.equal(result, i + 1),
            same,
            p.show(below(i, n)),
        ]
        return self._steps.linear(p.goal, known)

    def _written(self, gate: Gate, q: Proof, i: Int) -> list[Theorem]:
        """The goal says that what the sublayer computes at position i is the slot's content."""
        known = [self._steps.sizes, q.show(below(i, n + 1))]
        if isinstance(gate, Given):
            return [self._steps.linear(q.goal, known)]
        if isinstance(gate, Attended):
            return [self._steps.linear(q.goal, [*known, *self._counted(gate, heads(q.goal)[0], i, known)])]
        assert isinstance(gate, Rectified)
        known += self._steps.facts(gate.step, i)
        for nearly in gate.inputs:
            if isinstance(nearly, Attended) and nearly.step is gate.step:
                known += self._fetched(nearly, heads(q.goal)[0], i, known)
        return [self._steps.linear(q.goal, known)]

    def _counted(self, gate: Attended, head: Head, i: Int, known: list[Theorem]) -> list[Theorem]:
        steps, (truths,) = self._steps, gate.step.args
        entry = steps.entry(gate.step, i - 1)
        values = n, N, fold_of(entry).args[1], steps.array(truths), *map(as_term, head)
        lemma = self._lemma("program.count", values, known, lambda j: steps.equal(truths, j))
        return [lemma, unfolded(entry), kernel.unfold("sum", fold_of(entry).args[0], as_int(fold_of(entry).args[1]))]

    def _fetched(self, gate: Attended, head: Head, i: Int, known: list[Theorem]) -> list[Theorem]:
        """The head's output is at most 1, and at a position of the input it is near the bit that it fetches."""
        steps, t, (fetched, value) = self._steps, i - 1, gate.step.args
        (values, position), (m, v) = fetched.args, map(as_term, head)
        bit = step("==", values, value)

        def bits(j: Int) -> list[Theorem]:
            return [*steps.equal(bit, j), law("exp positive", head.scores[j])]

        in_range = self._lemma(head_between_its_values, (n + 1, m, v, 0, 0, 1), [*known, *bits(as_int(0))], bits)
        supposed = i >= 1
        own: tuple[Term, ...]
        if isinstance(gate.head, Lookup):
            a, p = steps.value(gate.head.target, i), steps.entry(position, t)
            supposed, name, own = supposed & (p < n), "program.lookup", (n, a, p)

            def scores(j: Int) -> list[Theorem]:
                return [kernel.field(head.scores[j], FALL * (2 * a * j - j * j))]

        else:
            (selector,), side = position.args, "leftmost" if position.op == "first" else "rightmost"
            name, own = f"program.{side}", (n, N, call(steps.array(selector), t))
            keys = [each for each in self._model.circuit.needs[gate.step] if each.op == "among"]

            def scores(j: Int) -> list[Theorem]:
                meaning = unfolded(call(steps.array(selector), t, j - 1))
                return [meaning, *(fact for each in keys for fact in steps.equal(each, j))]

        given = [*known, kernel.assume(supposed)]
        near = self._lemma(name, (*own, steps.array(bit), m, v), given, lambda j: [*scores(j), *bits(j)])
        places = [unfolded(steps.entry(position, t))] if position.op in ("first", "last") else []
        return [in_range, kernel.discharge(supposed, near), unfolded(steps.entry(fetched, t)), *places]

    def _lemma(
        self, name: object, values: tuple[Term | int, ...], known: list[Theorem], each: Callable[[Int], list[Theorem]]
    ) -> Theorem:
        """Its premises are linear steps. One about every position j is given each(j)."""

        def shown(premise: Prop) -> Theorem:
            if premise.op == "and":
                return kernel.conjoin(*map(shown, sides(premise)))
            if premise.op != "forall":
                return self._steps.linear(premise, known)
            body = expect(Prop, instance(premise, self._j))
            return kernel.generalize(self._j, self._steps.linear(body, [*known, *each(self._j)]))

        return specialised(self._proof.theorem(name), [number(x) if isinstance(x, int) else x for x in values], shown)
