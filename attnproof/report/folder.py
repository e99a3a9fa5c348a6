"""Replacing the report in a folder. A list of what was written lets the next report remove that, and nothing else."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from attnproof import files
from attnproof.spec.errors import InputError

MANIFEST = ".attnproof-report.json"


def replace_report(folder: Path, contents: Mapping[str, bytes]) -> None:
    """A file that has been edited since it was written is no longer the report's to remove."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        earlier = _listed(folder / MANIFEST)
        for name in (*contents, MANIFEST):
            files.require_writable(folder / name)
        for name, content in contents.items():
            files.write(folder / name, content)
        for path in list(folder.iterdir()):
            is_stale = path.name in earlier and path.name not in contents and path.is_file() and not path.is_symlink()
            if is_stale and _digest(path.read_bytes()) == earlier[path.name]:
                path.unlink()
    except OSError as error:
        raise InputError(f"cannot write the report to {folder}: {error.strerror}") from None
    files.write(folder / MANIFEST, json.dumps({name: _digest(c) for name, c in contents.items()}, indent=1) + "\n")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _listed(manifest: Path) -> dict[str, object]:
    try:
        listed = json.loads(manifest.read_bytes())
    except (OSError, ValueError):
        return {}
    return listed if isinstance(listed, dict) else {}
