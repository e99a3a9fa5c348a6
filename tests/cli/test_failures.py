"""Signals, a full disk, a lack of memory and a poor console."""

import errno
import os
import signal
import subprocess
import sys

import pytest

from attnproof.cli import bound, console, run

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
BUSY = """
import attnproof.api.bounds
from attnproof.cli import main

def busy(*_, executor, **__):
    waits = [executor.submit(pow, 7, 10**9) for _ in range(2)]  # calls to C that never look up
    print("started", flush=True)
    waits[0].result()

attnproof.api.bounds.supremum = busy
main(["bound", "x", "--on", "x=0:1", "--jobs", "2"])
"""
INTERRUPTED_IMPORT = """
import runpy, signal, sys

class Interrupter:
    def find_spec(self, name, *rest):
        if name == sys.argv[-1]:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                if name != "flint":
                    raise
            raise ImportError("as an extension module reports it")

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Interrupter())
runpy.run_module("attnproof", run_name="__main__")
"""


def attnproof(*arguments, **options):
    return subprocess.run([sys.executable, "-m", "attnproof", *arguments], check=False, **options)


@posix
@pytest.mark.parametrize(("name", "status"), [("SIGTERM", 143), ("SIGINT", 130), ("SIGKILL", -9)])
def test_no_worker_outlives_a_signal(name, status):
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)" + BUSY
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], start_new_session=True, **pipes) as parent:
        assert parent.stderr.readline() == "started\n"
        (os.killpg if name == "SIGINT" else os.kill)(parent.pid, getattr(signal, name))  # Ctrl-C reaches the group
        try:
            _, errors = parent.communicate(timeout=60)  # the pipes close only when the last worker has gone
        except subprocess.TimeoutExpired:
            os.killpg(parent.pid, signal.SIGKILL)
            raise
    assert parent.returncode == status
    assert name == "SIGKILL" or errors.split() == {"SIGTERM": [], "SIGINT": ["error:", "interrupted"]}[name]


@pytest.mark.parametrize("module", ["click", "attnproof.spec", "flint"])
def test_ctrl_c_during_start_up(module):
    done = subprocess.run([sys.executable, "-c", INTERRUPTED_IMPORT, "bound", module], capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (130, "error: interrupted")


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (MemoryError(), "out of memory"),
        (OSError(errno.ENOMEM, "no"), "out of memory"),
        (ImportError("libflint.so: failed to map segment from shared object"), "out of memory"),
        (OSError(errno.ENOSPC, "no"), "disk is full"),
        (KeyError("k"), "a bug in attnproof"),
    ],
)
def test_the_cause_is_named(error, cause, monkeypatch, capsys):
    def fail(**options):
        raise error

    monkeypatch.setattr(bound.command, "callback", fail)
    assert run(["bound", "x"]) == 4
    message = capsys.readouterr().err
    assert cause in message and ("bug" in message) == ("bug" in cause)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_output_to_a_full_disk():
    with open("/dev/full", "w") as full:
        done = attnproof("bound", "x", "--on", "x=0:1", "--json", stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (4, "error: the disk is full, so the output could not be written\n")


def test_symbols_are_spelled_out():
    assert "ℓ ≤ σ(x₁)·ε ∈ ℝ é".encode("ascii", console._HANDLER) == b"l <= sigma(x_1)*eps in R e"


@pytest.mark.slow
def test_columns_stay_aligned_in_cp1252():
    options = {"env": {**os.environ, "PYTHONIOENCODING": "cp1252"}, "capture_output": True, "encoding": "cp1252"}
    lines = attnproof("bound", "x", "--on", "x=0:1", "--eps", "2", **options).stdout.splitlines()[1:]
    assert any(line.startswith("  eps ") for line in lines)
    assert all(line[15] == " " != line[16] for line in lines)
    shown = attnproof("verify", "example.tanh", "append.printed", **options).stdout
    heading, *rows = shown.splitlines()[:3]
    assert "\\u" not in shown and "sigma" in shown
    assert all(row[heading.index("verdict") :].startswith(("certified", "refuted")) for row in rows)
