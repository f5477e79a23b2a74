"""Keeping time: the worst delay in milliseconds, over 20 searches each."""

import os
import signal
import threading
import time

from benchmarks.common import show
from prunus.games import Options, Searcher
from prunus.games.rules import Connect4


def run():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    for label, options, threads in [
        ("compiled", Options(), 1),
        ("two threads", Options(), 2),
        ("interpreted", Options(compile=False), 1),
    ]:
        Searcher(options=options).best_move(Connect4(), depth=1)  # Compile.
        limits = [0.3 + 0.05 * turn for turn in range(20)]
        late = max(_overrun(Searcher(threads=threads, options=options), limit) for limit in limits)
        show(f"time limit, {label}", f"{1000 * late:5.1f}", late <= 0.05)
        late = max(_after_ctrl_c(Searcher(threads=threads, options=options), at) for at in limits)
        show(f"Ctrl-C, {label}", f"{1000 * late:5.1f}", late <= 0.1)


def _overrun(searcher, limit):
    start = time.perf_counter()
    searcher.solve(Connect4(), seconds=limit)
    return time.perf_counter() - start - limit


def _after_ctrl_c(searcher, delay):
    start = time.perf_counter()
    threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT)).start()
    if not searcher.solve(Connect4()).interrupted:
        raise SystemExit("the search was not interrupted")
    return time.perf_counter() - start - delay
