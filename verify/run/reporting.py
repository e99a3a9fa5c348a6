"""A ruling in words: its steps, what it rests on, and its witness."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from attnproof.spec.language.binders import substitute
from attnproof.spec.language.terms import Term, subterms
from attnproof.spec.verdict import Step, Verdict
from attnproof.verify.judge.cases import Case
from attnproof.verify.judge.verdicts import Ruling
from attnproof.verify.kernel.rules import Theorem
from attnproof.verify.kernel.unrolling import unrolled
from attnproof.verify.prover.driver import Effort
from attnproof.verify.refute.witnesses import why_false, written, written_point
from attnproof.verify.run import theorems
from attnproof.verify.run.findings import Finding
from attnproof.verify.tactics.auto import automatic
from attnproof.verify.tactics.folds.evaluating import summed_up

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
    witness = written_point(case, ruling.point)
    if ruling.jump is not None:
        reason, laws, place = ruling.jump
        step = Step("The function is not continuous at the witness", "the analysis of its pieces")
        witness["input"] = [written(t) for t in place]
        return replace(found, witness=witness, reason=reason, assumes=laws, steps=(step,))
    if ruling.undefined:
        declared = {t.hint for t in subterms(found.claim.statement) if t.op == "forall"} if found.claim else witness
        indices = {name: witness.pop(name) for name in list(witness) if name not in declared}
        spot = " at " + ", ".join(f"{name} = {value}" for name, value in indices.items()) if indices else ""
        reason = f"the statement is undefined there, not false, as {case.goal} fails{spot}"
    else:
        is_written_out = any(theorem.rule == "unroll" for theorem in ancestors(ruling.theorems[0], ()))
        reason = why_false(substitute(case.goal.bare, ruling.point), case.goal, unrolled if is_written_out else _short)
    steps = (Step("The witness meets the hypotheses", EVALUATION), Step(reason[0].upper() + reason[1:], EVALUATION))
    return replace(found, witness=witness, reason=reason, undefined=ruling.undefined, steps=steps)


def _short(term: Term) -> Term:
    return summed_up(automatic(effort=Effort.QUICK), term).end


def ancestors(theorem: Theorem, stop: Collection[Theorem]) -> Iterator[Theorem]:
    """The theorem and all that it was derived from, without looking behind those in `stop`."""
    seen, stack = {theorem}, [theorem]
    while stack:
        current = stack.pop()
        yield current
        if current is theorem or current not in stop:
            for premise in current.premises:
                if premise not in seen:
                    seen.add(premise)
                    stack.append(premise)


def account(steps: Iterable[tuple[str, Theorem]], claims: Mapping[Theorem, str]) -> list[Step]:
    """Each step once, with the rules and facts that the kernel used for it and for no earlier step."""
    told: dict[str, Step] = {}
    earlier, notable = set(claims), theorems.notable()
    earlier_or_notable = {*claims, *notable}
    for established, theorem in steps:
        behind = list(ancestors(theorem, earlier))
        new = [t for t in behind if t is theorem or t not in earlier]
        rules = Counter(t.rule for t in new)
        means = [f"claim {claims[t]}" for t in behind if t in claims and t is not theorem]
        means += [f"theorem {notable[t]}" for t in ancestors(theorem, earlier_or_notable) if t in notable]
        means += sorted({family for t in new if t.rule == "cite" for family in t.cites})
        means += [words for rule, words in _MEANS.items() if rule in rules]
        if steps_of_z3 := rules["Z3"]:
            means.append("Z3 (1 step)" if steps_of_z3 == 1 else f"Z3 ({steps_of_z3} steps)")
        told.setdefault(established, Step(established, ", ".join(means) or "the rules of logic"))
        earlier.update(new)
        earlier_or_notable.update(new)
    return list(told.values())
