"""Threads: lending them out, and running a search in one while its caller keeps time.

On a busy machine a thread that is started or woken waits milliseconds for a core. So threads are
kept for the next job, and a brief search stays in its caller's.
"""

from __future__ import annotations

import ctypes
import os
import queue
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from prunus.native.locks import process_lock

_CLOCK_NAME = "PyTime_PerfCounterRaw" if sys.version_info >= (3, 13) else "_PyTime_GetPerfCounter"
CLOCK = ctypes.cast(ctypes.pythonapi[_CLOCK_NAME], ctypes.c_void_p).value or 0
"""The address of the C function behind `time.perf_counter_ns`, which needs no GIL."""

_POLL = 0.02
_HEARTBEAT = 0.25
_GRACE = 0.015
"""How long a stopped search gets to return. One stuck in the user's code is left behind."""
_PATROL = 0.01
_BRIEF = 0.1
"""Seconds that Ctrl-C may have to wait for a search in its caller's thread."""
_LINGER = 1.0
"""Seconds after which a thread with nothing to do ends."""

_INSISTENT = 0.25
"""A second Ctrl-C within this many seconds is meant for the program, not for one search."""


def until(deadline: float) -> Callable[[], float]:
    """The seconds left before a time on the `time.perf_counter` clock."""
    return lambda: deadline - time.perf_counter()


Ending = Callable[[BaseException | None], object]


class _Helper(threading.Thread):
    idle: list[_Helper] = []  # noqa: RUF012 - one pool for the process

    def __init__(self) -> None:
        super().__init__(name="prunus", daemon=True)
        self.jobs: queue.SimpleQueue[tuple[Callable[[], object], Ending]] = queue.SimpleQueue()
        self.is_working = False
        self.start()

    def run(self) -> None:
        while True:
            try:
                self._do(*self.jobs.get(timeout=_LINGER))
            except queue.Empty:
                with suppress(ValueError):  # It has just been taken.
                    self.idle.remove(self)
                    return

    def _do(self, work: Callable[[], object], ending: Ending) -> None:
        self.is_working, failure = work != _Watchdog.patrol, None
        try:
            work()
        except BaseException as error:
            failure = error
        self.is_working = False
        self.idle.append(self)
        ending(failure)


def _lend(work: Callable[[], object], ending: Ending) -> None:
    """Run `work` in another thread, and then `ending` on what it raised."""
    try:
        helper = _Helper.idle.pop()
    except IndexError:
        helper = _Helper()
    helper.jobs.put((work, ending))


def together(jobs: Sequence[Callable[[], object]]) -> None:
    """Run jobs at once, the first in this thread, and wait for them all."""
    endings: queue.SimpleQueue[BaseException | None] = queue.SimpleQueue()
    for job in jobs[1:]:
        _lend(job, endings.put)
    jobs[0]()
    if errors := [error for _ in jobs[1:] if (error := endings.get())]:
        raise errors[0]


def is_alone() -> bool:
    """Whether no other thread can be running a user's code."""
    busy = (t for t in threading.enumerate() if not isinstance(t, _Helper) or t.is_working)
    return len(list(busy)) == 1


class _Watchdog:
    """Halts the work that overruns in its caller's thread. Nothing wakes it: it looks by itself."""

    lock = process_lock()
    watched: dict[Callable[[], None], Callable[[], float]] = {}  # noqa: RUF012
    """What halts each piece of work, and the seconds that it has left."""
    last_needed, is_awake = 0.0, False

    @classmethod
    def run(
        cls, work: Callable[[], None], halt: Callable[[], None], left: Callable[[], float]
    ) -> None:
        try:
            with cls.lock:
                cls.watched[halt] = left
                cls.wake()
            work()
        finally:
            with cls.lock:  # A late halt would hit the next user of the work's memory.
                cls.watched.pop(halt, None)

    @classmethod
    def wake(cls) -> None:
        cls.last_needed = time.monotonic()
        if not cls.is_awake:
            with cls.lock:
                if not cls.is_awake:
                    _lend(cls.patrol, lambda _: None)
                    cls.is_awake = True

    @classmethod
    def patrol(cls) -> None:
        while True:
            time.sleep(_PATROL)
            with cls.lock:
                for halt, left in cls.watched.items():
                    if left() <= _PATROL - _GRACE:
                        halt()
                if not cls.watched and time.monotonic() > cls.last_needed + _LINGER:
                    cls.is_awake = False
                    return


def _forget_threads() -> None:
    _Helper.idle.clear()
    _Watchdog.watched.clear()
    _Watchdog.is_awake = False


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)


def get_ready(helpers: int, *, stays: bool) -> None:
    """Start the threads that a search is about to need, before its clock does."""
    if stays:
        _Watchdog.wake()
    for _ in range(helpers + (not stays) - len(_Helper.idle)):
        _Helper.idle.append(_Helper())


def can_stay(seconds: float) -> bool:
    """Whether the caller's thread may be deaf for so long. Only the main one hears Ctrl-C."""
    return seconds <= _BRIEF or threading.get_ident() != threading.main_thread().ident


class Supervisor:
    """Runs one piece of work. The work must end soon after `halt` is called."""

    _last_interrupt = -_INSISTENT

    def __init__(self, halt: Callable[[], None]) -> None:
        self._halt = halt
        self._events: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._error: BaseException | None = None
        self.finished = False
        self.interrupted = False

    def post(self, event: Callable[[], None]) -> None:
        """Have the calling thread run `event`."""
        self._events.put(event)

    def run(
        self,
        work: Callable[[], None],
        left: Callable[[], float],
        heartbeat: Callable[[], None],
        *,
        here: bool = False,
    ) -> None:
        """Return when the work ends, when no seconds are `left`, or on Ctrl-C.

        Work that is sure to heed a halt may run `here`, in this thread, with no heartbeat.
        """
        try:
            if here:
                _Watchdog.run(work, self._halt, left)
                self.finished = True
            else:
                _lend(work, lambda error: self.post(partial(self._finish, error)))
                self._wait(left, heartbeat)
        except KeyboardInterrupt:
            previous, Supervisor._last_interrupt = Supervisor._last_interrupt, time.monotonic()
            if Supervisor._last_interrupt - previous < _INSISTENT:
                raise
            self.interrupted = True
        finally:
            self._halt()
        if not (self.finished or here):
            self._wait(until(time.perf_counter() + _GRACE), lambda: None)
        if self._error is not None:
            raise self._error

    def _finish(self, error: BaseException | None) -> None:
        self._error, self.finished = error, True

    def _wait(self, left: Callable[[], float], heartbeat: Callable[[], None]) -> None:
        next_beat = time.perf_counter() + _HEARTBEAT
        while not self.finished and (seconds := left()) > 0:
            if (now := time.perf_counter()) >= next_beat:
                next_beat = now + _HEARTBEAT
                heartbeat()
            try:
                event = self._events.get(timeout=min(_POLL, seconds))
            except queue.Empty:
                continue
            event()


def cores() -> int:
    """Those that this process may use, which in a container can be few of the machine's."""
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return len(allowed) or os.cpu_count() or 1
