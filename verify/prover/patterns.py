"""Matching a pattern against a term. A vector variable of the pattern matches any expression in its index."""

from collections.abc import Collection, Iterator, Sequence
from itertools import product

from attnproof.spec.language.binders import instance
from attnproof.spec.language.sorts import BINDERS, as_sort, fits
from attnproof.spec.language.terms import Term, make
from attnproof.verify.prover.derived import abstracted


def match(pattern: Term, term: Term, variables: Collection[Term]) -> dict[Term, Term] | None:
    """Values for the `variables`, a set, that make the pattern the term."""
    found: dict[Term, Term] = {}
    opened: list[Term] = []
    pairs = [(pattern, term)]
    while pairs:
        p, t = pairs.pop()
        head, indices = p, list[Term]()
        while head.op == "app" and any(head.args[1] is index for index in opened):
            head, indices = head.args[0], [head.args[1], *indices]
        if head in variables:
            value = abstracted(indices, t)
            if any(index.free <= value.free for index in opened) or not fits(value.sort, head.sort):
                return None
            if found.setdefault(head, value) is not value:
                return None
        elif (p.op, p.data, len(p.args)) != (t.op, t.data, len(t.args)):
            return None
        elif p is t and not p.free:
            continue
        elif p.op not in BINDERS:
            pairs += zip(reversed(p.args), reversed(t.args), strict=True)
        elif p.args[0].op in (t.args[0].op, "app", "var"):  # opening both would cost more than this look
            opened.append(index := make("var", (), (f"#bound{len(opened)}", as_sort(p.data))))  # it never escapes
            pairs.append((instance(p, index), instance(t, index)))
        else:
            return None
    return found


def matches(
    patterns: Sequence[Term], candidates: Sequence[Sequence[Term]], variables: Collection[Term], distinct: bool
) -> Iterator[dict[Term, Term]]:
    """Each way to find every pattern among its candidates. Those that need only the earliest come first."""
    fitting = [
        [(term, found) for term in terms if (found := match(pattern, term, variables)) is not None]
        for pattern, terms in zip(patterns, candidates, strict=True)
    ]
    for positions in sorted(product(*(range(len(options)) for options in fitting)), key=max):
        chosen = [options[k] for options, k in zip(fitting, positions, strict=True)]
        values = {variable: value for _, found in chosen for variable, value in found.items()}
        agree = all(values[variable] is value for _, found in chosen for variable, value in found.items())
        if agree and (not distinct or len({term for term, _ in chosen}) == len(chosen)):
            yield values
