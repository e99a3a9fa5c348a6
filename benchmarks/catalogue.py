"""Time and memory of `attnproof verify`, beside those of merely loading it. Run: python benchmarks/catalogue.py"""

import os
import subprocess
import sys


def measure(*arguments: str) -> tuple[float, float]:
    """CPU seconds, workers included, and the peak resident megabytes."""
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"python {' '.join(arguments)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


if __name__ == "__main__":
    loading = measure("-c", "import attnproof.api.claims")
    print("| run | CPU s | MB | time over loading | memory over loading |\n| --- | --- | --- | --- | --- |")
    for claims in ([], ["example"], ["threshold"]):
        seconds, memory = measure("-m", "attnproof", "verify", *claims)
        name = " ".join(["verify", *claims])
        print(f"| `{name}` | {seconds:.1f} | {memory:.0f} | {seconds / loading[0]:.1f} | {memory / loading[1]:.1f} |")
