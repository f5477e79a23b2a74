"""Finding the headings of a sheet, and reading the rows beneath them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import zip_longest

from prunus.csp.formats.timetable.sheets import Mistake, Sheet, key
from prunus.csp.formats.timetable.vocabulary import COLUMNS, KINDS, RULES, listed, suggestion

MAX_HEADINGS = 100

_SPREADSHEET_ERROR = re.compile(r"#(REF!|N/A|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|#{3,})")
_CLOCK = re.compile(r"(?i)\d\d?([:.h]\d\d(:00)?)? ?([ap]\.?m\.?)?")
_IGNORED = "#"
_TOTAL = re.compile(r"(grand |sub-? ?)?(totals?|sum)( [a-z]+)? ?:?")
_FIGURE = re.compile(r"-|[0-9][0-9.,: ]*(h|hrs|hours|shifts|people|seats|pupils|lessons)?")
_WHEN = r"dates?|(week)?days?|time|hours|24 ?h|h+[:.]mm(-h+[:.]mm)?|[dmy]+([-/. ][dmy]+){2}"
_UNITS = {
    **dict.fromkeys(["days", "time", "from", "to"], _WHEN),
    "amount": r"h|hrs|hours|hh?:mm|number|count|no\.|people|shifts|seats|pupils|lessons",
    "wish": r"weight|points?|pts|cost|number",
    "rule": r"units?:?",
}


@dataclass(frozen=True)
class Row:
    sheet: Sheet
    number: int
    kind: str
    cells: dict[str, str]
    """Those that are filled in, by their columns."""
    text: str
    word: str = ""
    """How it spells its rule."""

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def blamed(self) -> AbstractContextManager[None]:
        return self.sheet.blamed(self.number)


def is_heading(cells: list[str], needs_rule: bool = True) -> bool:
    columns = [_column(cell) for cell in cells if cell and not cell.startswith("#")]
    known = set(columns) - {None}
    if "rule" in known:
        return len(known) > 1
    if needs_rule:
        return len(known) > 2 and not _kind(cells)
    return 2 * len(known) > len(columns)


def names_rule(headings: list[str]) -> bool:
    return "rule" in map(_column, headings)


def holds_rules(sheet: Sheet) -> bool:
    has_column = any(is_heading(cells) and names_rule(cells) for _, cells in sheet.rows)
    return has_column or _default(sheet) is not None


def _default(sheet: Sheet) -> str | None:
    """The rule that a tab is named after. The tab Requests is not for the row of that name."""
    kind = RULES.get(_spelling(sheet.name or ""))
    return None if kind == "requests" else kind


def _names_shift(cells: list[str], default: str | None) -> bool:
    """Under the headings of the tab Shifts, a lone "Day" is a shift and not a new heading."""
    return default == "shift" and not {"rule", "what", "name"} & set(map(_column, cells))


def rows_of(sheet: Sheet) -> Iterator[Row]:
    """A tab that is named after a rule needs no column for it. Headings may come again."""
    sheet.require_saved()
    default = _default(sheet)
    columns: list[str] | None = None
    width = 0
    has_begun = False  # Until then, a title such as "People" may pass for the headings.
    for number, cells in sheet.rows:
        with sheet.blamed(number):
            if len(cells) > MAX_HEADINGS:
                raise Mistake(f"it has more than {MAX_HEADINGS} columns, the limit")
            if broken := next(filter(_SPREADSHEET_ERROR.fullmatch, cells), None):
                raise Mistake(f"a cell shows the error {broken}")
            is_data = columns is not None and _names_shift(cells, default)
            if not is_data and is_heading(cells, needs_rule=default is None or has_begun):
                columns, width = _columns(cells, default), sheet.widths.get(number, 0)
            elif columns is None and _kind(cells) and sum(map(bool, cells)) > 1:
                raise Mistake("this rule has no headings above it, such as Rule, Who, What, Days")
            elif columns is not None and (row := _row(sheet, number, cells, columns, default)):
                if sheet.widths.get(number, 0) > width:
                    _refuse_decimal_comma(cells, columns)
                has_begun = True
                yield row
    if columns is None and sheet.rows:
        raise sheet.error(
            "the sheet has no row of headings, such as Rule, Who, What, Days; "
            "to have it left out, put # before its name",
            sheet.rows[0][0],
        )


def _refuse_decimal_comma(cells: list[str], columns: list[str]) -> None:
    """For a row that has more cells than the headings."""
    for column, cell, following in zip(columns, cells, cells[1:], strict=False):
        if column in ("amount", "wish") and cell[-1:].isdigit() and following[:1].isdigit():
            raise Mistake(
                f'the row has more cells than the headings, so "{cell},{following}" may be '
                "one cell; write a decimal point, or remove the last comma"
            )


def _is_total(cells: list[str]) -> bool:
    """Such as `Total, 37.5, 8`. Anything but figures beside the word makes it a row like others."""
    label, *figures = [*filter(None, cells)] or [""]
    return bool(_TOTAL.fullmatch(key(label))) and all(map(_FIGURE.fullmatch, map(key, figures)))


def _is_units(filled: dict[str, str]) -> bool:
    """Only units that leave the meaning of the other rows as it is."""
    units = {
        column: key(cell).strip("()[] ").removeprefix("in ") for column, cell in filled.items()
    }
    return all(
        re.fullmatch(rf"-*|text|names?|{_UNITS.get(column, '')}", unit)
        for column, unit in units.items()
    )


def _spelling(word: str) -> str:
    return key(word).replace("-", " ")


def _kind(cells: list[str]) -> str | None:
    return RULES.get(key(next(filter(None, cells), "")))


def _column(heading: str) -> str | None:
    return COLUMNS.get(key(heading).rstrip(" :?"))


def _columns(headings: list[str], default: str | None) -> list[str]:
    columns: list[str] = []
    for heading in headings:
        column = _IGNORED if heading.startswith("#") else heading and _column(heading)
        if column is None:
            known = [name.title() for name in dict.fromkeys(COLUMNS.values())]
            raise Mistake(
                f'there is no column "{heading}"{suggestion(heading, known)} '
                "To have a column left out, put # before its heading."
            )
        if column in columns and column not in ("", "note", _IGNORED):
            first = headings[columns.index(column)]
            raise Mistake(f'the columns "{first}" and "{heading}" mean the same; keep one')
        columns.append(column)
    if "rule" not in columns and default is None:
        raise Mistake("the headings lack Rule, the column that says what each row is")
    return columns


def _row(
    sheet: Sheet, number: int, cells: list[str], columns: list[str], default: str | None
) -> Row | None:
    filled: dict[str, str] = {}
    for cell, column in zip_longest(cells, columns, fillvalue=""):
        if cell.startswith(("#", "```")) and not filled and column not in ("note", _IGNORED):
            return None
        if cell and not column:
            raise Mistake(f'"{cell}" is in a column that has no heading')
        if cell and column != _IGNORED:
            filled[column] = f"{filled[column]}; {cell}" if column in filled else cell
    note = filled.pop("note", "")
    if not filled or filled.get("rule", "").startswith("#"):
        return None
    # On the tab People, a lone "Total" or "Text" is a name.
    is_alone = default is not None and len(filled) == 1 and filled.keys() <= {"name", "who", "what"}
    if not is_alone and (_is_total([*filled.values()]) or _is_units(filled)):
        return None
    word = filled.pop("rule", "")
    kind = RULES.get(_spelling(word)) if word else default
    if kind is None and not word:
        raise Mistake("the Rule is empty; to have the row left out, start it with #")
    if kind is None:
        raise Mistake(f'there is no rule "{word}"{suggestion(word, KINDS, RULES)}')
    wish = filled.pop("wish", "")
    text = " | ".join([word or kind, *filled.values()]) + (f' - "{note}"' if note else "")
    placed = _placed(filled | ({"wish": wish} if wish else {}), kind)
    return Row(sheet, number, kind, placed, text, _spelling(word or sheet.name or ""))


def per_hour(rate: str) -> str:
    """Of a cell under Hourly rate."""
    return rate if re.search(r"(?i)\b(p?h|hr|hour|hourly|shift)\b", rate) else f"{rate} per hour"


def _placed(cells: dict[str, str], kind: str) -> dict[str, str]:
    """Name, From, To and Rate are other ways to fill in the usual columns."""
    needed, optional = KINDS[kind]
    named = "who" if "who" in optional and "what" not in needed else next(iter(needed), "")
    moves = {named: cells.pop("name")} if "name" in cells and named else {}
    if hours := cells.pop("contracted hours", ""):
        if "contract" in cells:
            raise Mistake(f'Contract is given twice: "{cells["contract"]}" and "{hours}"')
        cells["contract"] = f"{hours} hours" if hours[-1].isdigit() else hours
    if kind in cells and kind in ("pay", "contract"):
        moves["amount"] = cells.pop(kind)
    elif kind == "pay" and "hourly rate" in cells:
        moves["amount"] = per_hour(cells.pop("hourly rate"))
    if "from" in cells or "to" in cells:
        if "from" not in cells or "to" not in cells:
            raise Mistake("From and To go together, and one is empty")
        start, end = cells.pop("from"), cells.pop("to")
        moves["time" if _CLOCK.fullmatch(start) else "days"] = f"{start} to {end}"
    if kind == "on call":
        names = cells if "what" in cells else moves
        name, *shifts = re.split(r"(?i) (?:only )?after ", names.get("what", ""), maxsplit=1)
        if shifts:
            names["what"], moves["after"] = name, shifts[0]
    for column, text in moves.items():
        if column in cells:
            raise Mistake(f'{column.title()} is given twice: "{cells[column]}" and "{text}"')
        cells[column] = text
    for column, text in cells.items():
        if column not in needed + optional:
            uses = listed([name.title() for name in needed + optional])
            cure = '; for hours that count, write "leave"' * ((kind, column) == ("never", "amount"))
            raise Mistake(
                f'"{text}" is under {column.title()}, but "{kind}" uses only {uses}{cure}'
            )
    if missing := [column.title() for column in needed if column not in cells]:
        raise Mistake(f'"{kind}" needs {listed(missing)} filled in')
    return cells
