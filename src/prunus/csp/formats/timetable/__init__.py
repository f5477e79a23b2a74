"""Rosters and school timetables, from a CSV file or an Excel workbook."""

from __future__ import annotations

import re

from prunus.csp.formats.source import FormatError, Source
from prunus.csp.formats.timetable import amounts, grids
from prunus.csp.formats.timetable.contracts import Absences, set_contracts
from prunus.csp.formats.timetable.dates import order_named
from prunus.csp.formats.timetable.definitions import Definitions
from prunus.csp.formats.timetable.money import set_prices
from prunus.csp.formats.timetable.rosters import Rosters
from prunus.csp.formats.timetable.rows import holds_rules, is_heading, names_rule, rows_of
from prunus.csp.formats.timetable.rules import RULE_KINDS, rule_of
from prunus.csp.formats.timetable.sheets import Mistake, Sheet, csv_openings, key, sheets_of
from prunus.csp.problems.timetables.model import Timetable
from prunus.csp.problems.timetables.plan import MINUTES_A_DAY, Plan

MAX_CHOICES, MAX_TERMS = 500_000, 10_000_000
"""Of a shift or a time and room; and how often the rules speak of them, judged roughly."""

HEADINGS = "A timetable needs a row of headings such as Rule, Who, What, Days, Amount."

_A_GRID = (
    "it looks like a roster, with names against days, but it has no rules to plan by. "
    '"prunus csp template roster" writes a workbook to put them in. Then give this file with '
    "--set requests=FILE if it holds what people ask for, or with --set previous=FILE if it is a "
    "roster to repair"
)
_TABS = {
    "requests": re.compile(r"\b(requests?|(?<!unmet )wishes|preferences)\b"),
    "previous": re.compile(r"\b(previous|published)\b"),
}


def read(
    source: Source,
    dates: str | None = None,
    previous: str | None = None,
    fixed: str | None = None,
    requests: str | None = None,
    change: int | None = None,
) -> Timetable:
    """`dates` is `day-first` or `month-first`, for dates such as 01/02/2027.

    `previous` names an earlier roster to change little, and not at all on the days in `fixed`.
    With `change`, each change costs that much among the wishes, and no longer comes before them.
    `requests` names a roster of what people ask for.
    """
    try:
        order = None if dates is None else order_named(str(dates))
    except Mistake as mistake:
        raise source.error(str(mistake)) from None
    sheets, tabs = _sorted_out(source, sheets_of(source, _required_separator))
    rows = [row for sheet in sheets for row in rows_of(sheet)]
    known = Definitions(source, rows, order)
    plan = known.plan
    _check_choices(source, plan)
    set_contracts(known)
    set_prices(known)
    for row in rows:
        if row.kind in RULE_KINDS or row["after"]:
            with row.blamed():
                plan.rules.append(rule_of(row, known))
    rosters = Rosters(known, source.path)
    rosters.add_requests(_lines(source, known, "requests", requests, tabs), _request_weight(known))
    earlier = _lines(source, known, "previous", previous, tabs)
    _set_repair(source, known, earlier, fixed, change)
    if earlier:
        rosters.add_previous(earlier)
    absences = Absences(known)
    for row in known.of("leave"):
        with row.blamed():
            absences.add_row(row)
    try:
        rosters.add_leave(absences)
    except Mistake as mistake:
        raise source.error(str(mistake)) from None
    _check_choices(source, plan)
    _check_terms(source, plan)
    return Timetable(plan)


def _use(sheet: Sheet) -> str | None:
    """What a tab's name says that it is for."""
    uses = [use for use, words in _TABS.items() if words.search(key(sheet.name or ""))]
    return uses[0] if len(uses) == 1 else None


def _sorted_out(source: Source, sheets: list[Sheet]) -> tuple[list[Sheet], list[Sheet]]:
    """The tabs of rules, and those of names against days."""
    rules, tabs = list[Sheet](), list[Sheet]()
    for sheet in filter(lambda sheet: sheet.rows or sheet.unsaved, sheets):
        rows = [cells for _, cells in sheet.rows]
        (tabs if grids.is_grid(rows, is_expected=bool(_use(sheet))) else rules).append(sheet)
    if tabs and not any(map(holds_rules, rules)):
        raise source.error(_A_GRID)
    if unclear := next((sheet for sheet in tabs if not _use(sheet)), None):
        raise unclear.error(
            'the tab has names against days; call it "Requests" if it holds what people ask for, '
            '"Previous" if it is a roster to repair, or put # before its name',
            unclear.rows[0][0],
        )
    return rules, tabs


def _lines(
    source: Source, known: Definitions, use: str, path: str | None, tabs: list[Sheet]
) -> list[grids.Line]:
    """From the file that a setting names. Requests in a tab count too; a previous roster not."""
    plan, files = known.plan, {source: [sheet for sheet in tabs if _use(sheet) == use]}
    if path is not None:
        other = Source.open(path)
        sheets = sheets_of(other, lambda file: grids.opening_of(file)[0])
        fitting = ([sheet for sheet in sheets if _use(sheet) == each] for each in (use, None))
        files = (files if use == "requests" else {}) | {other: next(filter(None, fitting), sheets)}
    lines = []
    for file, sheets in files.items():
        if file is source and not sheets:
            continue
        if plan.is_school:
            raise source.error(f"the setting {use} is for rosters of shifts, and not for schools")
        own = [line for sheet in sheets for line in grids.lines_of(sheet, plan, known.days.order)]
        is_blank = use == "requests" and sheets and all(map(grids.is_blank, sheets))
        if not is_blank and not any(line.person and line.cells for line in own):
            what = f'the tab "{sheets[0].name}"' if file is source else "it"
            raise file.error(
                f"{what} is no roster of these people and days: it needs names such as "
                f"{next(iter(plan.people))} down the side, and days from "
                f"{plan.calendar.names(plan.calendar.span)} across the top, in order"
            )
        lines += own
    return lines


def _request_weight(known: Definitions) -> int | None:
    if (row := known.only("requests")) is None:
        return 1
    with row.blamed():
        return amounts.weight(row["wish"])


def _set_repair(
    source: Source, known: Definitions, lines: list[grids.Line], fixed: str | None, change: object
) -> None:
    plan, row = known.plan, known.only("already worked")
    if not lines and (fixed is not None or change is not None or row):
        what = "the setting change" if change is not None else "the setting fixed"
        what = known.origin(row).place if row else what
        raise source.error(f"{what} needs previous, the roster that is to be repaired")
    if fixed:
        try:
            plan.fixed = known.days.find(str(fixed))
        except Mistake as mistake:
            raise source.error(f"in the setting fixed: {mistake}") from None
    elif row:
        with row.blamed():
            plan.fixed = known.days.find(row["days"])
    if change is not None:
        if not str(change).isdecimal() or not 0 < int(str(change)) <= amounts.MAX_NUMBER:
            raise source.error(
                f'the setting change must be a whole number from 1 up, not "{change}"'
            )
        plan.change_weight = int(str(change))
    if lacking := plan.fixed.difference(*(days for line in lines for days, _ in line.cells)):
        message = f"it lacks days that are to be fixed: {plan.calendar.names(lacking)}"
        raise FormatError(message, lines[0].sheet.path)


def _required_separator(source: Source) -> str:
    if (separator := separator_of(source)) is None:
        raise source.error(_A_GRID if is_roster(source) else HEADINGS)
    return separator


def is_roster(source: Source) -> bool:
    """Whether a text file looks like names against days."""
    return grids.is_grid(grids.opening_of(source)[1])


def separator_of(source: Source) -> str | None:
    """Of a CSV file, if it has a row of headings."""
    return next((mark for mark, cells in csv_openings(source) if is_heading(cells)), None)


def has_rules(source: Source) -> bool:
    """Whether Rule is among its headings, which no file of another format would have."""
    return any(is_heading(cells) and names_rule(cells) for _, cells in csv_openings(source))


def _check_choices(source: Source, plan: Plan) -> None:
    days, slots = len(plan.calendar.days), len(plan.shifts or plan.periods)
    lessons = sum(1 + len(rule.rooms) for rule in plan.rules if rule.kind == "lesson")
    if days * slots * (lessons or len(plan.people)) > MAX_CHOICES:
        raise source.error(
            f"it leaves more than {MAX_CHOICES:,} choices, the limit; split the plan"
        )


def _check_terms(source: Source, plan: Plan) -> None:
    terms, slots = 0, len(plan.shifts or plan.periods)
    for rule in plan.rules:
        amount, repeats = rule.amount, len(rule.what)
        if rule.kind == "in a row":
            repeats = (amount.high or 0) + (amount.low or 0) ** 2 // 2 + 1
        elif rule.kind == "weekly rest":
            repeats = slots * (2 + (amount.low or 0) // MINUTES_A_DAY)
            repeats *= amount.per if isinstance(amount.per, int) else 1
        elif rule.kind == "only with":
            repeats = len(rule.others)
        elif isinstance(amount.per, int):
            repeats *= amount.per
        terms += len(rule.who) * len(rule.days) * slots * repeats
    if terms > MAX_TERMS:
        raise source.error(
            f"its rules have more than {MAX_TERMS:,} terms, the limit; split the plan"
        )
