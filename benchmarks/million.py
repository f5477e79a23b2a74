"""Queens by min-conflicts, each in a process of its own: wall seconds to build and solve."""

import subprocess
import sys

from benchmarks.common import show

PROGRAM = """
import pathlib, sys, time
from prunus.csp.problems import queens

queens(50).solve(method="min-conflicts")  # Compile.
start = time.perf_counter()
result = queens(int(sys.argv[1])).solve(method="min-conflicts")
assert result.status == "satisfied"
seconds = time.perf_counter() - start
# getrusage would count the parent's peak too.
peak = pathlib.Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
print(seconds, int(peak) / 1024)
"""


def run():
    for size in (100, 100_000, 300_000, 1_000_000):
        output = subprocess.check_output([sys.executable, "-c", PROGRAM, str(size)], text=True)
        seconds, mebibytes = map(float, output.split())
        met = seconds <= 10 and mebibytes <= 1024 if size == 1_000_000 else None
        if size > 100:  # The first run may have had a compiler in its memory.
            show(f"{size:,} queens", f"{seconds:5.2f}  peak {mebibytes:4.0f} MiB", met)
