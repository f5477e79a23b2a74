"""Keeping time: the worst delay in milliseconds, over 20 searches each."""

import math
import os
import signal
import threading
import time
from functools import partial

from benchmarks.common import show
from benchmarks.gecode import golomb
from prunus.csp import Model
from prunus.csp.problems import queens
from prunus.games import Options, Searcher
from prunus.games.rules import Connect4

LIMITS = [0.3 + 0.05 * turn for turn in range(20)]


def game(threads=1, compile=True, seconds=None):
    searcher = Searcher(threads=threads, options=Options(compile=compile))
    return searcher.solve(Connect4(), seconds=seconds)


def called_predicate():
    m = Model()
    m.require(lambda values: math.gcd(*values) == 61, m.vars("x", 12, range(1, 60)))
    return m


def run():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    for label, search, allowed in [
        ("a game", game, 0.05),
        ("on two threads", partial(game, threads=2), 0.05),
        ("interpreted", partial(game, compile=False), 0.05),
        ("Golomb 16", golomb(16).solve, 0.1),
        ("on two threads", partial(golomb(16).solve, threads=2), 0.1),
        ("a called predicate", called_predicate().solve, 0.1),
        ("a million queens", partial(queens(10**6).solve, method="min-conflicts"), 0.1),
    ]:
        search(seconds=1)  # Compile.
        late = max(_overrun(search, limit) for limit in LIMITS)
        show(f"time limit, {label}", f"{1000 * late:5.1f}", late <= allowed)
        late = max(_after_ctrl_c(search, delay) for delay in LIMITS)
        show(f"Ctrl-C, {label}", f"{1000 * late:5.1f}", late <= 0.1)


def _overrun(search, limit):
    start = time.perf_counter()
    search(seconds=limit)
    return time.perf_counter() - start - limit


def _after_ctrl_c(search, delay):
    start = time.perf_counter()
    threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT)).start()
    if not search().interrupted:
        raise SystemExit("the search was not interrupted")
    return time.perf_counter() - start - delay
