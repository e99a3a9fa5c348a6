"""The condition under which a term means something.

The kernel's logic gives 1/0 some unspecified value, so a theorem about a quotient is worth nothing until its
divisor is shown to be nonzero. `defined` collects every such condition, each under the guards that lead to
it: branches, the left side of "and", "or" and "implies", the range of a fold, and the set on which a
function is said to be continuous. Indices must also lie within the shape that their vector was bound with.
"""

from collections.abc import Mapping

from attnproof.spec.language.binders import bind, call, fresh, opened
from attnproof.spec.language.operators import own_domain
from attnproof.spec.language.quantifiers import VECTOR, below
from attnproof.spec.language.terms import FOLDS, TRUE, Int, Prop, Term, all_of, expect, implies


def defined(root: Term, shapes: Mapping[Term, tuple[Term, ...]] | None = None) -> Prop:
    """The proposition that `root` is defined; it is `TRUE` itself if there is nothing to show."""
    known = dict(shapes or {})
    done: dict[Term, Prop] = {}

    def visit(term: Term) -> Prop:
        if term not in done:
            done[term] = conditions(term)
        return done[term]

    def conditions(term: Term) -> Prop:
        op, args = term.op, term.args
        if op == "ite":
            guard = expect(Prop, args[0])
            return _both(visit(guard), _given(guard, visit(args[1])), _given(~guard, visit(args[2])))
        if op in ("and", "or", "implies"):
            rest = TRUE
            for part in (expect(Prop, arg) for arg in reversed(args)):
                rest = _both(visit(part), _given(~part if op == "or" else part, rest))
            return rest
        if op in ("lam", "forall", "exists"):
            variable, body = opened(term)
            known[variable] = args[1:]
            return _for_all(variable, visit(body), args[1:])
        if op in FOLDS:
            i, n = expect(Int, fresh("i", "int")), expect(Int, args[1])
            return _both(visit(n), own_domain(term), _for_all(i, _given(below(i, n), visit(call(args[0], i)))))
        if op == "named" and term.name in ("continuous", "compact"):
            x = fresh("x", VECTOR)
            known[x] = (args[0],)
            inside = expect(Prop, call(args[1], x))
            values = [_given(inside, visit(call(f, x))) for f in args[2:]]
            return _for_all(x, _both(visit(inside), *values), (args[0],))
        if op == "app":
            return _both(visit(args[0]), argument(args[1]), in_range(term))
        return _both(*[visit(arg) for arg in args], own_domain(term))

    def argument(term: Term) -> Prop:
        """A vector handed whole to an unknown function carries no length, so its indices are not checked."""
        return defined(term) if isinstance(term.sort, tuple) else visit(term)

    def in_range(term: Term) -> Prop:
        head, position = term.args[0], 0
        while head.op == "app":
            head, position = head.args[0], position + 1
        shape = known.get(head, ())
        if position >= len(shape):
            return TRUE
        return below(expect(Int, term.args[1]), expect(Int, shape[position]))

    return visit(root)


def _both(*parts: Prop) -> Prop:
    flat = (expect(Prop, p) for part in parts for p in (part.args if part.op == "and" else (part,)))
    return all_of(*dict.fromkeys(flat))


def _given(guard: Prop, condition: Prop) -> Prop:
    known = {guard, *(guard.args if guard.op == "and" else ())}
    parts = condition.args if condition.op == "and" else (condition,)
    rest = all_of(*(expect(Prop, p) for p in parts if p not in known))
    return rest if rest is TRUE or guard is TRUE else implies(guard, rest)


def _for_all(variable: Term, condition: Prop, shape: tuple[Term, ...] = ()) -> Prop:
    if not variable.free <= condition.free:
        return condition
    return expect(Prop, bind("forall", variable, condition, shape))
