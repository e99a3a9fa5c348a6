"""A step that Z3 decided, proved again so that Coq needs no search beyond linear arithmetic.

The step becomes a tautology, whose premises are its own, instances of `laws`, and contradictions among comparisons.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations
from operator import add, mul

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from attnproof.replay.equations import Equations
from attnproof.replay.laws import COMPARISONS, Law, Laws, is_opaque
from attnproof.replay.printing import Unsupported
from attnproof.replay.script import Schema, Script
from attnproof.replay.signs import Linear, Monomial, Relation, Search, Sign, linearised
from attnproof.replay.tautologies import CONNECTIVES, Cases, Known, Truths, repeated
from attnproof.spec.language.terms import FALSE, Prop, Real, Term, expect, implies, make, number, prop, real, subterms
from attnproof.verify.kernel import smt

_RELATIONS: dict[tuple[str, bool], Relation] = {
    ("lt", True): "Positive",
    ("le", True): "Nonnegative",
    ("eq", True): "Zero",
    ("lt", False): "Nonnegative",
    ("le", False): "Positive",
    ("eq", False): "Nonzero",
}
_SMT = {"lt": "<", "le": "<=", "eq": "=", "iff": "=", "implies": "=>", "not": "not"}
_SMT |= {"and": "and true true", "or": "or false false"}
_MOST_CUTS = 40


class Polynomials:
    """Terms as polynomials in the parts that are not arithmetic. `names` fixes the order of these."""

    def __init__(self, roots: Sequence[Term]) -> None:
        parts = subterms(*roots, enter=lambda t: not is_opaque(t))
        self.atoms = [t for t in parts if is_opaque(t) and t.sort != "prop"]
        self.names = {atom: f"a{k}" for k, atom in enumerate(self.atoms)}
        self.ring = fmpq_mpoly_ctx.get(tuple(self.names.values()) or ("a0",), "lex")
        self._done = dict(zip(self.atoms, self.ring.gens(), strict=False))

    def of(self, term: Term) -> fmpq_mpoly:
        if term not in self._done:
            self._done[term] = self._multiplied_out(term)
        return self._done[term]

    def _multiplied_out(self, term: Term) -> fmpq_mpoly:
        if term.op == "num":
            return self.ring.constant(fmpq(*term.value.as_integer_ratio()))
        if term.op == "pow":
            return self.of(term.args[0]) ** int(term.args[1].value)
        u, v = self.of(term.args[0]), self.of(term.args[-1])
        match term.op:
            case "neg":
                return -u
            case "add":
                return u + v
            case "mul":
                return u * v
            case "div":
                return u / v
        return u - v if term.op == "sub" else v - u

    def sign(self, comparison: Term, truth: bool, hypothesis: str = "") -> Sign:
        proof = f"(from_{'' if truth else 'not_'}{comparison.op} {hypothesis})"
        return Sign(self.of(comparison) * (1 if truth else -1), _RELATIONS[comparison.op, truth], proof)


def _term(polynomial: fmpq_mpoly, atoms: Sequence[Term]) -> Real:
    summands: list[Real] = []
    for exponents, c in zip(polynomial.monoms(), polynomial.coeffs(), strict=True):
        powers = [expect(Real, atom) for atom, k in zip(atoms, exponents, strict=False) for _ in range(int(k))]
        summands.append(reduce(mul, powers, number(Fraction(int(c.p), int(c.q)))))
    return reduce(add, summands) if summands else number(0)


def _contradictory(signs: list[Sign]) -> list[Sign] | None:
    """A least set of these signs that Z3 finds to have no real solution."""
    variables = [real(name) for name in signs[0].polynomial.context().names()] if signs else []
    stated = {}
    for sign in signs:
        t = _term(sign.polynomial, variables)
        stated[sign] = {"Zero": t == 0, "Positive": t > 0, "Nonnegative": t >= 0}.get(sign.relation, t != 0)
    answer = smt.solve(*stated.values(), core=True)
    if answer.status != "unsat":
        return None
    signs = [sign for k, sign in enumerate(signs) if k in answer.core]
    for sign in sorted(signs, key=lambda s: -s.polynomial.total_degree()):
        others = [other for other in signs if other is not sign]
        if smt.solve(*(stated[other] for other in others), budgets=smt.BUDGETS[:1]).status == "unsat":
            signs = others
    return signs


class Arithmetic:
    def __init__(self, script: Script) -> None:
        self.script, self.equations = script, Equations(script, self.rational)
        self._linear = Linear()
        self._tactics: dict[str, str | None] = {}

    def rational(self, p: Term) -> str:
        """A true proposition whose comparisons are linear."""
        schema = Schema(is_opaque)
        statement = schema.of(p)
        return self.script.general(
            statement, schema.atoms.items(), f"{schema.powers}lra.", "a step of linear arithmetic"
        )

    def numerical(self, p: Term) -> str:
        """A true proposition about numerals."""
        return self.proof(p) if any(map(is_opaque, subterms(p))) else self.rational(p)

    def proof(self, goal: Term, premises: Sequence[Known] = ()) -> str:
        """Raises `Unsupported` if no proof is found."""
        stated = [*(premise.statement for premise in premises), prop("not", goal)]
        if (proof := Cases(goal, premises, repeated(stated), None).proof(self.script)) is not None:
            return proof
        laws = Laws(self.equations, stated)
        given = [Law(premise.statement, premise.proof.__str__) for premise in premises]
        needed = self._needed(stated[-1], [*given, *laws.found], laws)
        polynomials = Polynomials([stated[-1], *(law.statement for law in needed)])
        known = [Known(law.statement, law.proof()) for law in needed]
        cases = Cases(goal, known, (), lambda truths, final: self._conflict(polynomials, truths, final))
        if (proof := cases.proof(self.script)) is None:
            raise Unsupported("no certificate was found for its nonlinear arithmetic")
        return proof

    def _needed(self, negation: Term, candidates: list[Law], laws: Laws) -> list[Law]:
        """Those that contradict the goal's negation, with cuts between integers where they are needed."""
        polynomials = Polynomials([negation, *(law.statement for law in candidates)])
        for _ in range(_MOST_CUTS):
            stated = [*(law.statement for law in candidates), negation]
            if (core := self._linear_core(polynomials, stated)) is not None:
                return [law for k, law in enumerate(candidates) if k in core]
            abstract = _abstracted(stated, polynomials)
            if (answer := smt.solve(*abstract, core=True)).status == "unsat":
                return [law for k, law in enumerate(candidates) if k in answer.core]
            if answer.status == "unknown":
                return candidates
            if (cut := _cut(stated, polynomials, smt.solve(*abstract))) is None:
                break
            candidates = [*candidates, laws.gap(cut)]
        raise Unsupported("it needs more about the integers than cuts give")

    def _linear_core(self, polynomials: Polynomials, stated: Sequence[Term]) -> list[int] | None:
        monomials: dict[Monomial, str] = {}
        texts: dict[Term, str] = {}
        declarations = []
        for p in subterms(*stated, enter=lambda t: t.op in CONNECTIVES):
            if p.op in CONNECTIVES:
                texts[p] = f"({_SMT[p.op]} {' '.join(texts[arg] for arg in p.args)})"
            elif p.op in COMPARISONS:
                texts[p] = f"({_SMT[p.op]} 0.0 {linearised(polynomials.of(p), monomials)})"
            else:
                texts[p] = f"p{len(texts)}"
                declarations.append(f"(declare-const {texts[p]} Bool)")
        declarations += [f"(declare-const {name} Real)" for name in monomials.values()]
        return self._linear.unsat_core("".join(declarations), [texts[p] for p in stated])

    def _conflict(self, polynomials: Polynomials, truths: Truths, final: bool) -> Known | None:
        """That some of these comparisons cannot have these truth values."""
        literals = {polynomials.sign(p, truth): (p, truth) for p, truth in truths.items() if p.op in COMPARISONS}
        core = self._linear.conflict(list(literals)) if literals else None
        is_linear = core is not None
        if core is None and (not final or (core := _contradictory(list(literals))) is None):
            return None
        chosen = [literals[sign] for sign in core]
        clause: Prop = FALSE
        for p, truth in reversed(chosen):
            clause = implies(expect(Prop, p) if truth else prop("not", p), clause)
        if is_linear:
            return Known(clause, self.rational(clause))
        own, schema = Polynomials([p for p, _ in chosen]), Schema(is_opaque)
        schema.atoms = own.names
        statement = schema.of(clause)
        if statement not in self._tactics:
            signs = [own.sign(p, truth, f"g{k}") for k, (p, truth) in enumerate(chosen)]
            self._tactics[statement] = Search(self._linear, lambda s: _contradictory(s) or s).refutation(signs)
        if self._tactics[statement] is None:
            raise Unsupported(f"no certificate was found for {statement[:300]}")
        tactics = f"{schema.powers}intros {' '.join(f'g{k}' for k in range(len(chosen)))}. {self._tactics[statement]}"
        return Known(
            clause, self.script.general(statement, schema.atoms.items(), tactics, "a step of nonlinear arithmetic")
        )


def _abstracted(stated: Sequence[Term], polynomials: Polynomials) -> list[Prop]:
    """With a variable for each part that is not arithmetic."""
    done: dict[Term, Term] = {}
    for t in subterms(*stated, enter=lambda t: not is_opaque(t)):
        if is_opaque(t):
            done[t] = make("var", (), (f"p{len(done)}", "prop")) if t.sort == "prop" else real(polynomials.names[t])
        else:
            done[t] = make(t.op, tuple(done[arg] for arg in t.args), t.data)
    return [expect(Prop, done[p]) for p in stated]


def _cut(stated: Sequence[Term], polynomials: Polynomials, answer: smt.Answer) -> Term | None:
    """t ≤ k for an integer term t whose value in the model lies strictly between k and k + 1."""
    values = [answer.model.get(real(name), Fraction(0)) for name in polynomials.ring.names()]
    point = [fmpq(*(v.near if isinstance(v, smt.Root) else v).as_integer_ratio()) for v in values]
    whole = [atom.sort == "int" for atom in polynomials.atoms]
    integers = [x for x, is_whole in zip(polynomials.ring.gens(), whole, strict=False) if is_whole]
    forms = []
    for p in subterms(*stated, enter=lambda t: t.op in CONNECTIVES):
        if p.op in COMPARISONS:
            terms = polynomials.of(p).to_dict().items()
            kept = {m: c for m, c in terms if any(m) and all(w or not k for w, k in zip(whole, m, strict=True))}
            scale = fmpq(
                math.lcm(*(int(c.q) for c in kept.values())), math.gcd(*(int(c.p) for c in kept.values())) or 1
            )
            forms.append(polynomials.ring.from_dict(kept) * scale)
    forms.sort(key=lambda form: -len(form))
    for form in [*forms, *(x - y for x, y in combinations(integers, 2)), *integers]:
        if (value := form(*point)).q != 1:
            return prop("le", _term(form, polynomials.atoms), number(int(value.floor())))
    return None
