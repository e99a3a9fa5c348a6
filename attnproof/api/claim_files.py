"""Reading a user's Python file of claims. The file is run, as `python FILE` would run it."""

import ast
import runpy
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from attnproof.spec.claim import WATCHERS, Claim
from attnproof.spec.errors import InputError
from attnproof.spec.language.identity import keys_guarded
from attnproof.verify.prover.arguments import Argument
from attnproof.verify.run import catalogue
from attnproof.verify.run.derivations import line_of
from attnproof.verify.run.theorems import theorem_named

_ONE_AT_A_TIME = threading.RLock()  # `__main__` and the search path are shared
_CONSTRUCTORS = (Claim.__module__, Argument.__module__, "dataclasses")  # they make claims for others


@dataclass
class _Stated:
    """What a file has stated so far, by id."""

    arguments: dict[str, Argument] = field(default_factory=dict)

    def watch(self, made: object) -> None:
        """Keep what the user's code makes. A function of ours makes it for its caller if that gave it the `id`."""
        if not isinstance(made, Claim | Argument):
            return
        name, is_copy = (made if isinstance(made, Claim) else made.claim).id, False
        for frame, _ in traceback.walk_stack(sys._getframe(1)):
            module = frame.f_globals.get("__name__", "")
            if module in _CONSTRUCTORS:
                is_copy |= module == "dataclasses"
            elif not module.startswith("attnproof."):
                break
            elif frame.f_locals.get("id") is not name:
                return
        self.add(made, is_copy)

    def add(self, made: Claim | Argument, is_copy: bool = False) -> None:
        """A copy by `dataclasses.replace` that says the same takes the place of its original."""
        claim = made if isinstance(made, Claim) else made.claim
        earlier = self.arguments.get(claim.id)
        if earlier is None:
            self.arguments[claim.id] = Argument(made) if isinstance(made, Claim) else made
        elif earlier.claim.statement is not claim.statement:
            raise InputError(f"two claims are called {claim.id}")
        elif is_copy and isinstance(made, Claim):
            self.arguments[claim.id] = replace(earlier, claim=claim)
        elif earlier.claim.expected != claim.expected:
            raise InputError(f"two claims are called {claim.id}, and they expect different verdicts")
        elif isinstance(made, Argument) and _argues(made):
            if _argues(earlier) and earlier.script is not made.script:
                raise InputError(f"{claim.id} has two arguments; keep one")
            self.arguments[claim.id] = replace(made, rule=made.rule or earlier.rule)
        elif isinstance(made, Argument) and made.rule:
            self.arguments[claim.id] = replace(earlier, rule=made.rule)

    def knows(self, held: Claim | Argument) -> bool:
        """Whether the claim is stated already, or is one of ours."""
        claim = held if isinstance(held, Claim) else held.claim
        other = self.arguments.get(claim.id) or catalogue.arguments().get(claim.id) or theorem_named(claim.id)
        return other is not None and other.claim.statement is claim.statement


_BEING_READ: dict[Path, _Stated] = {}


def _argues(argument: Argument) -> bool:
    return argument.script is not None or argument.against


def handed_over(subjects: Sequence[object]) -> bool:
    """If a file is being read and these are arguments, count them among its claims, to be decided with the rest."""
    arguments = [subject for subject in subjects if isinstance(subject, Argument)]
    if not _BEING_READ or len(arguments) < len(subjects):
        return False
    for argument in arguments:
        list(_BEING_READ.values())[-1].add(argument)
    return True


def read_claims(path: Path) -> list[Argument]:
    """Each claim that running the file makes, wherever it stands, with its argument. Its folder stays importable."""
    with _ONE_AT_A_TIME:
        if path.resolve() in _BEING_READ:  # the file asks to verify itself
            return list(_BEING_READ[path.resolve()].arguments.values())
        stated = _BEING_READ[path.resolve()] = _Stated()
        WATCHERS.append(stated.watch)
        try:
            names = _run(path)
        finally:
            WATCHERS.pop()
            del _BEING_READ[path.resolve()]
    for held in [held for held in _held_by(names) if not stated.knows(held)]:  # a module loaded earlier made these
        stated.add(held)
    if not stated.arguments:
        raise InputError(f"{path} states no claim; write Claim(name, variables, conclusion=...) in it")
    return list(stated.arguments.values())


def _held_by(names: dict[str, object]) -> Iterator[Claim | Argument]:
    for value in names.values():
        held = list(value.values()) if isinstance(value, dict) else value
        members = held if isinstance(held, list | tuple | set | frozenset) else [held]
        yield from (member for member in members if isinstance(member, Claim | Argument))


def _run(path: Path) -> dict[str, object]:
    """The file's global names. It may exit in its last statement, where that skips no claim."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    sys.path.insert(0, str(path.resolve().parent))
    arguments, sys.argv = sys.argv, [str(path)]
    try:
        with keys_guarded():
            return runpy.run_path(str(path), run_name="__main__")
    except (Exception, SystemExit) as error:
        if isinstance(error, SyntaxError) and error.filename in (None, str(path)):
            raise InputError(f"{path.name}:{error.lineno or 1}: SyntaxError: {error.msg}") from None
        if isinstance(error, SystemExit):
            frame, line = next(
                f for f in traceback.walk_tb(error.__traceback__) if f[0].f_code.co_filename == str(path)
            )
            if line >= ast.parse(source).body[-1].lineno and _BEING_READ[path.resolve()].arguments:
                return frame.f_globals
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"{line_of(error, str(path)) or f'{path.name}: '}{kind}{error}") from None
    finally:
        sys.argv = arguments
