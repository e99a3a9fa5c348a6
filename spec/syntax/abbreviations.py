"""The parts of a long formula that get names, so that no line of a definition is too long to read."""

from collections import Counter
from collections.abc import Container

from attnproof.spec.language.terms import Real, Term, subterms

# Sizes count the operators and leaves that a formula would be written with.
_LONG_FORMULA, _LONG_PART, _WORTH_REPEATING = 110, 45, 8


def parts_to_name(root: Term, named: Container[Term]) -> list[Term]:
    """Long parts and repeated ones, each after those that it contains. The bare terms in `named` have names."""

    def written(term: Term) -> tuple[Term, ...]:
        """The arguments that are shown."""
        return () if term in named else term.args[term.op == "definition" :]

    terms = list(subterms(root.bare, enter=lambda t: t not in named))
    uses, whole, left = Counter([root.bare]), dict[Term, int](), dict[Term, int]()
    for term in reversed(terms):
        uses.update(written(term) if uses[term] else ())
    chosen = []
    for term in filter(uses.get, terms):
        whole[term] = 1 + sum(whole[arg] for arg in written(term))
        left[term] = 1 + sum(left[arg] for arg in written(term))
        can_stand_alone = isinstance(term, Real) and not term.loose and term is not root.bare
        if can_stand_alone and left[term] >= (_WORTH_REPEATING if uses[term] > 1 else _LONG_PART):
            chosen.append(term)
            left[term] = 1
    annotated = {term.bare: term for term in subterms(root) if term.op != "guard"}
    return [annotated.get(term, term) for term in chosen] if whole[root.bare] > _LONG_FORMULA else []
