"""Reading a user's Python file of claims. The file is run, as `python FILE` would run it."""

import ast
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from types import ModuleType

from attnproof.spec.claim import Claim
from attnproof.spec.errors import InputError
from attnproof.verify.arguments import Argument
from attnproof.verify.derivations import line_of

_KEEP = "__attnproof_keep__"
_LOCK, _READING = threading.Lock(), threading.RLock()
_redirection, _redirecting = ExitStack(), list[None]()


@contextmanager
def printing_to_stderr() -> Iterator[None]:
    """Threads may overlap here in any order: standard output comes back when the last one leaves."""
    with _LOCK:
        if not _redirecting:
            _redirection.enter_context(redirect_stdout(sys.stderr))
        _redirecting.append(None)
    try:
        yield
    finally:
        with _LOCK:
            _redirecting.pop()
            if not _redirecting:
                _redirection.close()


def read_claims(path: Path) -> list[Argument]:
    """Each claim that is a statement of its own or gets a global name, alone or in a collection, with its argument."""
    with _READING:  # the module's name and the search path are shared, and Python 3.11's parser is not thread-safe
        return _read(path)


def _read(path: Path) -> list[Argument]:
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    found: dict[Claim, Argument] = {}
    argued: set[Claim] = set()

    def keep(values: Iterable[object], depth: int = 3) -> None:
        for value in values:
            if isinstance(value, Claim):
                found.setdefault(value, Argument(value))
            elif isinstance(value, Argument):
                if value.claim in argued and found[value.claim].script is not value.script:
                    raise InputError(f"{value.claim.id} has two arguments; keep one")
                if value.patterns or value.claim not in argued:
                    found[value.claim] = value
                argued.add(value.claim)
            elif depth and isinstance(value, list | tuple | set | dict):
                keep(value.values() if isinstance(value, dict) else value, depth - 1)

    module = sys.modules["__claims__"] = ModuleType("__claims__")
    vars(module).update({"__file__": str(path), _KEEP: keep})
    folder = str(path.resolve().parent)
    sys.path.insert(0, folder)
    try:
        with printing_to_stderr():
            tree = ast.parse(source, str(path))
            _Watcher().visit(tree)
            exec(compile(ast.fix_missing_locations(tree), str(path), "exec"), vars(module))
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


class _Watcher(ast.NodeTransformer):
    """Sees to it that no claim is lost for having no name, or a name that is used again."""

    def __init__(self) -> None:
        self.local = False

    def visit_Expr(self, node: ast.Expr) -> ast.Expr:
        if not isinstance(node.value, ast.Constant):
            node.value = ast.Call(ast.Name(_KEEP, ast.Load()), [ast.List([node.value], ast.Load())], [])
        return node

    def visit(self, node: ast.AST) -> ast.AST | list[ast.AST]:
        outer = self.local
        self.local |= isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        visited: ast.AST = super().visit(node)
        self.local = outer
        if outer or not isinstance(node, ast.stmt) or isinstance(node, ast.Expr | ast.Import | ast.ImportFrom):
            return visited
        look = ast.parse(f"{_KEEP}(list(locals().values()))").body[0]
        return [visited, ast.increment_lineno(look, node.lineno - 1)]
