"""Reading a user's Python file of claims. The file is run, as `python FILE` would run it."""

import ast
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType

from attnproof.spec.claim import Claim
from attnproof.spec.errors import InputError
from attnproof.verify.arguments import Argument
from attnproof.verify.derivations import line_of

_KEEP = "__attnproof_keep__"


def read_claims(path: Path) -> list[Argument]:
    """Each claim that a top-level statement yields or names, alone or in a list, with its argument if it has one."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    found: dict[Claim, Argument] = {}
    argued: set[Claim] = set()

    def keep(values: Iterable[object], depth: int = 1) -> None:
        for value in values:
            if isinstance(value, Claim):
                found.setdefault(value, Argument(value))
            elif isinstance(value, Argument):
                if value.claim in argued and found[value.claim] is not value:
                    raise InputError(f"{value.claim.id} has two arguments; keep one")
                found[value.claim] = value
                argued.add(value.claim)
            elif depth and isinstance(value, list | tuple | dict):
                keep(value.values() if isinstance(value, dict) else value, depth - 1)

    module = sys.modules["__claims__"] = ModuleType("__claims__")
    vars(module).update({"__file__": str(path), _KEEP: keep})
    folder = str(path.resolve().parent)
    sys.path.insert(0, folder)
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(_watched(ast.parse(source, str(path))), str(path), "exec"), vars(module))
    except (Exception, SystemExit) as error:
        if isinstance(error, SyntaxError) and error.filename in (None, str(path)):
            raise InputError(f"{path}:{error.lineno or 1}: SyntaxError: {error.msg}") from None
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"{line_of(error, str(path)) or f'{path}: '}{kind}{error}") from None
    finally:
        if folder in sys.path:
            sys.path.remove(folder)
    if not found:
        raise InputError(f"{path} states no claim; write Claim(name, variables, conclusion=...) at its top level")
    return list(found.values())


def _watched(tree: ast.Module) -> ast.Module:
    """Look after every statement, so that no claim is lost for having no name, or a name that is used again."""

    def watch(statements: list[ast.stmt]) -> list[ast.stmt]:
        watched: list[ast.stmt] = []
        for statement in statements:
            if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call | ast.ListComp):
                statement.value = ast.Call(ast.Name(_KEEP, ast.Load()), [ast.List([statement.value], ast.Load())], [])
            elif isinstance(statement, ast.For | ast.If | ast.With):
                statement.body = watch(statement.body)
            watched.append(statement)
            if not isinstance(statement, ast.Expr | ast.Import | ast.ImportFrom):
                look = ast.parse(f"{_KEEP}(list(globals().values()))").body[0]
                watched.append(ast.increment_lineno(look, statement.lineno - 1))
        return watched

    tree.body = watch(tree.body)
    return ast.fix_missing_locations(tree)
