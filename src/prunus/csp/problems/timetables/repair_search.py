"""The solves that make a repair."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from prunus.csp import Model, Result
from prunus.csp.problems.timetables.aims import Aims
from prunus.csp.problems.timetables.bounds import Bound, Requirement
from prunus.csp.problems.timetables.statement import Statement


def restated(model: Model, statement: Statement, bounds: dict[Requirement, list[Bound]]) -> Model:
    """A copy in which these rows have other bounds."""
    model = model.copy()
    for must in filter(bounds.__contains__, statement.musts):
        model.replace(str(must.origin), replace(must, bounds=bounds[must]).conditions)
    return model


class RepairSearch:
    """They share one time limit. Each after the first is of a copy of the model."""

    def __init__(self, model: Model, statement: Statement, options: dict[str, Any]) -> None:
        self._model, self._statement, self._options = model, statement, options
        self._results: list[Result] = []

    def run(self, aims: Aims) -> Result:
        model, repair = self._model, self._statement.repair
        result = self._solve(model, aims.shown)
        if result.status == "unsatisfiable" and repair.floors:
            # If the days to come conflict whatever was worked, the rows must change.
            ahead = restated(model, self._statement, repair.ahead)
            ahead.minimize(0)
            if not (found := self._solve(ahead)):
                return self._in_all(result if found.status == "unsatisfiable" else found)
            aims = Aims(self._statement.bookings.plan, self._statement, is_eased=True)
            model = restated(model, self._statement, repair.eased)
            model.minimize(*aims.first)
            result = self._solve(model, aims.shown)
        # A program may have set an objective of its own.
        if result.status == "optimal" and aims.ties and result.objective == result[aims.first[0]]:
            result = self._with_ties_settled(model, aims, result)
        return self._in_all(aims.shown(result))

    def _with_ties_settled(self, model: Model, aims: Aims, result: Result) -> Result:
        """Only on the days that change. Over all days, the proof takes longer than the repair."""
        duties, before = self._statement.bookings.duties, self._statement.repair.codes()
        cells = [(day, duty) for (_, day, _), (duty, _) in duties.items()]
        days = {day for day, duty in cells if result[duty] != before[duty]}
        model = model.copy()
        model.require([duty == before[duty] for day, duty in cells if day not in days])
        model.require(aims.first[0] <= result.objective)
        model.minimize(*aims.ties)
        model.hint(result)
        found = self._solve(model)
        best = found if found else result
        result = replace(result, solution=best.solution, violated=best.violated)
        return result if found.status == "optimal" else replace(result, status="satisfied")

    def _solve(self, model: Model, shown: Callable[[Result], Result] | None = None) -> Result:
        """Progress is reported only if it can be `shown`."""
        options, progress = dict(self._options), self._options.get("progress")
        options["progress"] = shown and progress and (lambda result: progress(shown(result)))
        if self._results and options.get("seconds") is not None:
            options["seconds"] -= sum(result.seconds for result in self._results)
            if options["seconds"] <= 0:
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
