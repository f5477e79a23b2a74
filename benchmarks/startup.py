"""Start-up: wall seconds of whole processes."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import show, timed

ROOT = Path(__file__).parents[1]
COMMAND = Path(sys.executable).with_name("prunus")


class Start(NamedTuple):
    seconds: float
    built_kernel: bool


def run():
    with tempfile.TemporaryDirectory() as cache:
        # With no evaluation, a move takes both alpha-beta and Monte Carlo search.
        bare = "game", "analyze", f"{ROOT}/tests/corpus/everyday/quarto.py", "--seconds", "0.1"
        _first_and_warm("Quarto", partial(_start, cache, *bare), 4)
    with tempfile.TemporaryDirectory() as cache:
        start = partial(_start, cache)
        _first_and_warm("Nim", partial(start, "game", "solve", ROOT / "examples/nim.py"), 4)
        _first_and_warm("SEND+MORE", partial(start, "csp", "solve", "SEND+MORE=MONEY"), 8)
        _show("--help, median of 5", _median(partial(start, "--help")), 0.3)
        _corpus(start)


def _first_and_warm(name, start, target):
    first = start()
    if not first.built_kernel:
        sys.exit(f"the first run of {name} did not say that it was compiling")
    _show(f"{name}, the very first run", first.seconds, target)
    _show(f"{name} warm, median of 5", _median(start), 1)


def _corpus(start):
    """A game that is the first to need a kind of search also waits for that kernel."""
    files = sorted((ROOT / "tests/corpus").glob("[a-z]*.py"))
    games = [f"{path}:KnightsAndPawns" if "inherited" in path.name else path for path in files]
    new, warm = ([start("game", "analyze", g, "--depth", "1") for g in games] for _ in range(2))
    for label, starts, target in [
        ("a new game", [each for each in new if not each.built_kernel], 3),
        ("with a new kernel", [each for each in new if each.built_kernel], 4),
        ("a warm start", warm, 1),
    ]:
        _show(f"{label}, slowest of {len(starts)}", max(starts).seconds, target)


def _start(cache, *arguments):
    environment = os.environ | {"PRUNUS_CACHE": cache}
    command = partial(subprocess.run, env=environment, capture_output=True, text=True, check=True)
    done, seconds = timed(partial(command, [COMMAND, *arguments]), time.perf_counter)
    if "interpreted" in done.stderr:
        sys.exit(f"unexpected messages from {arguments}: {done.stderr!r}")
    return Start(seconds, "compiling the search" in done.stderr)


def _median(start):
    return statistics.median(start().seconds for _ in range(5))


def _show(label, seconds, target):
    show(label, f"{seconds:5.2f}", seconds <= target)
