"""The report's folder. A list of what was written lets the next report replace that, and nothing else."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from attnproof import files
from attnproof.spec.errors import InputError

MANIFEST = ".attnproof-report.json"


class Folder:
    """`ours` has the hash of each file that an earlier report wrote, and that nobody has edited since."""

    def __init__(self, folder: files.PathLike) -> None:
        self.path = files.require_folder(folder, "the report")
        self._listed = _listed(self.path / MANIFEST)
        self.ours: dict[str, str] = {}
        for name, hashes in self._listed.items():
            if (self.path / name).is_file():
                found = files.digest(files.existing_content(self.path / name))
                if found in str(hashes).split():
                    self.ours[name] = found

    def require(self, names: Iterable[str]) -> None:
        """Refuse if writing one of these files would lose something."""
        for name in names:
            if name not in self.ours and os.path.lexists(self.path / name):
                cause = (
                    "has been edited since attnproof wrote it" if name in self._listed else "attnproof did not write"
                )
                advice = "rename that file, or name another folder"
                raise InputError(f"the report would replace {self.path / name}, which {cause}: {advice}")
        for name in [*self.ours, MANIFEST] if self.path.is_dir() else []:
            files.require_writable(self.path / name)

    def free(self, name: str) -> str:
        """This name, or a numbered one if a user's file has it."""
        return files.unused(self.path, name, self.ours)

    def replace(self, contents: Mapping[str, bytes]) -> None:
        self.require(contents)
        hashes = {name: files.digest(content) for name, content in contents.items()}
        # Until the end, the list admits the old file and the new, so that an interrupted report can be rebuilt.
        either = {name: f"{self.ours.get(name, '')} {hashes.get(name, '')}" for name in self.ours | hashes}
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            files.write(self.path / MANIFEST, json.dumps(either))
            for name, content in contents.items():
                files.write(self.path / name, content)
            for name in self.ours.keys() - contents.keys():
                if not (self.path / name).is_symlink():
                    (self.path / name).unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"cannot write the report to {self.path}: {error.strerror}") from None
        files.write(self.path / MANIFEST, json.dumps(hashes, indent=1) + "\n")


def _listed(manifest: Path) -> dict[str, object]:
    """Only files that lie in the folder itself."""
    try:
        listed = json.loads(manifest.read_bytes())
        return {
            name: listed[name] for name in os.listdir(manifest.parent) if isinstance(listed, dict) and name in listed
        }
    except (OSError, ValueError):
        return {}
