"""A child that is forked while another thread holds a lock can still search and solve."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
import faulthandler, os, threading, time
from prunus.csp.problems import queens
from prunus.games import solve
from prunus.games.rules import Nim
from prunus.native import locks

def work():
    return queens(6).count(), solve(Nim([1, 2, 3])).value

def hold(lock, has_it):
    with lock:
        has_it.set()
        time.sleep(0.05)

expected = work()
for order in (1, -1):
    for lock in locks._locks[:-1][::order]:
        threading.Thread(target=hold, args=(lock, has_it := threading.Event())).start()
        has_it.wait()
    if os.fork() == 0:
        faulthandler.dump_traceback_later(30, exit=True)
        are_open = all(lock.acquire(blocking=False) and not lock.release() for lock in locks._locks)
        os._exit(0 if are_open and work() == expected else 1)
    print(os.wait()[1], work() == expected)
"""

IMPORTING = """
import faulthandler, os, sys, threading, time
from prunus.csp.problems import queens

class Slow:
    def find_spec(self, name, *_):
        if name == "{module}" and not importing.is_set():
            importing.set()
            time.sleep(0.3)

importing = threading.Event()
sys.meta_path.insert(0, Slow())
threading.Thread(target=lambda: queens(6).solve(seed=1)).start()
importing.wait(30)
if os.fork() == 0:
    faulthandler.dump_traceback_later(120, exit=True)
    os._exit(queens(6).solve(seed=1).status != "satisfied")
print(importing.is_set(), os.wait()[1])
"""

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="the system has no fork")


def lines(program):
    run = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    return run.stdout.splitlines()


def test_a_forked_child_finds_the_locks_open():
    assert lines(PROGRAM) == ["0 True"] * 2


@pytest.mark.parametrize("module", ["prunus.csp.search.reporting", "numpy.random"])
def test_a_fork_waits_for_the_imports_of_a_first_solve(module):
    assert lines(IMPORTING.format(module=module)) == ["True 0"]
