"""Start-up: wall seconds of whole processes."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import show, timed

ROOT = Path(__file__).parents[1]
COMMAND = Path(sys.executable).with_name("prunus")


def run():
    with tempfile.TemporaryDirectory() as cache:

        def seconds(*arguments, says=""):
            done, spent = timed(
                lambda: subprocess.run(
                    [COMMAND, *arguments],
                    env=os.environ | {"PRUNUS_CACHE": cache},
                    capture_output=True,
                    text=True,
                    check=True,
                ),
                time.perf_counter,
            )
            if says not in done.stderr or "interpreted" in done.stderr:
                sys.exit(f"unexpected messages from {arguments}: {done.stderr!r}")
            return spent

        nim = ("game", "solve", ROOT / "examples/nim.py")
        _show("the very first run", seconds(*nim, says="compiling"), 20)
        _show("a warm start, median of 5", statistics.median(seconds(*nim) for _ in range(5)), 1.5)
        _show("--help, median of 5", statistics.median(seconds("--help") for _ in range(5)), 0.3)

        puzzle = ("csp", "solve", "SEND+MORE=MONEY")
        _show("SEND+MORE, the very first run", seconds(*puzzle, says="compiling"), 25)
        warm_start = statistics.median(seconds(*puzzle) for _ in range(5))
        _show("SEND+MORE warm, median of 5", warm_start, 1.5)

        files = sorted((ROOT / "tests/corpus").glob("[a-z]*.py"))
        games = [f"{path}:KnightsAndPawns" if "inherited" in path.name else path for path in files]
        new = [seconds("game", "analyze", game, "--depth", "1") for game in games]
        warm = [seconds("game", "analyze", game, "--depth", "1") for game in games]
        _show(f"a new game, slowest of {len(new)}", max(new), 3)
        _show(f"a warm start, slowest of {len(warm)}", max(warm), 1.5)


def _show(label, seconds, target):
    show(label, f"{seconds:5.2f}", seconds <= target)
