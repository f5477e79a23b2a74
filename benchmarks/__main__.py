import os
import platform
import sys
from importlib.metadata import version

from benchmarks import connect4, kalah, responsiveness, startup, threads

BENCHMARKS = {
    module.__name__.split(".")[-1]: module
    for module in (kalah, connect4, threads, startup, responsiveness)
}

names = sys.argv[1:] or list(BENCHMARKS)
if unknown := set(names) - set(BENCHMARKS):
    sys.exit(f"no benchmark {', '.join(sorted(unknown))}; there are {', '.join(BENCHMARKS)}")
packages = ", ".join(f"{name} {version(name)}" for name in ("numba", "easyAI", "bitbully"))
print(
    f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, {packages}"
)
for name in names:
    print(f"\n{BENCHMARKS[name].__doc__}", flush=True)
    BENCHMARKS[name].run()
