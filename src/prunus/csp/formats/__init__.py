"""Problems from files. The readers use only the public model."""

from __future__ import annotations

import importlib
import inspect
from collections.abc import Iterator
from typing import Any

from prunus.csp.formats.source import FormatError, Source
from prunus.csp.problems import Puzzle
from prunus.files.saving import PathLike

FORMATS = (
    "xcsp3",
    "flatzinc",
    "dimacs",
    "jobshop",
    "fjsp",
    "psplib",
    "vrplib",
    "vlsi",
    "sudoku",
    "t1",
    "timetable",
    "shifts",
)
"""The names that `read` and `read_all` take as `format`."""

__all__ = ["FORMATS", "FormatError", "read", "read_all"]


def read(path: PathLike, format: str | None = None, **settings: Any) -> Puzzle:
    """Read the problem in a file.

    Args:
        path: The file, which may be compressed with gzip, bzip2 or xz. `-` is standard input.
        format: One of `FORMATS`. By default it is told from the content.
        **settings: Those of the format: `colours` for dimacs; `horizon` for jobshop, fjsp and
            psplib; `rotation` and `height` for vlsi; `rounding` for vrplib; `unused` for xcsp3;
            `dates`, `requests`, `previous`, `fixed` and `change` for timetable.

    Returns:
        The problem, as a model that can also show and save its solutions.

    Raises:
        FormatError: The file is malformed, too large or unsupported, or holds several problems.
        ValueError: The format or a setting is unknown, or a setting's value is invalid.
        OSError: The file cannot be read.
    """
    problems = read_all(path, format, **settings)
    first = next(problems)
    if next(problems, None) is not None:
        raise FormatError("it holds several problems; use read_all", str(path))
    return first


def read_all(path: PathLike, format: str | None = None, **settings: Any) -> Iterator[Puzzle]:
    """Read each problem in a file. Only a file of sudokus has more than one.

    Args:
        path: The file, as for `read`.
        format: One of `FORMATS`. By default it is told from the content.
        **settings: Those of the format, as for `read`.

    Returns:
        An iterator over the problems.

    Raises:
        FormatError: The file is malformed, too large or unsupported.
        ValueError: The format or a setting is unknown, or a setting's value is invalid.
        OSError: The file cannot be read.
    """
    from prunus.csp.formats.detection import GUESSES, format_of  # It imports several readers.

    if format is not None and format.lower() not in FORMATS:
        raise ValueError(f"there is no format {format!r}; there are {', '.join(FORMATS)}")
    source = Source.open(path)
    name = format_of(source) if format is None else format.lower()
    # Each format is a module whose `read(source, **settings)` returns a problem or yields several.
    reader = importlib.import_module(f"{__name__}.{name}").read
    known = list(inspect.signature(reader).parameters)[1:]
    if unknown := [key for key in settings if key not in known]:
        raise ValueError(
            f"{name} has no setting {unknown[0]!r}; it has {', '.join(known) or 'none'}"
        )
    try:
        found = reader(source, **settings)
    except FormatError as error:
        if format is not None or name not in GUESSES:
            raise
        message = f"{error.args[0]} (it was taken for {GUESSES[name]}; --format names another kind)"
        raise FormatError(message, error.path, error.line) from None
    return iter([found]) if isinstance(found, Puzzle) else found
