"""The built wheel holds everything, and runs outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
FOLDERS = ("spec", "impl", "verify")


def test_the_wheel(tmp_path):
    source = tmp_path / "source"  # without the symlinks, as a clone on Windows may be
    for folder in ("attnproof", *FOLDERS):
        skipped = shutil.ignore_patterns("__pycache__", *(FOLDERS if folder == "attnproof" else ()))
        shutil.copytree(ROOT / folder, source / folder, ignore=skipped)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    files = [path.relative_to(source).as_posix() for path in source.glob("*/**/*") if path.is_file()]
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True, cwd=tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        shipped = {name for name in wheel.namelist() if ".dist-info/" not in name}
        wheel.extractall(tmp_path / "site")
    assert shipped == {name if name.startswith("attnproof/") else f"attnproof/{name}" for name in files}
    assert "attnproof/py.typed" in shipped
    done = subprocess.run(
        [sys.executable, "-m", "attnproof", "verify", "threshold", "--json"],
        cwd=tmp_path / "site",
        env={**os.environ, "PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout)["claims"][0]["verdict"] == "proved"
