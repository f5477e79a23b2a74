"""The rows that say what must or should hold."""

from __future__ import annotations

import re
from dataclasses import replace

from prunus.csp.formats.timetable import amounts, money
from prunus.csp.formats.timetable.dates import MAX_DAYS
from prunus.csp.formats.timetable.definitions import Definitions
from prunus.csp.formats.timetable.rows import Row
from prunus.csp.formats.timetable.sheets import Mistake
from prunus.csp.formats.timetable.vocabulary import halves, items
from prunus.csp.problems.timetables.plan import MINUTES_A_DAY, Amount, Hours, Names, Plan, Rule

RULE_KINDS = (
    *("lesson", "need", "limit", "fair", "never", "leave", "always", "in a row", "rest"),
    *("weekly rest", "together", "apart", "only with", "only after", "budget"),
)
MAX_REST_HOURS, MAX_IN_A_ROW = 168, 31

_PERS = ("day", "week", "month", "total", "run", "block")
_ROSTER_UNITS = ("shifts", "hours", "days", "weekends")
_SCHOOL_UNITS = ("lessons", "periods", "hours", "days", "gaps")
_EVERYONE = re.compile(r"(all |the |each |every )*(staff|people|shift|team|those on( duty| it)?)")
_UNBROKEN = re.compile(
    r"(?i)\b(?:consecutive|continuous|unbroken|uninterrupted) | in a row| together| off\b"
)


def rule_of(row: Row, known: Definitions) -> Rule:
    if row.kind == "on call":  # It says under After which shifts it follows.
        cells = {"what": row["what"], "after": row["after"]}
        row = replace(row, kind="only after", cells=cells)
    elif row.kind == "leave":  # The hours that it counts as are read with the contracts.
        cells = {column: text for column, text in row.cells.items() if column != "amount"}
        row = replace(row, kind="never", cells=cells)
    if row.kind == "never" and not row.cells.keys() - {"wish"}:
        raise Mistake("the row says neither who nor what nor when")
    if row["where"] and not known.plan.rooms:
        raise Mistake(f'"{row["where"]}" is under Where, but no row has the rule "room"')
    share = amounts.share(row["amount"]) if row.kind == "need" and known.plan.shifts else None
    if row.word in ("share", "skill mix") and not share:
        raise Mistake(
            f'"{row.word}" needs an Amount like "at least 30%"; "fair" shares work evenly'
        )
    amount = share[0] if share else _amount(row, known.plan) if row["amount"] else Amount()
    if row.kind == "rest" and amount.per:
        row = replace(row, kind="weekly rest")
    kind, what = _what(row, known)
    periods, hours = _time(row, known)
    who, others = _who(row, known)
    if share:
        kind, (who, others) = "share", _share_of(who, share[1], known)
    elif kind == "apart":
        kind, amount = "need", Amount(None, 1)
    days = known.days.find(row["days"])
    rooms = known.rooms.find(row["where"]) if row["where"] else ()
    weight = amounts.weight(row["wish"])
    rule = Rule(
        known.origin(row), kind, who, what, days, periods, hours, rooms, amount, weight, others
    )
    _check(rule, known.plan)
    return rule


def _who(row: Row, known: Definitions) -> tuple[Names, Names]:
    """Those under Who, and those with whom they work."""
    find, text, company = known.people.find, row["who"], row["with"]
    if row.kind not in ("together", "apart", "only with"):
        return find(text), ()
    if not company and text not in known.people:
        text, *rest = re.split(r"(?i) (?:only )?with ", text, maxsplit=1)
        company = "".join(rest)
    who, others = find(text), find(company) if company else ()
    if row.kind == "only with":
        if not others:
            raise Mistake(
                'it must say who works only with whom: write "Ash with Birch" under Who, or add '
                "a column With"
            )
        return who, others
    if others and len(who + others) > 2:
        raise Mistake(
            f'"{row.kind}" is for all of these people at once, so list them under Who'
            + '; if any one of them will do, use "only with"' * (row.kind == "together")
        )
    if len(who := tuple(dict.fromkeys(who + others))) < 2:
        raise Mistake(f'"{row.kind}" needs two or more under Who')
    return who, ()


def _share_of(who: Names, among: str, known: Definitions) -> tuple[Names, Names]:
    is_all = among not in known.people and _EVERYONE.fullmatch(among)
    others = known.people.find("" if is_all else among.removeprefix("the "))
    who = tuple(name for name in who if name in others)
    if len(who) in (0, len(others)):
        raise Mistake("a share needs a group under Who that is some of the people, and not all")
    return who, others


def _what(row: Row, known: Definitions) -> tuple[str, tuple[Names, ...]]:
    find, text, calls = known.activities.find, row["what"], set(known.plan.on_call)
    steps = re.split(r"(?i),? then ", text)
    if len(steps) > 1:
        if row.kind != "never" or row["time"] or row["where"]:
            raise Mistake('"then" goes only with the rule "never", and with no Time or Where')
        found = tuple(find(step, may_be_off=True) for step in steps)
        if len(found) == 2 and calls >= {*found[1]} and {*known.plan.work} >= {*found[0]}:
            raise Mistake(
                f'"then" means the next day; for the same day, write "{steps[1]} after {steps[0]}"'
            )
        return "sequence", found
    parts = [text, row["after"]] if row["after"] else re.split(r"(?i) (?:only )?after ", text)
    is_name = all(item in known.activities for half in halves(text) for item in items(half))
    if row.kind == "only after" or (len(parts) > 1 and not is_name and known.plan.shifts):
        return _after(row, parts, known)
    if each := re.fullmatch(r"(?i)each(?: shift| subject| of)?(?: (.*))?", text):
        if row.kind not in ("limit", "fair"):
            raise Mistake('"each" goes only with the rules "limit" and "fair"')
        return row.kind, tuple((name,) for name in find(each[1] or ""))
    # Time off is free of being on call, and so are its hours and its pay part of the totals.
    with_calls = row.kind in ("never", "weekly rest", "budget") or (
        row.kind in ("limit", "fair") and _amount(row, known.plan).unit == "hours"
    )
    return row.kind, (find(text, may_be_off=row.kind == "in a row", with_all=with_calls),)


def _after(row: Row, parts: list[str], known: Definitions) -> tuple[str, tuple[Names, ...]]:
    if row.kind not in ("never", "only after") or row["time"]:
        raise Mistake('"after" goes only with the rules "only after" and "never", and with no Time')
    if len(parts) != 2:
        raise Mistake('it must say what follows what, like "On call after Day" under What')
    later, earlier = (known.activities.find(part, may_be_off=True) for part in parts)
    if known.plan.mixes(later) or known.plan.mixes(earlier):
        raise Mistake("being on call and working a shift need a row each here")
    return "never after" if row.kind == "never" else row.kind, (later, earlier)


def _time(row: Row, known: Definitions) -> tuple[Names, Hours | None]:
    text, plan = row["time"], known.plan
    if not text:
        return (), None
    if not plan.is_school:
        if row.kind != "never":
            raise Mistake('in a roster only "shift" and "never" use Time; name shifts under What')
        return (), amounts.hours(text)
    try:
        return known.periods.find(text), None  # Periods may be called 1 and 2, so these go first.
    except Mistake:
        if not amounts.is_hours(text) or not re.search("(?i)[:.hm]", text):
            raise
    start, end = amounts.hours(text, by_day=True)
    _require_times(plan)
    times = {name: period.hours for name, period in plan.periods.items() if period.hours}
    periods = tuple(name for name, (a, b) in times.items() if a < end and b > start)
    if not periods:
        raise Mistake(f"no period is at {text}")
    return periods, None


def _amount(row: Row, plan: Plan) -> Amount:
    text, school = row["amount"], plan.is_school
    match row.kind:
        case "need":
            units, pers = (("lessons",), ("period",)) if school else (("people",), ("shift",))
            return amounts.amount(text, units, (*pers, "day"))
        case "rest" | "weekly rest":
            return _rest(text, "week" if row.kind == "weekly rest" else "")
        case "in a row":
            return amounts.amount(
                text, ("periods", "days") if school else ("days", "shifts", ""), ()
            )
        case "lesson":
            amount = amounts.amount(text, ("lessons", "doubles", ""), _PERS, bare="both")
        case "together":
            amount = amounts.amount(text, ("shifts",), (*_PERS, "average", "pro rata"))
        case "budget":
            amount = money.budget(text, _PERS)
        case _:
            is_fair, counted = row.kind == "fair", _SCHOOL_UNITS if school else _ROSTER_UNITS
            words = ["pro rata", "worked", *["average"] * (not is_fair)]
            amount = amounts.amount(text, counted, (*_PERS, *words), "high" * is_fair)
    if not amount.per and row.kind != "fair" and len(plan.calendar.span) > 7:
        raise Mistake(f'"{text}" could be "{text} per week" or "{text} in total"')
    return replace(amount, per=amount.per or "total")


def _rest(text: str, per: str) -> Amount:
    text = re.sub(r"(?i) between shifts$", "", text)
    if daily := re.fullmatch(
        r"(?i)(.*?) (?:(?:in|per)(?: \w+)? 24 ?(?:h\w*)?|(?:per|a) day)", text
    ):
        raise Mistake(f'for rest between shifts, write just "{daily[1]}"')
    text = re.sub(r"(?i) in (?:every |any )?(\d\d?)$", r" in any \1 days", text)
    said = _UNBROKEN.sub("", text)
    amount = amounts.amount(said, ("hours", "days", ""), ("week", "run", "block"), bare="low")
    amount = replace(amount, per=amount.per or per)
    if amount.unit == "days" and not amount.per:
        raise Mistake(
            f'rest between shifts is in hours; for a weekly rest, write "{text} per week"'
        )
    if amount.unit == "days" and (amount.low or 0) > 1 and said == text.replace(" off", ""):
        raise Mistake(
            f'"{text}" could be together or apart; write "{amount.low} days in a row per week", '
            'or use "limit" for the days of work'
        )
    return amount


def _check(rule: Rule, plan: Plan) -> None:
    amount = rule.amount
    if rule.kind == "rest":
        if plan.is_school:
            raise Mistake('"rest" is for shifts; for lessons, use "in a row"')
        if amount.high is not None or (amount.low or 0) > MAX_REST_HOURS * 60:
            raise Mistake(f'rest must be like "at least 11 hours", and {MAX_REST_HOURS} at most')
    if rule.kind == "weekly rest":
        days = amount.per if isinstance(amount.per, int) else amount.length or 7
        room = days if amount.unit == "days" else days * MINUTES_A_DAY
        if plan.is_school:
            raise Mistake('"rest" is for shifts; for lessons, use "in a row"')
        if amount.high is not None or not 0 < (amount.low or 0) <= room or days > MAX_IN_A_ROW:
            raise Mistake(
                'a weekly rest must be like "at least 35 hours per week", and fit in that time, '
                f"which is {MAX_IN_A_ROW} days at most"
            )
    if rule.kind == "budget" and not plan.prices:
        raise Mistake('a budget needs rows with the rule "pay"')
    if rule.kind == "fair" and (amount.low or len(rule.who) < 2):
        raise Mistake('"fair" needs two or more under Who, and an Amount like "within 2 shifts"')
    if rule.kind == "in a row" and max(amount.low or 0, amount.high or 0) > MAX_IN_A_ROW:
        raise Mistake(f"more than {MAX_IN_A_ROW} in a row is beyond the limit")
    if rule.kind == "sequence" and len(rule.what) > MAX_IN_A_ROW:
        raise Mistake(f"more than {MAX_IN_A_ROW} steps are beyond the limit")
    if amount.unit == "gaps" and rule.rooms:
        raise Mistake("gaps are counted for people and classes, so Where must be empty")
    if plan.calendar.repeats and amount.per == "month":
        raise Mistake("the plan has weekdays and no dates, so it has no months")
    if isinstance(amount.per, int) and amount.per > (7 if plan.calendar.repeats else MAX_DAYS):
        raise Mistake(f"the plan has no stretch of {amount.per} days")
    if plan.calendar.repeats and amount.length not in (0, 7) and not amount.is_average:
        raise Mistake(f"the plan is a week that repeats, so it has no {amount.length} days")
    if amount.length > MAX_DAYS:
        raise Mistake(f"a stretch of more than {MAX_DAYS} days is beyond the limit")
    if rule.hours or (rule.kind in ("rest", "weekly rest") and amount.unit == "hours"):
        _require_times(plan, rule.what[0])
    elif amount.unit == "hours":
        counted = {name: plan.shifts[name] for what in rule.what for name in what if plan.shifts}
        for name, slot in (plan.periods or counted).items():
            if slot.minutes is None:
                raise Mistake(f'this counts hours, but "{name}" ({slot.origin.place}) has no Time')
        if counted and all(slot.on_call and not slot.minutes for slot in counted.values()):
            raise Mistake(
                f'"{next(iter(counted))}" counts as 0 hours; give its "on call" row an Amount, or '
                "count shifts here"
            )


def _require_times(plan: Plan, calls: Names = ()) -> None:
    for name, slot in (plan.periods or plan.shifts).items():
        if slot.hours is None and (not slot.on_call or name in calls):
            raise Mistake(f'this goes by the clock, but "{name}" ({slot.origin.place}) has no Time')
