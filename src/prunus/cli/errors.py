"""Turning errors and warnings into messages and an exit status."""

from __future__ import annotations

import os
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import typer

MISTAKES = 1
BAD_INPUT = 2
INTERRUPTED = 130

_NOT_THE_USERS = {"prunus", "numba", "llvmlite", "numpy", "typer", "rich", *sys.stdlib_module_names}


class BadInput(ValueError):
    """Something the user can put right, with a message that says how."""


def user_frames(error: BaseException) -> traceback.StackSummary:
    """Return the part of a traceback that is in the user's own code."""
    return traceback.StackSummary.extract(
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _NOT_THE_USERS
    )


def report(error: Exception, where: str = "") -> None:
    """Print an error: with its traceback if the user's code raised it, or else as one message."""
    if os.environ.get("PRUNUS_TRACEBACK"):
        traceback.print_exception(error)
        return
    prefix = f"error: {where}: " if where else "error: "
    frames = user_frames(error)
    summary = "".join(traceback.format_exception_only(error)).rstrip()
    if frames or isinstance(error, SyntaxError):
        text = f"{prefix}your code failed\n{''.join(frames.format())}{summary}"
    elif error.__cause__ is not None and (frames := user_frames(error.__cause__)):
        text = f"{prefix}{error}\n{''.join(frames.format())}".rstrip()
    elif isinstance(error, OSError) and error.filename:
        text = f"{prefix}{error.filename}: {error.strerror}"
    elif isinstance(error, ValueError | NotImplementedError):
        text = "\n".join([f"{prefix}{error}", *getattr(error, "__notes__", [])])
    else:
        text = prefix + summary
    print(text, file=sys.stderr)


@contextmanager
def reported() -> Iterator[None]:
    """Run a command so that whatever goes wrong ends in a message and the right status."""
    with warnings.catch_warnings():
        shown: set[str] = set()

        def show(message: Warning | str, *_: object, **__: object) -> None:
            line = f"warning: {' '.join(str(message).split())}"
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
