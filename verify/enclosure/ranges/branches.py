"""A box as a few cases, in each of which every branch, kink and jump of some terms goes one way."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from attnproof.spec.language.terms import Prop, Real, all_of
from attnproof.verify.enclosure.ranges.scope import Scope
from attnproof.verify.enclosure.ranges.signs import Empty, PossiblyUndefined


def cases(
    scope: Scope, conditions: Sequence[Prop], terms: Sequence[Real], forks: int = 4
) -> Iterator[tuple[Scope, PossiblyUndefined | None]]:
    """Scopes that together hold every point of this one at which the conditions are defined and true.

    Each comes with None if the terms are defined throughout it. At most `forks` signs are split on.
    """
    undefined = None
    try:
        if conditions:
            region = all_of(*conditions)
            try:
                inside = scope.truth(region)
            except PossiblyUndefined as error:
                inside = False if error.certain else None
            if inside is False:
                return
            scope = scope if inside else scope.assuming(region)
        for term in terms:
            scope.range(term)
    except Empty:
        return
    except PossiblyUndefined as error:
        undefined = error
    if not 0 < len(scope.forks) <= forks:
        yield scope, undefined
        return
    term, answers = next(iter(scope.forks.values()))
    for signs in answers:
        with suppress(Empty):
            yield from cases(scope.given(term, signs), conditions, terms, forks - 1)
