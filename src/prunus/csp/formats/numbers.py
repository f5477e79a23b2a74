"""Files that are rows of whole numbers."""

from __future__ import annotations

import re
from typing import NamedTuple

from prunus.csp.formats.source import Source
from prunus.files.text import Line

MAX_NUMBER = 10**12

_WHOLE = re.compile(r"\+?([0-9]{1,40})(\.0*)?")
_FRACTION = re.compile(r"[0-9]*+[.,][0-9]++")
_THOUSANDS = re.compile(r"\+?[1-9][0-9]{0,2}([.,'\s][0-9]{3})++")
_SPLIT_THOUSANDS = re.compile(r"(?<![0-9.])[1-9][0-9]{0,2}(,|[^\S\t])0[0-9]{2}(?![0-9])")
_DIGITS_ALONE = "write numbers in digits alone, such as 1000, with no leading zeros"
_BLANK_BETWEEN = re.compile(r"[0-9]\s++[0-9]")
_FIELD = re.compile(r'(?:^|,)((?:"[^"]*+"|[^,])*+)')
_SHEET_ERROR = re.compile(r'#(N/?[AVD]|[A-Z][A-Z/0]++[!?]|#{2,}+)"?([,;\t]|$)')
_ROW = re.compile(r"""[-+.,;\s"']*+[0-9][-+0-9.,;\s"']*+""")
_DATE = re.compile(r"""["\s]*+(\d{4}-\d\d-\d\d|\d\d?([./])\d\d?\2(19|20)\d\d)[,;"\s]*+""")


class Row(NamedTuple):
    line: int
    numbers: list[int]
    columns: list[int]
    """Of the numbers. Those that are skipped are a sheet's empty cells."""


def cells_of(text: str) -> list[str]:
    return [cell for cell in _fields(text) if cell]


def _fields(text: str) -> list[str]:
    """A line has one kind of separator, so that `3,5 4` is a mistake and not three numbers."""
    if ";" in text:
        fields = text.split(";")
    elif "," in text and not _BLANK_BETWEEN.search(text):
        fields = _FIELD.findall(text)
    else:
        fields = re.split(r"[^\S\t]*+\t[^\S\t]*+|[^\S\t]++", text.strip(" "))
    return [field.strip().strip('"').strip() for field in fields]


def whole(source: Source, cell: str, line: int) -> int:
    if _THOUSANDS.fullmatch(cell):
        raise source.error(f"{cell[:40]!r} could be thousands or a fraction; {_DIGITS_ALONE}", line)
    found = _WHOLE.fullmatch(cell)
    if found is None:
        cure = "; for fractions, take a smaller unit" if _FRACTION.fullmatch(cell) else ""
        raise source.error(f"{cell[:40]!r} is not a whole number of 0 or more{cure}", line)
    if int(found[1]) > MAX_NUMBER:
        raise source.error(f"{cell} is more than {MAX_NUMBER:,}, the limit", line)
    return int(found[1])


def is_date(text: str) -> bool:
    return _DATE.fullmatch(text) is not None


def is_row(text: str) -> bool:
    return _ROW.fullmatch(text) is not None and not is_date(text)


def row_of(source: Source, text: str, line: int) -> Row:
    cells = {column: cell for column, cell in enumerate(_fields(text)) if cell}
    numbers = [whole(source, cell, line) for cell in cells.values()]
    if split := _SPLIT_THOUSANDS.search(text):
        raise source.error(f"{split[0]!r} could be one number or two; {_DIGITS_ALONE}", line)
    return Row(line, numbers, list(cells))


def without_comment(text: str) -> str:
    """A spreadsheet's error, such as #N/A, starts no comment."""
    data, mark, comment = text.partition("#")
    is_error = _SHEET_ERROR.match(mark + comment) and (data or comment[0] != "#")
    return text if is_error else data


def lines_of_rows(source: Source) -> list[Line]:
    """`#` starts a comment, words above the first row are a title, and `+++` is only a rule."""
    lines: list[Line] = []
    for line, text in enumerate(map(without_comment, source.text.split("\n")), 1):
        if re.search(r"\w", text) and (lines or is_row(text)):
            lines.append((line, text))
    if not lines:
        raise source.error("it has no row of numbers")
    return lines


def rows_of(source: Source) -> list[Row]:
    return [row_of(source, text, line) for line, text in lines_of_rows(source)]


def require_count(source: Source, rows: list[Row], count: int, what: str, line: int) -> None:
    """`line` is where the count is given."""
    if len(rows) != count:
        place = rows[count].line if len(rows) > count else line
        raise source.error(
            f"line {line} announces {count:,} {what}, but there are {len(rows):,}", place
        )


def require_at_most(source: Source, count: int, limit: int, what: str, line: int) -> None:
    if not 1 <= count <= limit:
        raise source.error(f"the number of {what} must be from 1 to {limit:,}, not {count:,}", line)


def require_machines(source: Source, used: dict[int, list[int]], count: int) -> None:
    """They are given by line, and count from 0 or from 1."""
    first = 0 if any(0 in machines for machines in used.values()) else 1
    for line, machines in used.items():
        for machine in machines:
            if not first <= machine < first + count:
                known = f"the {count} machines count from {first}"
                raise source.error(f"there is no machine {machine}: {known}", line)
