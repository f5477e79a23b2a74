"""`fzn-prunus`: the FlatZinc solver that MiniZinc runs."""

from __future__ import annotations

import argparse
import contextlib
import gc
import os
import sys
import time
from collections.abc import Callable, Sequence

from prunus import __version__
from prunus.ui.cli.console import BAD_INPUT, report

__all__ = ["main"]

_YOUNG_OBJECTS = 50_000


def main(args: Sequence[str] | None = None) -> None:
    """Run the command, and exit with its status."""
    gc.disable()  # Importing and reading make no garbage, so collecting would only slow them.
    status = run(args, after_reading=_collect_from_now_on)
    with contextlib.suppress(OSError):
        sys.stderr.flush()
        sys.stdout.flush()
    # MiniZinc kills a late solver. So do not wait to free a large model, or for the compiler.
    os._exit(status)


def _collect_from_now_on() -> None:
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)
    gc.enable()


def run(args: Sequence[str] | None = None, after_reading: Callable[[], None] = lambda: None) -> int:
    started = time.perf_counter()
    parser = _parser()
    options = parser.parse_args(args)
    if options.solver_path == (options.file is not None):
        parser.error("give either a FlatZinc file or --solver-path")
    try:
        if options.solver_path:
            from prunus.ui.cli.fzn.configuration import solver_path

            print(solver_path())
        else:
            from prunus.ui.cli.fzn.solver import Solver

            Solver(options, started).run(after_reading)
    except BrokenPipeError:
        pass
    except Exception as error:
        report(error)
        return BAD_INPUT
    return 0


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"must be a whole number, 0 or more, not {text!r}")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="fzn-prunus",
        description="Solve a FlatZinc file.",
        epilog="For MiniZinc: export MZN_SOLVER_PATH=$(fzn-prunus --solver-path), "
        "and then run minizinc --solver prunus model.mzn data.dzn",
    )

    def flag(short: str, name: str, text: str) -> None:
        parser.add_argument(short, name, action="store_true", help=text)

    def number(short: str, name: str, unit: str, text: str, default: int = 0) -> None:
        parser.add_argument(short, name, type=_count, default=default, metavar=unit, help=text)

    parser.add_argument("file", nargs="?", help="a FlatZinc file, or - for standard input")
    flag("-a", "--all-solutions", "print all solutions or, with an objective, each better one")
    number("-n", "--num-solutions", "N", "print up to N solutions of a satisfaction problem")
    flag("-i", "--intermediate", "print each better solution")
    flag("-f", "--free-search", "use the search annotations only as advice")
    number("-p", "--parallel", "N", "search freely on N threads, or with 0 on one a core", 1)
    parser.add_argument("-r", "--random-seed", type=int, metavar="N", help="seed the search")
    number("-t", "--time-limit", "MS", "stop after this many milliseconds of wall time")
    flag("-s", "--statistics", "print statistics")
    flag("-v", "--verbose", "log progress to standard error")
    parser.add_argument(
        "--solver-path", action="store_true", help="print the folder for MZN_SOLVER_PATH"
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    return parser
