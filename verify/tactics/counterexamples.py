"""The search for counterexamples. The judge checks whatever it proposes."""

import time
from collections.abc import Iterator, Mapping

from attnproof.spec.language.terms import Prop, all_of, implies
from attnproof.verify.judge.cases import Case, cases, cases_of_definedness, failure
from attnproof.verify.judge.evidence import Counterexample, Jump
from attnproof.verify.kernel.definedness import defined
from attnproof.verify.kernel.rules import Unproved
from attnproof.verify.tactics import boxes, instances
from attnproof.verify.tactics.auto import automatic
from attnproof.verify.tactics.evaluation import establish
from attnproof.verify.tactics.prover import Effort


def find(
    statement: Prop, values: Mapping[str, object], thorough: bool, deadline: float
) -> Iterator[Counterexample | Jump]:
    """Values at which the statement is false or undefined, keeping those that are given."""
    asserted = [(position, case, False) for position, case in enumerate(cases(statement))]
    gaps = enumerate(cases_of_definedness(statement))
    asserted += [(position, case, True) for position, case in gaps if not _follows(case, deadline)]
    for sizes in (instances.SMALL, instances.LARGER) if thorough else (instances.SMALL,):
        for position, case, undefined in asserted:
            if time.monotonic() > deadline:
                return
            if case.goal.op != "named":
                wanted = [q.bare for p in (*case.given, ~case.goal) for q in (defined(p, any_order=True), p)]
                for point, theorem in instances.satisfying(case, wanted, values, [], deadline, sizes):
                    yield Counterexample(position, {v.name: value for v, value in point.items()}, theorem, undefined)
            elif case.goal.name == "continuous" and sizes is instances.SMALL and thorough:
                for sized in instances.instances(case, values, range(3), deadline):
                    yield Jump(position, {v.name: value for v, value in sized.values.items()})
    for position, case, undefined in asserted if thorough and not values else ():
        if (worst := boxes.violation(case, deadline)) is not None:
            try:
                theorem = establish(automatic(deadline, Effort.QUICK), failure(case, worst))
            except Unproved:
                continue
            yield Counterexample(position, {v.name: value for v, value in worst.items()}, theorem, undefined)


def _follows(case: Case, deadline: float) -> bool:
    return automatic(deadline, Effort.SIDE).attempt(implies(all_of(*case.given), case.goal)) is not None
