"""Proofs about a transformer that is built on a `Stream`: say what a slot holds after a layer, and go on from there."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from attnproof.spec import Int, Prop, Real, Vec, every, number
from attnproof.spec.errors import InputError
from attnproof.spec.language.arithmetic import TERMS
from attnproof.spec.language.arrays.symbolic import SHORT
from attnproof.spec.language.binders import fresh, fresh_index, substitute
from attnproof.spec.language.indices import as_int, same_length
from attnproof.spec.language.sorts import as_sort
from attnproof.spec.language.terms import Number, below, expect, subterms
from attnproof.spec.language.vectors import as_term
from attnproof.spec.transformer.constants import as_vec
from attnproof.spec.transformer.layers import Layer, Sublayer, unstacked
from attnproof.spec.transformer.model import Transformer
from attnproof.spec.transformer.slots import Slot
from attnproof.spec.transformer.stream import Stream, stream_of, written_by
from attnproof.verify.kernel import rules as kernel
from attnproof.verify.kernel.encoding import is_first_order
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.prover.derived import Calculation, sides
from attnproof.verify.prover.driver import Prover
from attnproof.verify.prover.scripts import Given, Proof, prover_of
from attnproof.verify.tactics.transformers.contents import Contents, is_known, states_of


class Reading:
    """The residual stream of ``model(tokens)``, in a proof. Positions count from 0, with any start token.

    >>> s, n = Stream(x=1, mean=1), dimension("n")
    >>> model, X = Transformer([Layer(s.head({"mean": s.x}))]), matrix("X", n, 2)
    >>> @ap.verify.proves(Claim("mean", [n, X], conclusion=model(X)[0, 1] == X[0, 1] + X[:, 0].mean()))
    ... def mean(p):
    ...     reading = Reading(p, model, X)
    ...     reading.holds(1, "mean", lambda i: X[i, 1] + X[:, 0].mean())
    ...     return reading.show(p.goal)
    >>> ap.verify_claims(mean)[0]
    mean: proved
    """

    def __init__(self, proof: Proof, model: Transformer[object], tokens: object, stream: Stream | None = None) -> None:
        if not isinstance(model, Transformer) or (stream := stream or stream_of(model.layers)) is None:
            raise InputError("a Reading takes a Transformer whose layers come from a Stream")
        self._proof, self._slots, parts = proof, stream.slots, unstacked(model.layers, at_any_depth=True)
        self._layers = [part for part in parts if isinstance(part, Layer)]
        self._positions = as_int(model.embedded(TERMS, as_vec(tokens)).length).bare
        self.answer = model(tokens)
        states = states_of(as_term(self.answer).bare)
        if parts and len(states) != 1 + sum(len(layer.sublayers) for layer in self._layers):
            raise InputError("a Reading takes an input of unknown length, and layers with residual connections")
        self._contents = Contents(proof, states, self._positions, list(self._slots.values()))

    def holds(
        self,
        after: int,
        name: str,
        content: Callable[[Int], Number | Vec[Real]],
        hints: Callable[..., Given] | None = None,
        *,
        within: Number | None = None,
        using: Given = (),
        why: str = "",
    ) -> Theorem:
        """Prove that after so many layers the slot holds content(i) at each position i, or is `within` an error of it.

        The lemma of each head is found unasked, unless ``hints(proof, i)`` gives theorems; for a wide slot it also
        takes the coordinate. That proof's goal has what the layer computes.
        """
        if name not in self._slots:
            raise InputError(f"there is no slot called {name!r}; the slots are {', '.join(self._slots)}")
        slot, state = self._slots[name], self._last_to_write(after, name)
        is_wide = not same_length(slot.width, 1)

        def stated(entry: Real, i: Int, r: Int) -> Prop:
            wanted = value[r] if isinstance(value := content(i), Vec) else number(value)
            return kernel.agree(entry, wanted) if within is None else abs(entry - wanted) <= within

        def helps(proof: Proof, i: Int, r: Int) -> Given:
            if hints is None:
                return self._contents.known
            return hints(proof, i, r) if is_wide else hints(proof, i)

        theorems = []
        for part, r in _parts(slot):
            theorems.append(self._shown(state, part, r, stated, helps, hints is None, using))
            if within is None:
                self._contents.stated(state, part, theorems[-1])
            else:
                self._contents.bounded(state, part, theorems[-1])
        error = "" if within is None else f", to within {within}"
        why = why or f"At position i, the slot {name} holds {content(fresh_index())}{error}"
        return prover_of(self._proof).told(why, kernel.conjoin(*theorems) if theorems[1:] else theorems[0])

    def _shown(
        self,
        state: int,
        part: Slot,
        r: Int,
        stated: Callable[[Real, Int, Int], Prop],
        helps: Callable[[Proof, Int, Int], Given],
        explaining: bool,
        using: Given,
    ) -> Theorem:
        """What is stated of the slot's coordinate r, at every position; and for every r, if that is a variable."""
        contents, i, is_variable = self._contents, fresh_index(), r.op == "var"
        offset = r if is_variable else as_int(0)

        def row(j: Int) -> Prop:
            if is_variable:
                return every(part.width, lambda k: stated(contents.entry(state, part, j, k), j, k))
            return stated(contents.entry(state, part, j, offset), j, r)

        def script(inner: Proof) -> Theorem:
            inner.fix(*([i, r] if is_variable else [i]))
            equation = contents.equation(inner, contents.entry(state, part, i, offset).bare, explaining)
            read = Calculation(inner.goal.bare).inside(equation)
            return read.backward(inner.nested(read.proposition, lambda q: q.show(q.goal, helps(q, i, r))))

        return self._proof.nested(every(self._positions, row), script, using)

    def equation(self, proof: Proof, term: Real) -> Theorem:
        """That the answer, or an entry of it, equals what is read off for it. Its heads are left as they are."""
        return self._contents.equation(proof, term.bare, explaining=False)

    def show(self, goal: Prop, *using: Given, why: str = "") -> Theorem:
        """Prove a statement about the answer, from what the slots hold."""
        return self._proof.nested(expect(Prop, goal).bare, lambda p: _read_off(p, self._contents), *using, why=why)

    def _last_to_write(self, after: int, name: str) -> int:
        """The state after the last sublayer of those layers that writes the slot, or else the embedding."""
        if not isinstance(after, int) or not 0 <= after <= len(self._layers):
            raise InputError(f"a slot is read after 0 to {len(self._layers)} layers, not {after!r}")
        sublayers = [sublayer for layer in self._layers[:after] for sublayer in layer.sublayers]
        return max((k for k, sublayer in enumerate(sublayers, 1) if _may_change(sublayer, name)), default=0)


def _may_change(sublayer: Sublayer, name: str) -> bool:
    """A norm of the stream changes every slot, and so may weights that do not come from it."""
    is_normed = sublayer.norm is not None and not sublayer.norm_first
    return is_normed or any(name in written_by(part) or not written_by(part) for part in sublayer.parts)


def _parts(slot: Slot) -> list[tuple[Slot, Int]]:
    """A slot at a known place goes coordinate by coordinate, and any other as a whole."""
    if is_known(slot):
        return [(Slot(int(slot.start) + r, 1), as_int(r)) for r in range(int(slot.width))]
    return [(slot, as_int(0) if same_length(slot.width, 1) else fresh_index("r"))]


def _read_off(proof: Proof, contents: Contents) -> Theorem:
    """The goal, with what is read off in place of each entry of the answer."""
    proof.suppose()
    while proof.goal.op == "forall" and proof.goal.data in ("int", "real"):
        proof.fix(expect(Real, fresh("i", as_sort(proof.goal.data))))
    if proof.goal.op == "and":
        return kernel.conjoin(*(proof.nested(p, lambda q: _read_off(q, contents)) for p in sides(proof.goal)))
    for r, size in _coordinates(proof):
        cases = [
            proof.nested(substitute(proof.goal, {r: number(k)}), lambda q: _read_off(q, contents)) for k in range(size)
        ]
        return proof.algebra(proof.goal, *cases, below(r, size))
    entries = [t for t in _entries(proof.goal) if states_of(t)[-1] is contents.states[-1]]
    read = Calculation(proof.goal).inside(*(contents.equation(proof, t, explaining=True) for t in entries))
    return read.backward(proof.show(read.proposition, contents.known))


def _coordinates(proof: Proof) -> Iterator[tuple[Int, int]]:
    """The unknown indices of the goal that have few values, with the number of those."""
    for r, size in (theorem.conclusion.args for theorem in prover_of(proof).known if theorem.conclusion.op == "lt"):
        if r.op == "var" and r.sort == "int" and r.free <= proof.goal.free and size.op == "num" and size.value <= SHORT:
            yield as_int(r), int(size.value)


def _entries(goal: Prop) -> list[Real]:
    """The numbers that are read from the answers of transformers."""
    parts = subterms(goal, enter=lambda t: is_first_order(t) and t.op not in ("app", "definition"))
    return [t for t in parts if isinstance(t, Real) and len(states_of(t)) > 1]


def by_slots(prover: Prover, goal: Prop) -> Theorem | None:
    """Read a transformer off layer by layer, with each head's lemma."""
    entries = _entries(goal)
    states = states_of(entries[0]) if entries else []
    if not states or by_slots in prover.under_way[:-1] or (positions := states[1].args[1]).sort != "int":
        return None

    def script(p: Proof) -> Theorem:
        contents = Contents(p, states, as_int(positions), [])
        if contents.frames.between(0, 1) is None:  # its weights are dense
            raise Unproved("could not show ", goal)
        return _read_off(p, contents)

    return Proof(goal, prover).run(script)
