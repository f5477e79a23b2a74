"""Prunus beside its peers, in one run. `python -m benchmarks [NAME ...]`."""

import importlib
import os
import platform
import sys
from importlib.metadata import version

GAMES = ["kalah", "everyday", "calls", "connect4", "threads", "othello", "checkers"]
CHESS = ["chess", "stockfish", "glaurung", "techniques"]
CONSTRAINTS = ["gecode", "tuning", "jobshop", "instances", "roster", "million"]
LARGE = ["linear", "linear_rosters", "challenge", "stating", "fronts"]
PLANNING = ["flexible_shops", "routes"]
LEARNING = ["learning", "workers", "backgammon"]
SAMPLING = ["mcts", "interpreted", "go", "poker", "bridge"]
BENCHMARKS = [
    *GAMES,
    *CHESS,
    *SAMPLING,
    *LEARNING,
    *CONSTRAINTS,
    *LARGE,
    *PLANNING,
    "startup",
    "responsiveness",
    "scale",
]
PACKAGES = ["numba", "easyAI", "bitbully", "endplay", "open-spiel", "ortools", "python-constraint2"]
PACKAGES += ["pyvrp"]


def main():
    names = sys.argv[1:] or BENCHMARKS
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"no benchmark {', '.join(sorted(unknown))}; there are {', '.join(BENCHMARKS)}")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print(", ".join(f"{name} {version(name)}" for name in PACKAGES))
    for name in names:
        benchmark = importlib.import_module(f"benchmarks.{name}")
        print(f"\n{benchmark.__doc__}", flush=True)
        benchmark.run()


if __name__ == "__main__":  # Some start processes, which import this file.
    main()
