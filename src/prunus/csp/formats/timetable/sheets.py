"""The sheets of a CSV file or an Excel workbook, as rows of text."""

from __future__ import annotations

import csv
import io
import posixpath
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Any

from prunus.csp.formats.source import FormatError, Source

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 10_000, 400, 2_000
"""Rows that are filled in, and characters in a cell."""
MAX_TEXT_BYTES = 8 << 20
MAX_TITLE_ROWS = 100

SEPARATORS = ",;\t|"
_DASHES = dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-") | {0x2019: "'"}

Cells = tuple[int, list[str]]
"""A row's number, as a spreadsheet shows it, and its cells."""

MAX_UNPACKED_BYTES, MAX_PARTS, MAX_CELLS = 16 << 20, 1_000, 2_000_000
"""Cells count empty ones that only have a colour or a border."""

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FOR_PEOPLE = re.compile(r"#.*|notes?|read ?me|help|instructions")
_MERGED = re.compile(rb"mergeCell\s+ref=.([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})")
_MAIN_PART = re.compile(r"xl/workbook\d*\.xml")
_LINK = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_SAVE_AS = "save it as an Excel workbook (.xlsx) or as CSV"


class Mistake(Exception):
    """In a row, which the reader then names."""


@dataclass(frozen=True)
class Sheet:
    path: str
    name: str | None
    """Of a workbook's tab."""
    rows: list[Cells]
    widths: dict[int, int] = field(default_factory=dict)
    """For each row of a file with commas, how many cells it has with the empty ones."""

    across: dict[int, list[range]] = field(default_factory=dict)
    """For each row, the columns of each cell that is merged across several."""
    unsaved: dict[int, list[int]] = field(default_factory=dict)
    """For each row, the columns with a formula whose result was not saved."""
    is_turned: bool = False
    """Whether its `rows` are the columns of the file, counted from 0."""

    def require_saved(self, number: int | None = None, among: range = range(1 << 14)) -> None:
        """In one row, or in all."""
        for row in self.unsaved if number is None else [number]:
            for column in (at for at in self.unsaved.get(row, ()) if at in among):
                raise self.error(
                    f"cell {letters(column)}{row} has a formula whose result was not "
                    "saved; open the workbook in a spreadsheet program and save it, or type the "
                    "value",
                    row,
                )

    def place(self, number: int) -> str:
        line = f"column {letters(number)}" if self.is_turned else f"row {number}"
        return line if self.name is None else f'sheet "{self.name}", {line}'

    @contextmanager
    def blamed(self, number: int) -> Iterator[None]:
        try:
            yield
        except Mistake as mistake:
            raise self.error(str(mistake), number) from None

    def error(self, message: str, number: int) -> FormatError:
        return FormatError(message, f"{self.path}, {self.place(number)}")

    def add(self, number: int, cells: list[str]) -> None:
        while cells and not cells[-1].strip():
            cells.pop()
        if len(cells) > MAX_COLUMNS:
            raise self.error(f"it has more than {MAX_COLUMNS} columns, the limit", number)
        if any(len(cell) > MAX_CHARACTERS for cell in cells):
            raise self.error(f"a cell has over {MAX_CHARACTERS:,} characters, the limit", number)
        if cells and len(self.rows) == MAX_ROWS:
            raise self.error(f"there are more than {MAX_ROWS:,} rows, the limit", number)
        if cells:
            self.rows.append((number, [_tidy(cell) for cell in cells]))


def letters(column: int) -> str:
    """A column's name: 0 is A, and 26 is AA."""
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def key(text: str) -> str:
    """What is left of a name when letter case, spacing and the kind of dash do not matter."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_DASHES).casefold().split())


def _tidy(cell: str) -> str:
    """The lines of a cell are the items of a list."""
    lines = (re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", line).strip() for line in cell.split("\n"))
    return unicodedata.normalize("NFC", re.sub(r"[,;]?\n", ", ", "\n".join(filter(None, lines))))


def csv_openings(source: Source) -> Iterator[tuple[str, list[str]]]:
    """The first rows as each separator would split them, by which to tell the right one."""
    for line in source.text[:MAX_TEXT_BYTES].lstrip().split("\n", MAX_TITLE_ROWS)[:MAX_TITLE_ROWS]:
        for separator in SEPARATORS:
            cells = line[:MAX_CHARACTERS].split(separator)
            yield separator, [cell.strip().strip('"') for cell in cells]


def csv_sheet(source: Source, separator: str) -> Sheet:
    # Excel does not show a `sep=` line, so it has no row number.
    text = re.sub(r'(?i)\A"?sep=.[",;\t ]*\n', "", source.text)
    text = re.sub(rf'(?m)" +(?={re.escape(separator)}|$)', '"', text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    sheet, number, widths = Sheet(source.path, None, []), 0, {}
    try:
        for number, cells in enumerate(reader, 1):
            widths[number] = len(cells)
            sheet.add(number, cells)
    except csv.Error as error:
        raise sheet.error(f"a quotation mark is missing or astray ({error})", number + 1) from None
    # A spreadsheet gives all rows the same number of cells.
    *others, last = [widths[number] for number, _ in sheet.rows] or [0]
    is_open = not text.endswith("\n") and sheet.rows and sheet.rows[-1][0] == number
    if is_open and len(set(others)) == 1 and last < others[0]:
        raise source.cut_short("the last row has the fewest cells", source.text.count("\n") + 1)
    sheet.widths.update(widths if separator == "," else {})
    return sheet


def sheets_of(source: Source, find_separator: Callable[[Source], str]) -> list[Sheet]:
    if is_workbook(source):
        return workbook_sheets(source)
    source.require_size(MAX_TEXT_BYTES >> 20)
    return [csv_sheet(source, find_separator(source))]


def is_workbook(source: Source) -> bool:
    return source.data.startswith((_ZIP, _OLD_EXCEL))


def workbook_sheets(source: Source) -> list[Sheet]:
    from openpyxl import load_workbook

    if source.data.startswith(_OLD_EXCEL):
        raise source.error(f"it is an old .xls file, or has a password; {_SAVE_AS} without one")
    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive, warnings.catch_warnings():
            parts = _parts_of_tabs(archive, _main_part(source, archive))
            warnings.simplefilter("ignore")  # They are about styles and extensions.
            values, formulas = (
                load_workbook(io.BytesIO(source.data), read_only=True, data_only=cached)
                for cached in (True, False)
            )
            tabs = [tab for tab in values.worksheets if not _FOR_PEOPLE.fullmatch(key(tab.title))]
            return [
                _sheet(source, tab, formulas[tab.title], archive.read(parts[tab.title]))
                for tab in tabs
            ]
    except FormatError:
        raise
    except Exception as error:  # A damaged workbook raises nearly any kind.
        raise source.error(f"the workbook is damaged and cannot be read ({error})") from None


def _main_part(source: Source, archive: zipfile.ZipFile) -> str:
    """It checks the limits first. No part is unpacked beyond the size that it declares."""
    parts = archive.infolist()
    if len(parts) > MAX_PARTS:
        raise source.error(f"it has more than {MAX_PARTS:,} parts, the limit")
    if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
        raise source.error(f"it unpacks to more than {MAX_UNPACKED_BYTES >> 20} MiB, the limit")
    if (name := next(filter(_MAIN_PART.fullmatch, archive.namelist()), None)) is None:
        raise source.error(f"it is a zip file but no .xlsx workbook; if it is a sheet, {_SAVE_AS}")
    return name


def _parts_of_tabs(archive: zipfile.ZipFile, main: str) -> dict[str, str]:
    from defusedxml.ElementTree import fromstring

    links = fromstring(archive.read(f"xl/_rels/{posixpath.basename(main)}.rels"))
    targets = {link.get("Id"): posixpath.join("/xl", link.attrib["Target"]) for link in links}
    return {
        tab.attrib["name"]: posixpath.normpath(targets[link]).lstrip("/")
        for tab in fromstring(archive.read(main)).iterfind(".//{*}sheet")
        if (link := tab.get(_LINK))
    }


def _sheet(source: Source, values: Any, formulas: Any, part: bytes) -> Sheet:
    sheet = Sheet(source.path, values.title, [])
    for tab in (values, formulas):
        tab.reset_dimensions()  # Some programs state them wrongly.
    merged = _merged(part, sheet)
    above: list[str] = []
    seen = 0
    for number, (row, written) in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
        seen += len(row) + 1
        if seen > MAX_CELLS:
            raise sheet.error(f"the sheet has more than {MAX_CELLS:,} cells, the limit", number)
        cells = list(_texts(row, written, sheet, number))
        if not any(cells):
            continue  # If it is merged with the row above, that only makes that row taller.
        for column in merged.get(number, ()):
            cells += [""] * (column + 1 - len(cells))
            cells[column] = above[column] if column < len(above) else ""
        sheet.add(number, above := cells)
    return sheet


def _merged(part: bytes, sheet: Sheet) -> dict[int, list[int]]:
    """For each row, the columns in which it continues the cell above.

    openpyxl tells these only if it may make an object of every cell, however many there are.
    """
    from openpyxl.utils import column_index_from_string

    merged: dict[int, list[int]] = {}
    cells = 0
    for left, first, right, last in _MERGED.findall(part):
        column, end = (column_index_from_string(each.decode()) - 1 for each in (left, right))
        if end > column:
            sheet.across.setdefault(int(first), []).append(range(column, min(end + 1, MAX_COLUMNS)))
        cells += max(int(last) - int(first), 0)
        if cells > MAX_ROWS * 10 or column >= MAX_COLUMNS:
            raise sheet.error("the merged cells are beyond the limit on size", int(first))
        for number in range(int(first) + 1, int(last) + 1):
            merged.setdefault(number, []).append(column)
    return merged


def _texts(row: Any, written: Any, sheet: Sheet, number: int) -> Iterator[str]:
    for column, (cell, formula) in enumerate(zip(row, written, strict=True)):
        # A formula whose result is empty text has the type "str".
        if cell.value is None and formula.data_type == "f" and cell.data_type != "str":
            sheet.unsaved.setdefault(number, []).append(column)
        is_share = type(cell.value) in (int, float) and cell.number_format.endswith("%")
        yield f"{100 * cell.value:.10g}%" if is_share else _text(cell.value)


def _text(value: object) -> str:
    match value:
        case None:
            return ""
        case datetime() if value.year <= 1904:  # From 24:00 on, hours are Excel's first days.
            start = datetime(1904, 1, 1) if value.year == 1904 else datetime(1899, 12, 31)
            return _text(value - start)
        case datetime() if value.time() != time():
            return value.isoformat(" ", "minutes")
        case date():
            return value.isoformat()[:10]
        case time():
            return _text(timedelta(hours=value.hour, minutes=value.minute, seconds=value.second))
        case timedelta():
            hours, minutes = divmod(round(value.total_seconds() / 60), 60)
            return f"{hours:02}:{minutes:02}"
        case float():
            return f"{value:.10g}"
    return str(value)
