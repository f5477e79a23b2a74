"""Changing a published roster: what the days already worked excuse, and what is worth a change."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from prunus.csp import Expression, Variable
from prunus.csp.model.expressions import Assignment
from prunus.csp.problems.timetables.bookings import Tallies
from prunus.csp.problems.timetables.bounds import Bound, Requirement

_COVER = ("need", "share", "only with")


class Repair:
    """It loosens the firm bounds that the fixed days may have put out of reach.

    Resting from now on is always allowed, so a bound is loosened just as far as that needs. Nobody
    is then given more work against a rule. What the past asks of the future, such as the rest of a
    block of nights, becomes a `debt`, which is paid if it can be.
    """

    def __init__(self, tallies: Tallies, requirements: list[Requirement]) -> None:
        self._tallies, self._plan = tallies, tallies.plan
        self._requirements = requirements
        self.past: list[Requirement] = []
        """The bounds that the fixed days break by themselves."""
        self.debts: list[Requirement] = []
        self.floors: list[Requirement] = []
        """The bounds on later days alone that resting would break, such as those on cover."""
        self.ahead: dict[Requirement, list[Bound]] = {}
        """Of each firm row, the bounds that have nothing to do with the fixed days."""
        self.eased: dict[Requirement, list[Bound]] = {}
        """And all its bounds, with the floors loosened too, so that there is always a roster."""
        if self._plan.fixed:
            resting = self._assignment(self._plan.fixed)
            for each in (each for each in requirements if each.weight is None):
                if each.kind == "previous":
                    self.ahead[each] = []
                else:
                    self._loosen(each, resting)

    def _loosen(self, row: Requirement, resting: Assignment) -> None:
        fixed = self._plan.fixed
        kept, eased, past, debts, floors = (list[Bound]() for _ in range(5))
        self.ahead[row] = [bound for bound in row.bounds if fixed.isdisjoint(bound.days)]
        for bound in row.bounds:
            value, is_ahead = int(resting(bound.total)), fixed.isdisjoint(bound.days)
            is_missed = bool(bound.miss_at(value, row.step))
            if fixed.issuperset(bound.days):
                past += [bound] if is_missed else []
                continue
            loose = [_allowing(bound, value) if is_missed else bound]
            if row.kind == "fair":  # It may hold while all rest, and no longer once anyone works.
                loose = []
            if loose != [bound]:
                (floors if is_ahead else debts).append(bound)
            kept += [bound] if is_ahead else loose
            eased += loose
        for found, bounds in ((self.past, past), (self.debts, debts), (self.floors, floors)):
            found += [replace(row, bounds=bounds)] if bounds else []
        row.bounds[:], self.eased[row] = kept, eased

    def shortfalls(self) -> Iterator[tuple[int, Expression]]:
        """With their weights: by how much each wish for cover is missed more than it was."""
        previous = self._assignment(None)
        known = {day for _, day in self._plan.previous} - self._plan.upset
        for each in self._requirements:
            for bound in each.bounds if each.weight and each.kind in _COVER else ():
                if known.issuperset(bound.days):
                    yield each.weight or 0, _allowing(bound, int(previous(bound.total))).miss()
                else:
                    yield each.weight or 0, bound.miss()

    def disturbed(self) -> set[date]:
        """The days on which the previous roster breaks a firm rule, shows sickness or is silent."""
        plan, previous = self._plan, self._assignment(None)
        days = plan.upset | ({*plan.calendar.days} - {day for _, day in plan.previous})
        for each in (each for each in self._requirements if each.weight is None):
            for bound in (bound for bound in each.bounds if len(bound.days) == 1):
                days.update(bound.days if bound.miss_at(int(previous(bound.total)), 1) else ())
        return days

    def codes(self, days: frozenset[date] | None = None) -> dict[Variable, int]:
        """The previous roster; or else that on these days, with everyone off on the others."""
        codes, previous = {}, self._plan.previous
        for (name, day, _), (duty, shifts) in self._tallies.bookings.duties.items():
            had = previous.get((name, day), ()) if days is None or day in days else ()
            codes[duty] = next((n for n, shift in enumerate(shifts) if shift in had), 0)
        return codes

    def _assignment(self, days: frozenset[date] | None) -> Assignment:
        codes = {duty.index: code for duty, code in self.codes(days).items()}
        assignment = Assignment(codes)
        for variable, amount in self._tallies.definitions:
            codes[variable.index] = int(assignment(amount))
        return assignment


def _allowing(bound: Bound, value: int) -> Bound:
    low = None if bound.low is None else min(bound.low, value)
    high = None if bound.high is None else max(bound.high, value)
    return replace(bound, low=low, high=high, implied=())
