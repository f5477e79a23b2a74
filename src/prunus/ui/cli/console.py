"""What surrounds every command: its answers, its progress, its errors and its exit status.

Standard output holds the answers and, with `--json`, nothing else. A request to end, such as `kill`
or `timeout` sends, is a Ctrl-C.
"""

from __future__ import annotations

import io
import json
import math
import numbers
import os
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, TextIO

from prunus.ui.errors import message_of

if TYPE_CHECKING:
    from rich.live import Live

MISTAKES = 1
BAD_INPUT = 2
INTERRUPTED = 130

_REQUESTS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]
_ECHO = 2.0
"""Requests within this many seconds are one: `timeout` signals the command and then its group."""

_heard: list[float] = []

_TERMINAL_DELAY, _TERMINAL_INTERVAL = 0.3, 0.1
_LOG_DELAY, _LOG_INTERVAL = 2.0, 5.0


@dataclass(frozen=True)
class Output:
    stream: TextIO
    as_json: bool

    def answer(self, fields: Mapping[str, Any], text: str) -> None:
        line = _dumps(fields) if self.as_json else text
        print(line, file=self.stream, flush=True)


def _dumps(fields: Mapping[str, Any]) -> str:
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)  # a count of solutions may have more than Python's 4,300 digits
    try:
        return json.dumps(_plain(fields), allow_nan=False)
    finally:
        sys.set_int_max_str_digits(limit)


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    if isinstance(value, numbers.Integral):
        return int(value)
    # JSON has no infinity. Python's float() and JavaScript's Number() read these strings.
    return float(value) if math.isfinite(value) else json.dumps(float(value))


@contextmanager
def running(as_json: bool = False, reserved: bool = False) -> Iterator[Output]:
    """The surroundings of every command: clean errors, and a place for its answers.

    With `as_json` or `reserved`, nothing else reaches standard output.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a game's picture may not fit the encoding
        if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING"):
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # in a file or a pipe too
    with reported(), as_interrupt():
        if not (as_json or reserved):
            yield Output(sys.stdout, as_json)
            return
        with _reserved_stdout() as stream, redirect_stdout(sys.stderr):
            yield Output(stream, as_json)


@contextmanager
def _reserved_stdout() -> Iterator[TextIO]:
    """Send to standard error even what C code and child processes print."""
    original = sys.stdout
    if original is not sys.__stdout__:  # the caller has replaced it
        yield sys.stdout
        return
    sys.stdout.flush()
    with os.fdopen(os.dup(1), "w", encoding="utf-8") as stream:
        os.dup2(2, 1)
        try:
            yield stream
        finally:
            sys.stdout.flush()
            os.dup2(stream.fileno(), 1)


def report(error: Exception, where: str = "") -> None:
    """Print an error: with its traceback if the user's code raised it, or else as one message."""
    if os.environ.get("PRUNUS_TRACEBACK"):
        traceback.print_exception(error)
        return
    prefix = f"error: {where}: " if where else "error: "
    print(prefix + message_of(error), file=sys.stderr)


@contextmanager
def reported() -> Iterator[None]:
    """Run a command so that whatever goes wrong ends in a message and the right status."""
    import typer

    with warnings.catch_warnings():
        shown: set[str] = set()

        def show(message: Warning | str, *_: object, **__: object) -> None:
            line = f"warning: {message}"
            if line not in shown:
                shown.add(line)
                print(line, file=sys.stderr)

        warnings.showwarning = show
        try:
            yield
        except (typer.Exit, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            print("interrupted", file=sys.stderr)
            raise typer.Exit(INTERRUPTED) from None
        except Exception as error:
            report(error)
            raise typer.Exit(BAD_INPUT) from None


@contextmanager
def as_interrupt() -> Iterator[None]:
    with ExitStack() as stack:
        stack.callback(_heard.clear)
        if threading.current_thread() is threading.main_thread():
            for number in _REQUESTS:
                if signal.getsignal(number) == signal.SIG_DFL:  # and not ignored, as by nohup
                    signal.signal(number, _interrupt)
                    stack.callback(signal.signal, number, signal.SIG_DFL)
        yield


def end_if_requested() -> None:
    """For a command that goes on after a Ctrl-C has cut one search short."""
    if _heard:
        raise KeyboardInterrupt


def _interrupt(*_: object) -> None:
    if not _heard or time.monotonic() > _heard[-1] + _ECHO:
        _heard.append(time.monotonic())
        raise KeyboardInterrupt


class Progress:
    """One line, redrawn on a terminal and erased at the end. Elsewhere, a line now and then."""

    def __init__(self) -> None:
        self._on_terminal = sys.stderr.isatty()
        self._due: float | None = None
        self._live: Live | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._live is not None:
            self._live.stop()

    def show(self, text: Callable[[], str]) -> None:
        """Show `text()` if it is time to. The clock starts at the first call, after compiling."""
        now = time.monotonic()
        if self._due is None:
            self._due = now + (_TERMINAL_DELAY if self._on_terminal else _LOG_DELAY)
        if now < self._due:
            return
        self._due = now + (_TERMINAL_INTERVAL if self._on_terminal else _LOG_INTERVAL)
        if self._on_terminal:
            self._redraw(text())
        else:
            print(text(), file=sys.stderr, flush=True)

    def announce(self, text: str) -> None:
        """On a terminal, show what is going on during work that cannot report progress."""
        if self._on_terminal:
            self._redraw(text)

    def _redraw(self, text: str) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        if self._live is None:
            self._live = Live(console=Console(stderr=True), transient=True, auto_refresh=False)
            self._live.start()
        self._live.update(Text(text, "dim", no_wrap=True, overflow="ellipsis"), refresh=True)
