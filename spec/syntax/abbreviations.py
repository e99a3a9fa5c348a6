"""The parts of a long formula that get names, so that no line is too long to read."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping

from attnproof.spec.language.sorts import BINDERS
from attnproof.spec.language.terms import Real, Term, subterms
from attnproof.spec.syntax.array_notation import shown_parts
from attnproof.spec.syntax.parser import MAX_DEPTH, MAX_LENGTH

# Sizes count the operators and leaves that a formula would be written with.
_LONG_FORMULA, _LONG_PART, _WORTH_REPEATING = 110, 45, 8
_UNREADABLE, _DEEP = 1000, 60
_OF_INDICES = ("num", "var", "add", "sub", "mul", "neg")


def _written(term: Term) -> tuple[Term, ...]:
    """The arguments that are shown."""
    if term.op == "guard":
        return term.args[:1] if term.args[0].op == "notation" else term.args[1:]
    return shown_parts(term) if term.op == "notation" else term.args[term.op == "definition" :]


def _outline(root: Term, has_a_name: Callable[[Term], bool]) -> dict[Term, tuple[Term, ...]]:
    """Each term that is shown, after its arguments, with those."""
    found: dict[Term, tuple[Term, ...]] = {}
    stack = [root]
    while stack:
        term = stack[-1]
        args = () if has_a_name(term) else _written(term)
        if waiting := [arg for arg in args if arg not in found]:
            stack += reversed(waiting)
        else:
            found.setdefault(stack.pop(), args)
    return found


def _size(term: Term, args: Iterable[Term], sizes: Mapping[Term, int]) -> int:
    return (term.op != "guard") + sum(sizes[arg] for arg in args)


def parts_to_name(root: Term, named: Container[Term]) -> list[Term]:
    """Long numbers and repeated ones, each after those that it contains. The bare terms in `named` have names."""
    outline = _outline(root, lambda t: t.bare in named)
    uses = Counter(arg.bare for term, args in outline.items() if term.op != "guard" for arg in args)
    whole, left, chosen = dict[Term, int](), dict[Term, int](), dict[Term, Term]()
    indices = set[Term]()  # a name would keep their like terms from being collected
    for term, args in outline.items():
        whole[term], left[term] = _size(term, args, whole), _size(term, args, left)
        if term.sort == "int" and term.op in _OF_INDICES and indices.issuperset(args):
            indices.add(term)
        can_stand_alone = isinstance(term, Real) and not term.loose and term.bare is not root.bare
        is_repeated = uses[term.bare] > 1 and term not in indices
        if can_stand_alone and left[term] >= (_WORTH_REPEATING if is_repeated else _LONG_PART):
            chosen.setdefault(term.bare, term)
            left[term] = 1
    return list(chosen.values()) if whole[root] > _LONG_FORMULA else []


def is_a_formula(root: Term) -> bool:
    """Whether the parser would read it back, if it were printed in full."""
    size, depth = dict[Term, int](), dict[Term, int]()
    for term in subterms(root):
        size[term], depth[term] = _size(term, term.args, size), 1 + max(map(depth.__getitem__, term.args), default=0)
        if isinstance(term.sort, tuple) or term.op in BINDERS or size[term] > 2 * MAX_LENGTH or depth[term] > MAX_DEPTH:
            return False
    return True


def shared_parts(root: Term, shared: Container[Term], named: Container[Term]) -> list[Term]:
    """The parts without which a term's print would grow faster than the term, or be nested too deeply."""
    outline = _outline(root, lambda t: t in shared or (bool(named) and t.bare in named))
    uses = Counter(arg for args in outline.values() for arg in args)
    whole: dict[Term, int] = {}
    for term, args in outline.items():
        whole[term] = _size(term, args, whole)
    is_repetitive = whole[root] > _UNREADABLE + 2 * (len(outline) + uses.total())
    left, depth, chosen = dict[Term, int](), dict[Term, int](), list[Term]()
    for term, args in outline.items():
        is_chain = term.op in ("add", "sub")  # which is printed in a loop
        depths = [depth[arg] + (k > 0 or not is_chain) for k, arg in enumerate(args)]
        left[term], depth[term] = _size(term, args, left), max(depths, default=0)
        is_repeated = is_repetitive and uses[term] > 1 and left[term] >= _WORTH_REPEATING
        can_stand_alone = not term.loose and term is not root and term.data not in (":", "tuple")
        if can_stand_alone and (is_repeated or depth[term] >= _DEEP):
            chosen.append(term)
            left[term], depth[term] = 1, 0
    return chosen
