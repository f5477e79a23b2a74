"""One run on a FlatZinc file: what it prints, and how the time limit and signals stop it."""

from __future__ import annotations

import _thread
import os
import signal
import sys
import threading
import time
import traceback
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, NoReturn

from prunus.native.supervisor import cores
from prunus.ui.cli.console import BAD_INPUT

if TYPE_CHECKING:
    from prunus.csp import Result, Solution
    from prunus.csp.formats.flatzinc import FlatZinc

_MOST_THREADS = 64

_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGBREAK")]


class Solver:
    def __init__(self, options: Namespace, started: float) -> None:
        self._options, self._started = options, started
        self._stopper = Stopper()
        self._printed = 0
        self._complete = False
        self._result: Result | None = None
        """The latest of a solve."""
        self._objective: int | None = None
        """The last that was printed."""
        self._problem: FlatZinc | None = None
        self._reading_time = 0.0

    @property
    def _elapsed(self) -> float:
        return time.perf_counter() - self._started

    def run(self, after_reading: Callable[[], None]) -> None:
        limit = self._options.time_limit
        with self._stopper.listening(limit / 1000 - self._elapsed if limit else None):
            # An import that is cut short leaves its module broken, so these come first.
            from prunus.csp.formats import flatzinc
            from prunus.csp.formats.flatzinc.problem import ending
            from prunus.csp.formats.source import Source
            from prunus.native.interim import Interim

            # MiniZinc's clock does not stop while the engine compiles.
            interim = Interim(_abort)
            hurry = interim.standing_in() if limit else nullcontext()
            with hurry, suppress(KeyboardInterrupt), self._stopper.interruptible():
                self._problem = flatzinc.read(Source.open(self._options.file))
                after_reading()
                self._reading_time = self._elapsed
                self._log(f"read {self._problem!r}")
                try:
                    self._search(self._problem)
                except flatzinc.Unbounded as error:
                    _warn(str(error))
            if self._result is not None:
                self._print_if_new(self._result)
                self._complete = self._result.status in ("optimal", "unsatisfiable")
            _print(ending(self._printed > 0, self._complete) + self._statistics())
            self._advise()
            if interim.was_needed and self._stopper.requested and not self._complete:
                _warn("the search was slow, since it was still being compiled for its first use")

    def _search(self, problem: FlatZinc) -> None:
        options = self._options
        if problem.departures and not options.free_search:
            _warn(f"in the search annotations, {'; '.join(problem.departures)}")
        several = options.num_solutions > 1 or (options.all_solutions and not options.num_solutions)
        if several and not problem.optimises:
            for solution in problem.outputs(options.num_solutions or None):
                with self._stopper.held():
                    self._print_solution(solution)
            self._complete = not options.num_solutions or self._printed < options.num_solutions
            return
        threads = min(options.parallel or cores(), _MOST_THREADS)
        method = "auto" if options.free_search or options.parallel != 1 else problem.method
        self._log(f"searching by the method {method}")
        self._result = problem.solve(
            threads=threads,
            seed=options.random_seed,
            method=method,
            progress=self._progress,
        )

    def _progress(self, result: Result) -> None:
        with self._stopper.held():
            if result.objective != (None if self._result is None else self._result.objective):
                self._log(f"objective {result.objective}, bound {result.bound}")
            self._result = result
            if self._options.all_solutions or self._options.intermediate:
                self._print_if_new(result)

    def _print_if_new(self, result: Result) -> None:
        if result.solution is not None and not (
            self._printed and result.objective == self._objective
        ):
            self._objective = result.objective
            self._print_solution(result.solution)

    def _print_solution(self, solution: Solution) -> None:
        assert self._problem is not None
        _print([self._problem.picture(solution)])
        self._printed += 1

    def _statistics(self) -> list[str]:
        if not self._options.statistics:
            return []
        reading = self._reading_time or self._elapsed
        figures: dict[str, object] = {
            "initTime": f"{reading:.3f}",
            "solveTime": f"{max(0, self._elapsed - reading):.3f}",
            "solutions": self._printed,
        }
        if self._problem is not None:
            figures["variables"] = len(self._problem.variables)
        if (result := self._result) is not None:
            figures |= {"nodes": result.nodes, "failures": result.conflicts}
            figures |= {"objective": result.objective, "objectiveBound": result.bound}
        known = {name: value for name, value in figures.items() if value is not None}
        return [*(f"%%%mzn-stat: {name}={known[name]}" for name in known), "%%%mzn-stat-end"]

    def _advise(self) -> None:
        """Say why the answer is less than it might be, where the user can help that."""
        problem, result = self._problem, self._result
        if problem is None or result is None or self._complete:
            return
        if result and not problem.optimises:
            return
        if problem.caveat is not None and not self._stopper.requested:
            _warn(problem.caveat)

    def _log(self, message: str) -> None:
        if self._options.verbose:
            print(f"% {self._elapsed:7.2f} s  {message}", file=sys.stderr)


def _print(lines: list[str]) -> None:
    if lines:
        print("\n".join(lines), flush=True)


def _abort(error: BaseException) -> NoReturn:
    traceback.print_exception(error)
    sys.stderr.flush()
    os._exit(BAD_INPUT)


def _warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


class Stopper:
    """Turns the time limit, SIGINT and SIGTERM into one KeyboardInterrupt.

    Only the first request is heard: MiniZinc follows SIGINT with SIGTERM.
    """

    def __init__(self) -> None:
        self.requested = False
        self._holding = True

    @contextmanager
    def listening(self, seconds: float | None) -> Iterator[None]:
        """Within this, a request waits for `interruptible`."""
        previous = [signal.signal(number, self._request) for number in _SIGNALS]
        timer = threading.Timer(min(seconds or 0, threading.TIMEOUT_MAX), _thread.interrupt_main)
        timer.daemon = True
        if seconds is not None:
            timer.start()
        try:
            yield
        finally:
            timer.cancel()
            for number, handler in zip(_SIGNALS, previous, strict=True):
                signal.signal(number, handler)

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        try:
            self._release()
            yield
        finally:
            self._holding = True

    @contextmanager
    def held(self) -> Iterator[None]:
        """For work within `interruptible` that must not be cut, such as printing a solution."""
        self._holding = True
        yield
        self._release()

    def _release(self) -> None:
        self._holding = False
        if self.requested:
            self._holding = True
            raise KeyboardInterrupt

    def _request(self, *_: object) -> None:
        self.requested = True
        if not self._holding:
            self._release()
