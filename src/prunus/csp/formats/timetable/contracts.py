"""Each person's share of full time, their leave, and the hours that it counts as."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date
from fractions import Fraction

from prunus.csp.formats.timetable import amounts
from prunus.csp.formats.timetable.definitions import Definitions
from prunus.csp.formats.timetable.rows import Row
from prunus.csp.formats.timetable.scopes import Scope, narrowest, scope_of
from prunus.csp.formats.timetable.sheets import Mistake, key
from prunus.csp.problems.timetables.plan import MINUTES_A_DAY, Amount, Leave, Origin, Plan

MAX_CONTRACT = 2

_SHARE = re.compile(
    r"(?:[fw]te )?(\d{0,3}(?:[.,]\d{1,10})?) ?(%|per ?cent)? ?([fw]te|of full time)?"
)
_NAMED = {"full time": Fraction(1), "half time": Fraction(1, 2)}


def set_contracts(known: Definitions) -> None:
    full_time, shares = None, dict[Scope, Fraction]()
    if row := known.only("full time"):
        with row.blamed():
            full_time = _weekly_minutes(row["amount"])
    for row in known.of("person", "contract"):
        with row.blamed():
            if row["amount"] and row["contract"]:
                raise Mistake("the contract is given twice, under Amount and under Contract")
            if text := row["amount"] or row["contract"]:
                shares[scope_of(row, known)] = _share(text, full_time)
    people = known.plan.people
    for name in people:
        if own := {scope: share for scope, share in shares.items() if name in scope.who}:
            with [*own][-1].row.blamed():
                people[name] = replace(people[name], contract=narrowest(own) or Fraction(0))


def _share(text: str, full_time: int | None) -> Fraction:
    said = key(text).replace("-", " ")
    match = _SHARE.fullmatch(said)
    if said in _NAMED:
        return _NAMED[said]
    if match and match[1]:
        share = round(Fraction(match[1].replace(",", ".")) / (100 if match[2] else 1), 4)
        if share > MAX_CONTRACT and not (match[2] or match[3]):
            raise Mistake(f'the contract "{text}" could be "{text} hours per week" or "{text}%"')
    elif "h" not in said:
        raise Mistake(
            f'the contract "{text}" is not understood; write it like "60%", "0.6" or '
            '"22.5 hours per week"'
        )
    elif full_time is None:
        raise Mistake(
            'a contract in hours needs a row with the Rule "full time" and an Amount like '
            '"37.5 hours per week"'
        )
    else:
        share = Fraction(_weekly_minutes(text), full_time)
    if share > MAX_CONTRACT:
        raise Mistake(f'the contract "{text}" is more than {MAX_CONTRACT} times full time')
    return share


def _weekly_minutes(text: str) -> int:
    if not (minutes := amounts.exactly(text, "hours", ("week",)).low):
        raise Mistake(f'"{text}" must be more than 0 hours')
    return minutes


class Absences:
    """It fills in the leave of a plan whose contracts are known."""

    def __init__(self, known: Definitions) -> None:
        self._known, self._plan = known, known.plan
        self._usual: dict[Scope, Amount] = {}
        for row in known.of("leave counts"):
            with row.blamed():
                amount = amounts.exactly(row["amount"], "hours", ("day", "week", "pro rata"))
                scope = scope_of(row, known)
                if amount.per == "week" and not row["days"]:
                    raise Mistake(
                        "hours per week could be spread over five days or seven; under Days, "
                        'write "weekdays" or "every day"'
                    )
                days = len({day.weekday() for day in scope.days}) if amount.per == "week" else 1
                if (amount.low or 0) > days * MINUTES_A_DAY:
                    raise Mistake(f'"{row["amount"]}" is more than 24 hours a day')
                self._usual[scope] = replace(amount, out_of=days)

    def add_row(self, row: Row) -> None:
        scope, is_firm = scope_of(row, self._known), amounts.weight(row["wish"]) is None
        is_all_day = not (row["time"] or row["what"] or row["where"])
        if row["amount"] and self._plan.is_school:
            raise Mistake("leave counts as hours in rosters, and not in schools")
        if row["amount"] and not is_all_day and not (is_firm and row["time"]):
            raise Mistake("leave that counts as hours is for whole days, or for a Time and no Wish")
        if row.word == "paid leave" and not (row["amount"] or self._usual):
            raise Mistake('paid leave needs an Amount, like "7.5 hours per day"')
        origin, days = self._known.origin(row), sorted(scope.days)
        for name in scope.who:
            if row["amount"]:
                for day, minutes in zip(days, self._spread(row, name, len(days)), strict=True):
                    _add(self._plan, name, day, Leave(origin, minutes, is_firm, is_all_day))
            elif is_all_day:
                for day in days:
                    self.add(origin, name, day, is_firm, is_paid=row.word != "unpaid leave")

    def add(
        self, origin: Origin, name: str, day: date, is_firm: bool = True, is_paid: bool = True
    ) -> None:
        """A day of leave that counts as the usual hours, if the sheet gives any."""
        own = {scope: amount for scope, amount in self._usual.items() if name in scope.who}
        usual = narrowest({scope: amount for scope, amount in own.items() if day in scope.days})
        minutes = round(self._minutes(usual, name)) if usual else 0
        _add(self._plan, name, day, Leave(origin, minutes if own and is_paid else None, is_firm))

    def _spread(self, row: Row, name: str, days: int) -> list[int]:
        """The minutes of each day in the plan."""
        text, length = row["amount"], days + self._known.days.outside(row["days"])
        amount = amounts.exactly(text, "hours", ("day", "week", "total", "pro rata"))
        if not amount.per and length > 1 and amount.low:
            raise Mistake(f'"{text}" could be "{text} per day" or "{text} in total"')
        if amount.per == "week" and length % 7:
            raise Mistake(
                f'"{text}" needs whole weeks of leave, and this is {length} days; write the hours '
                '"per day" or "in total"'
            )
        a_day = self._minutes(amount, name) / {"week": 7, "total": length}.get(str(amount.per), 1)
        if a_day > MINUTES_A_DAY:
            raise Mistake(f'"{text}" is more than 24 hours a day')
        return [round(a_day * (n + 1)) - round(a_day * n) for n in range(days)]

    def _minutes(self, amount: Amount, name: str) -> Fraction:
        share = self._plan.people[name].contract if amount.pro_rata else Fraction(1)
        return (amount.low or 0) * share / amount.out_of


def _add(plan: Plan, name: str, day: date, leave: Leave) -> None:
    """A day counts once, however many rows give it off, and not at all if it was worked."""
    if day in plan.fixed and plan.previous.get((name, day)) and leave.is_all_day:
        return
    both = [plan.leave.get((name, day), leave), leave]
    plan.leave[name, day] = max(both, key=lambda x: (x.is_firm, x.is_all_day, x.minutes or 0))
