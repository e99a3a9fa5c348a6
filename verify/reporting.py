"""A ruling in words: its steps, what it rests on, and its witness."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from attnproof.spec.errors import InputError
from attnproof.spec.language.binders import substitute
from attnproof.spec.language.terms import FALSE, TRUE, Prop, Real, Term, as_sort, expect, subterms
from attnproof.spec.language.values import as_entries, entries_of, value_of
from attnproof.spec.language.vectors import Vec
from attnproof.spec.numerals import numeral, outward, ratio
from attnproof.spec.verdict import Verdict
from attnproof.verify.findings import Finding, Step
from attnproof.verify.judge.cases import Case, assigned, cases, known_shape
from attnproof.verify.judge.verdicts import Ruling
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.kernel.unrolling import unrolled

EVALUATION = "evaluation in exact arithmetic and Arb"
_MEANS = {
    "postulate": "your word",
    "induction": "induction",
    "field": "multiplying out",
    "evaluate": EVALUATION,
    "enclose": "ball arithmetic on the whole box",
}
_DEFINED = "It is defined: no divisor vanishes, and no index is out of range"


def reported(blank: Finding, ruling: Ruling, told: list[tuple[str, Theorem]], ids: Mapping[Theorem, str]) -> Finding:
    """`told` are the steps of a script, and `ids` name the theorems that are other claims."""
    essential = ruling.theorems[:2]
    behind = [t for theorem in essential for t in ancestors(theorem, ids)]
    own = [t for t in behind if t in essential or t not in ids]
    postulates = frozenset().union(*(theorem.postulates for theorem in ruling.theorems))
    found = replace(
        blank,
        verdict=ruling.verdict,
        cites=tuple(sorted({family for t in own if t.rule == "cite" for family in t.cites})),
        assumes=tuple(sorted({family for theorem in essential for family in theorem.cites})),
        assumed={name: str(fact) for name, fact in sorted(postulates, key=str)},
        uses=tuple(sorted({ids[t] for t in behind if t in ids and t not in essential})),
        ruling=ruling,
    )
    if ruling.case is not None:
        return _with_witness(found, ruling, ruling.case)
    last = "The negation of the statement follows" if ruling.verdict == Verdict.REFUTED else "The statement follows"
    steps = account([*told, (last, essential[0]), (_DEFINED, essential[1])], ids)
    if met := ruling.theorems[2:]:
        families = sorted({family for theorem in met for family in theorem.cites})
        steps.append(Step("The hypotheses can be met", ", ".join([EVALUATION, *families])))
    return replace(found, steps=tuple(steps))


def _with_witness(found: Finding, ruling: Ruling, case: Case) -> Finding:
    witness = _written_point(case, ruling.point)
    if ruling.jump is not None:
        reason, laws, place = ruling.jump
        step = Step("The function is not continuous at the witness", "the analysis of its pieces")
        witness["input"] = [written(t) for t in place]
        return replace(found, witness=witness, reason=reason, assumes=laws, steps=(step,))
    if ruling.undefined:
        reason = f"the statement is undefined there, not false, as {case.goal} fails"
    else:
        reason = comparison(substitute(case.goal.bare, ruling.point))
    steps = (Step("The witness meets the hypotheses", EVALUATION), Step(reason[0].upper() + reason[1:], EVALUATION))
    return replace(found, witness=witness, reason=reason, undefined=ruling.undefined, steps=steps)


def comparison(goal: Prop) -> str:
    """The two sides of a failed comparison, to as many digits as tell them apart."""
    from attnproof.verify.enclosure.points import Enclosure, value

    relation = {"lt": "<", "le": "≤", "eq": "="}.get(goal.op)
    if relation is None:
        return "there the conclusion is false"
    sides = [expect(Real, unrolled(side)) for side in goal.args]

    def shown(side: Real, digits: int) -> str:
        found = value(side, bits=4 * digits + 24)
        if not isinstance(found, Enclosure):
            return str(side)
        if found.lower == found.upper and len(exact := numeral(found.lower)) < digits + 30:
            return exact
        return "≈" + outward((found.lower + found.upper) / 2, up=False, digits=digits)

    texts = [shown(side, 10) for side in sides]
    difference = value(sides[0] - sides[1], bits=8)
    if isinstance(difference, Enclosure) and (difference.lower > 0 or difference.upper < 0):
        size, gap = value(sides[0], bits=8), min(abs(difference.lower), abs(difference.upper))
        if isinstance(size, Enclosure):
            relative = max(abs(size.lower), abs(size.upper)) / gap
            digits = 3 + (int(relative).bit_length() * 3) // 9
            texts = [shown(side, min(max(10, digits), 2000)) for side in sides]
    return f"there the conclusion reads {texts[0]} {relation} {texts[1]}"


def _written_point(case: Case, point: Mapping[Term, Term]) -> dict[str, object]:
    witness: dict[str, object] = {}
    for variable, lengths in case.variables:
        if variable in point:
            is_array = isinstance(variable.sort, tuple) and variable.sort[0] == "int"
            shape = known_shape(lengths, point) if is_array else None
            witness[variable.name] = written(entries_of(point[variable], shape or ()))
    return witness


def shown_values(statement: Prop, values: Mapping[str, object]) -> dict[str, object]:
    """Values that could not be checked, as they were given."""
    known: dict[str, object] = {}
    for case in cases(statement):
        known |= _written_point(case, assigned(case, values, partial=True))
    for binder in subterms(statement):
        if binder.op in ("forall", "exists") and binder.hint in values and binder.hint not in known:
            try:
                known[binder.hint] = written(as_entries(values[binder.hint]))
            except InputError:
                known[binder.hint] = written(value_of(values[binder.hint], as_sort(binder.data)))
    return {name: known[name] for name in values if name in known}


def written(value: object) -> object:
    """A value for JSON: exact formulas, in nested lists where the variable is a vector or a matrix."""
    if isinstance(value, list | Vec):
        return [written(entry) for entry in value]
    if not isinstance(value, Term):
        return str(value)
    if value.op == "lam":
        return "{" + str(value).replace(" ↦ ", " : ", 1) + "}" if value.args[0].sort == "prop" else str(value)
    value = unrolled(value)
    if value is TRUE or value is FALSE:
        return str(value is TRUE)
    return ratio(value.value) if value.op == "num" else str(value)


def ancestors(theorem: Theorem, stop: Collection[Theorem]) -> Iterator[Theorem]:
    """The theorem and all that it was derived from, without looking behind those in `stop`."""
    seen, stack = {theorem}, [theorem]
    while stack:
        current = stack.pop()
        yield current
        if current is theorem or current not in stop:
            new = [premise for premise in dict.fromkeys(current.premises) if premise not in seen]
            seen.update(new)
            stack += new


def account(steps: Iterable[tuple[str, Theorem]], claims: Mapping[Theorem, str]) -> list[Step]:
    """Each step once, with the rules and facts that the kernel used for it and for no earlier step."""
    told: dict[str, Step] = {}
    earlier = set(claims)
    for established, theorem in steps:
        behind = list(ancestors(theorem, earlier))
        new = [t for t in behind if t is theorem or t not in earlier]
        rules = Counter(t.rule for t in new)
        means = [f"claim {claims[t]}" for t in behind if t in claims and t is not theorem]
        means += sorted({family for t in new if t.rule == "cite" for family in t.cites})
        means += [words for rule, words in _MEANS.items() if rule in rules]
        if steps_of_z3 := rules["Z3"]:
            means.append("Z3 (1 step)" if steps_of_z3 == 1 else f"Z3 ({steps_of_z3} steps)")
        told.setdefault(established, Step(established, ", ".join(means) or "the rules of logic"))
        earlier.update(new)
    return list(told.values())
