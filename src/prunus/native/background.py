"""Filling the cache from another process.

A thread would not do: Numba holds the GIL, and LLVM a lock that loading any other code needs.
The process ends with this one, and writes each file whole or not at all. If it fails, the cache
simply lacks the code.
"""

from __future__ import annotations

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from prunus.native import cache
from prunus.native.locks import process_lock

_NICEST = 19

_lock = process_lock()
_running: dict[subprocess.Popen[bytes], int] = {}
"""With the number of the process that started each. A forked child must leave them alone."""
_is_ending = threading.Event()


def start(work: Callable[[], object], *, yields: bool = False) -> Callable[[], None]:
    """Call a function, which is sent by pickling, in a new process. Return how to wait for it.

    One that `yields` has the lowest priority, so that it takes no time from a search.
    """
    # A frozen program's executable would start that program again.
    if sys.executable and not (getattr(sys, "frozen", False) or cache.why_unwritable()):
        with suppress(OSError, pickle.PicklingError):
            message = pickle.dumps(work)
            with _lock:
                if _is_ending.is_set():
                    return lambda: None
                _running[process := _new_process(yields)] = os.getpid()
            assert process.stdin is not None
            with process.stdin:
                process.stdin.write(message)
            return partial(_wait, process)
    return lambda: None


def _wait(process: subprocess.Popen[bytes]) -> None:
    if _running.get(process) == os.getpid():
        process.wait()
        _running.pop(process, None)


@atexit.register
def end_all() -> None:
    with _lock:
        _is_ending.set()
    for process, parent in _running.copy().items():
        if parent == os.getpid():
            process.kill()
            process.wait()


def _new_process(yields: bool) -> subprocess.Popen[bytes]:
    """In a group of its own, since Ctrl-C is meant for a search."""
    flags = ["CREATE_NO_WINDOW", *["IDLE_PRIORITY_CLASS"] * yields]
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        process_group=0,
        creationflags=sum(getattr(subprocess, flag, 0) for flag in flags),
    )
    if yields and sys.platform != "win32":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, _NICEST)
    return process


if __name__ == "__main__":
    pickle.loads(sys.stdin.buffer.read())()
    os._exit(0)  # Tidying up after Numba takes a noticeable time.
