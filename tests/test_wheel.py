"""A clone runs and builds with or without its symlinks, and the wheel holds everything."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = ("spec", "impl", "verify")


def clone(source, symlinks):
    """Without symlinks, git writes each as a text file that holds its target."""
    for folder in ("attnproof", *FOLDERS):
        skipped = shutil.ignore_patterns("__pycache__", *(FOLDERS if folder == "attnproof" else ()))
        shutil.copytree(ROOT / folder, source / folder, ignore=skipped)
    (source / "impl" / "new").mkdir()
    (source / "impl" / "new" / "__init__.py").write_text('"""A folder that no list names."""\n')
    files = [path.relative_to(source).as_posix() for path in source.glob("*/**/*") if path.is_file()]
    for folder in FOLDERS:
        link = source / "attnproof" / folder
        if not symlinks:
            link.write_text(f"../{folder}")
        elif (ROOT / "attnproof" / folder).is_symlink():
            link.symlink_to(f"../{folder}")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    return files


def python(folder, *arguments):
    environment = {**os.environ, "PYTHONPATH": str(folder)}
    return subprocess.check_output([sys.executable, *arguments], cwd=folder, env=environment, text=True)


def runs_by_itself(folder):
    home = python(folder, "-c", "import attnproof.impl.new as new; print(new.__file__)")
    answer = json.loads(python(folder, "-m", "attnproof", "verify", "threshold", "--json"))
    return Path(home.strip()).is_relative_to(folder) and answer["claims"][0]["verdict"] == "proved"


def test_a_clone_without_symlinks_runs(tmp_path):
    clone(tmp_path, symlinks=False)
    assert runs_by_itself(tmp_path)


@pytest.mark.parametrize("symlinks", [False, True])
@pytest.mark.slow
def test_the_wheel(tmp_path, symlinks):
    files = clone(tmp_path / "source", symlinks)
    python(tmp_path, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, tmp_path / "source")
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        shipped = sorted(name for name in wheel.namelist() if ".dist-info/" not in name)
        wheel.extractall(tmp_path / "site")
    assert shipped == sorted(name if name.startswith("attnproof/") else f"attnproof/{name}" for name in files)
    assert "attnproof/py.typed" in shipped
    assert symlinks or runs_by_itself(tmp_path / "site")
