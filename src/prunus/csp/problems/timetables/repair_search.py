"""The solves that make a repair."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from typing import Any

from prunus.csp import Model, Result
from prunus.csp.problems.timetables.aims import Aims
from prunus.csp.problems.timetables.bounds import Bound, Requirement
from prunus.csp.problems.timetables.statement import Statement

_SHARE_TO_START = 0.25
"""Of the time limit."""


def restated(
    model: Model, musts: list[Requirement], bounds: dict[Requirement, list[Bound]]
) -> Model:
    """A copy in which these rows have other bounds."""
    model = model.copy()
    for must in filter(bounds.__contains__, musts):
        model.replace(str(must.origin), replace(must, bounds=bounds[must]).conditions)
    return model


class RepairSearch:
    """They share one time limit, and leave the model as it is."""

    def __init__(
        self, model: Model, statement: Statement, musts: list[Requirement], options: dict[str, Any]
    ) -> None:
        self._musts = musts
        self._model, self._statement, self._options = model, statement, options
        self._results: list[Result] = []

    def run(self, aims: Aims) -> Result:
        model, repair = self._model, self._statement.repair
        result = self._from_nearby(model, aims)
        if result.status == "unsatisfiable" and repair.floors:
            # If the days to come conflict whatever was worked, the rows must change.
            ahead = restated(model, self._musts, repair.ahead)
            ahead.minimize(0)
            if not (found := self._solve(ahead)):
                return self._in_all(result if found.status == "unsatisfiable" else found)
            aims = Aims(self._statement.bookings.plan, self._statement, is_eased=True)
            model = restated(model, self._musts, repair.eased)
            model.minimize(*aims.first)
            result = self._solve(model, aims.shown)
        if result.status == "optimal" and aims.ties:
            result = self._with_ties_settled(model, aims, result)
        return self._in_all(aims.shown(result))

    def _from_nearby(self, model: Model, aims: Aims) -> Result:
        """A repair of the disturbed days alone is quick and often the best, so it comes first."""
        plan, days = self._statement.bookings.plan, self._statement.repair.disturbed()
        if not days or days | plan.fixed >= {*plan.calendar.days}:
            return self._solve(model, aims.shown)
        start = self._solve(self._changing(model, days), share=_SHARE_TO_START)
        start = replace(start, status="satisfied" if start else "unknown", bound=None)
        if start.interrupted:
            return start
        if start:
            model = model.copy()
            model.hint(start)
        result = self._solve(model, aims.shown)
        return start if start and not result else result

    def _changing(self, model: Model, days: set[date]) -> Model:
        """A copy in which the other days are as they were."""
        duties, before = self._statement.bookings.duties, self._statement.repair.codes()
        model = model.copy()
        model.require([x == before[x] for (_, day, _), (x, _) in duties.items() if day not in days])
        return model

    def _with_ties_settled(self, model: Model, aims: Aims, result: Result) -> Result:
        """Only on the days that change. Over all days, the proof takes longer than the repair."""
        duties, before = self._statement.bookings.duties, self._statement.repair.codes()
        days = {day for (_, day, _), (duty, _) in duties.items() if result[duty] != before[duty]}
        model = self._changing(model, days)
        model.require(aims.first[0] <= result.objective)
        model.minimize(*aims.ties)
        model.hint(result)
        found = self._solve(model)
        best = found if found else result
        result = replace(result, solution=best.solution, violated=best.violated)
        return result if found.status == "optimal" else replace(result, status="satisfied")

    def _solve(
        self, model: Model, shown: Callable[[Result], Result] | None = None, share: float = 1
    ) -> Result:
        """Progress is reported only if it can be `shown`."""
        options, progress = dict(self._options), self._options.get("progress")
        options["progress"] = shown and progress and (lambda result: progress(shown(result)))
        if options.get("seconds") is not None:
            options["seconds"] -= sum(result.seconds for result in self._results)
            options["seconds"] *= share
            if self._results and options["seconds"] <= 0:
                return Result(status="unknown")
        self._results.append(Model.solve(model, **options))
        return self._results[-1]

    def _in_all(self, result: Result) -> Result:
        return replace(
            result,
            nodes=sum(each.nodes for each in self._results),
            conflicts=sum(each.conflicts for each in self._results),
            seconds=sum(each.seconds for each in self._results),
            interrupted=self._results[-1].interrupted,
        )
