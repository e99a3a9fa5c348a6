"""The theorems that a prover may use unasked, filed by their use and by the head of the terms that call for them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from attnproof.spec.language.operators import FUNCTIONS, KINKS, UNFOLDINGS
from attnproof.spec.language.terms import Term
from attnproof.verify.kernel.rules import Theorem, Unproved
from attnproof.verify.prover.derived import applied, head_and_arguments
from attnproof.verify.prover.uses import Rule, Use, head


@dataclass(frozen=True, eq=False)
class Lemma:
    """A general statement, with the rule of its declared use if it has one."""

    name: str
    rule: Rule | None
    is_users: bool = field(default=False, kw_only=True)


@dataclass(frozen=True, eq=False)
class Library:
    """`lemmas` are in the order in which they are tried. `theorem` derives any lemma, or raises `Unproved`.

    With `keeps_names`, a function that it `knows_by_name` is not replaced by others.
    """

    lemmas: tuple[Lemma, ...]
    theorem: Callable[[Lemma], Theorem]
    keeps_names: bool = False

    @cached_property
    def _index(self) -> dict[tuple[Use, str], list[tuple[Lemma, Rule]]]:
        index: dict[tuple[Use, str], list[tuple[Lemma, Rule]]] = {}
        for lemma in self.lemmas:
            if (rule := lemma.rule) is not None:
                for symbol in rule.heads:
                    index.setdefault((rule.use, symbol), []).append((lemma, rule))
        return index

    def use(self, lemma: Lemma, *arguments: Term | Theorem | int) -> Theorem:
        """A lemma, at values for its variables and theorems for its premises."""
        return applied(self.theorem(lemma), *arguments)

    def if_proved(self, lemma: Lemma) -> Theorem | None:
        """A user's claim may be false. It is then passed over."""
        try:
            return self.theorem(lemma)
        except Unproved:
            return None

    def about(self, use: Use, term: Term) -> Sequence[tuple[Lemma, Rule]]:
        """The lemmas of this use that are filed under the term's head."""
        return self._index.get((use, head(term)), ())

    def knows_by_name(self, term: Term) -> bool:
        """Whether it has theorems that would be lost if the normal form wrote it in other functions.

        The library's theorems on the functions of the table allow for that, but a user's may not.
        """
        is_defined = term.op in UNFOLDINGS or head_and_arguments(term)[0].op == "definition"
        if not is_defined and (term.op not in FUNCTIONS or term.op in KINKS):
            return False
        uses = (Use.SIGN, Use.BOUND, Use.MONOTONE, Use.REWRITE)
        return any(is_defined or lemma.is_users for use in uses for lemma, _ in self.about(use, term))

    def called_for(
        self, use: Use, terms: Iterable[Term], most: int | None, wanted: Callable[[Rule], bool] = lambda _: True
    ) -> Iterator[tuple[Lemma, Rule, Sequence[Term]]]:
        """The lemmas of this use that the terms call for, each at up to so many values of its variables."""
        in_sight: dict[str, list[Term]] = {}
        for term in dict.fromkeys(terms):
            in_sight.setdefault(head(term), []).append(term)
        filed = dict.fromkeys(entry for symbol in in_sight for entry in self._index.get((use, symbol), ()))
        for lemma, rule in sorted(filed, key=lambda entry: self.lemmas.index(entry[0])):
            if wanted(rule):
                yield from ((lemma, rule, values) for values in islice(rule.occasions(in_sight), most))
