"""Telling a file's format from its content.

A file with a mistake should still reach its own reader, which can say what the mistake is.
"""

from __future__ import annotations

import re
from itertools import islice

from prunus.csp.formats import fjsp, sudoku, timetable
from prunus.csp.formats.numbers import cells_of, is_row
from prunus.csp.formats.source import Source
from prunus.csp.formats.timetable.sheets import is_workbook

GUESSES = {
    "jobshop": "a job shop",
    "fjsp": "a flexible job shop",
    "vlsi": "a plate",
    "sudoku": "a sudoku",
}
"""The formats that have no keyword, and are told only by the shape of their rows."""

_BYTES_THAT_TELL, _LINES_THAT_TELL, _CHARACTERS_OF_A_LINE = 1 << 20, 1_000, 2_000

_START, _GAP = r'^[ \t"]*+', r'[ \t,;"]++'
_SIGNS = {
    "xcsp3": r"\A\s*+<",
    "t1": r'\A\s*+\{|"ConfigurationSpace"',
    "shifts": rf"{_START}section[_ ](horizon|shifts|staff)",
    "psplib": rf"{_START}(file with basedata|precedence relations|requests/durations)",
    "vrplib": rf"{_START}((node_coord|edge_weight|demand)_section|edge_weight_type\b|cust\s?no\b)",
    "dimacs": rf"{_START}(p{_GAP}(edges?\b|col\b|[a-z]++{_GAP}\d)|e({_GAP}\d++){{2}}$)",
    "flatzinc": rf"{_START}(solve\s*+(::|satisfy|m..imize)|var\s[^;:\n]*+:|array\s*+\[1\s*+\.\."
    r"|(predicate|constraint) \w++\()",
    "jobshop": rf'{_START}(processing )?times[ \t,;:"]*+$',
}


def format_of(source: Source) -> str:
    if is_workbook(source):
        return "timetable"
    head = Source(source.path, source.data[:_BYTES_THAT_TELL])
    if head == source and not head.text.strip():
        raise source.error("it is empty")
    if timetable.has_rules(head):
        return "timetable"
    for name, sign in _SIGNS.items():
        if re.search(sign, head.text, re.IGNORECASE | re.MULTILINE):
            return name
    if timetable.separator_of(head) or timetable.is_roster(head):
        return "timetable"
    lines = (line[:_CHARACTERS_OF_A_LINE].partition("#")[0] for line in head.text.split("\n"))
    if guess := _by_shape(list(islice(filter(str.strip, lines), _LINES_THAT_TELL))):
        return "fjsp" if guess == "jobshop" and fjsp.is_flexible(source) else guess
    raise source.error(f"its format could not be told; name it with --format. {timetable.HEADINGS}")


def _starts_a_shop(rows: list[str]) -> bool:
    """A header may go on with Taillard's seeds, or the mean choice of a flexible shop."""
    jobs, *rest = cells_of(rows[0])
    is_header = 1 <= len(rest) <= 5 and all(len(cells_of(row)) > 1 for row in rows)
    is_grid = len({len(sudoku.cells_in(row)) for row in rows}) == 1
    return is_header and not is_grid and jobs in (str(len(rows) - 1), f"{(len(rows) - 1) / 2:g}")


def _by_shape(lines: list[str]) -> str | None:
    if any(len(sudoku.whole_puzzle(line)) > sudoku.LONGEST_CHECKSUM for line in lines):
        return "sudoku"
    rows = [line for line in lines if is_row(line)]
    shape = [len(cells_of(row)) for row in rows[:3]]
    # The row of a sheet with one or two clues has as many numbers as a header.
    has_gaps = any(" " in sudoku.cells_in(row).strip() for row in rows[:9])
    if rows and not has_gaps and len(sudoku.cells_in(rows[0])) != 9:
        if shape[0] == 2 or _starts_a_shop(rows):
            return "jobshop"
        if shape == [1, 1, 2] or (
            shape[:2] == [1, 1] and cells_of(rows[1]) == [str(len(rows) - 2)]
        ):
            return "vlsi"
    widths = [len(cells) for line in lines if (cells := sudoku.cells_in(line)).strip()]
    if widths.count(9) + widths.count(10) > 4 or (
        widths and widths[0] in (*sudoku.SIDES, *sudoku.SIZES)
    ):
        return "sudoku"
    return None if not rows else "vlsi" if shape[0] == 1 else "jobshop"
