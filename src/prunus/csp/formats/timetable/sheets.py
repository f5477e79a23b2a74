"""The sheets of a file, whether it is a workbook or CSV."""

from __future__ import annotations

from collections.abc import Callable

from prunus.csp.formats.source import Source
from prunus.csp.formats.timetable.cells import MAX_TEXT_BYTES, Sheet, csv_sheet
from prunus.csp.formats.timetable.workbook import is_workbook, workbook_sheets


def sheets_of(source: Source, find_separator: Callable[[Source], str]) -> list[Sheet]:
    if is_workbook(source):
        return workbook_sheets(source)
    source.require_size(MAX_TEXT_BYTES >> 20)
    return [csv_sheet(source, find_separator(source))]
