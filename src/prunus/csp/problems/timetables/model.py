"""A roster or a school timetable as a model, with a constraint for each row of its sheet."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from prunus.csp import Interrupted, Model, ModelError, OutOfTime, Result
from prunus.csp.model.problem import Constraint
from prunus.csp.problems.puzzle import Answer, Formatted
from prunus.csp.problems.timetables import wording
from prunus.csp.problems.timetables.aims import Aims
from prunus.csp.problems.timetables.bounds import Bound, Requirement
from prunus.csp.problems.timetables.files import WRITERS
from prunus.csp.problems.timetables.outcome import Outcome
from prunus.csp.problems.timetables.plan import Origin, Plan
from prunus.csp.problems.timetables.repair_search import RepairSearch, restated
from prunus.csp.problems.timetables.statement import BOOKKEEPING, Statement
from prunus.csp.problems.timetables.views import draw, picture
from prunus.csp.problems.timetables.wording import narrowed
from prunus.files.saving import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SECONDS_TO_NARROW, _LEAST_TO_NARROW = 6.0, 1.5
"""The rows are the answer, and the details are worth only a short wait: less after a long one."""


class Timetable(Formatted):
    """A roster or a school timetable, as `prunus.csp.formats.read` makes it from a sheet."""

    _suffixes = tuple(WRITERS)
    explains = True
    patience = 30

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self._plan = plan
        self._statement = statement = Statement(self, plan)
        self._rows: dict[Constraint, Requirement] = {}
        for must in statement.musts:
            self.require(must.conditions, name=str(must.origin))
            self._rows[self._hard[-1]] = must
        for wish in statement.wishes + statement.kept:
            # A wish costs by how much it is missed. This only names it in `Result.violated`.
            self.prefer(wish.conditions, weight=0, name=str(wish.origin))
        self._aims = aims = Aims(plan, statement)
        if aims.first:
            self.minimize(*aims.first)
        self._own_objective, self._own_wishes = self._objective, list(self._soft)
        if plan.previous:
            codes = statement.repair.codes()
            self.hint([*codes], [*codes.values()])

    @property
    def _musts(self) -> list[Requirement]:
        """The firm rows that a program has neither removed nor replaced."""
        return [self._rows[each] for each in self._hard if each in self._rows]

    def _named(self, name: str) -> list[Constraint]:
        if not set(found := super()._named(name)).isdisjoint(self._own_wishes):
            raise ModelError(f"{name!r} is a wish, and so part of the objective; edit the sheet")
        return found

    def solve(self, **options: Any) -> Result:
        """As `Model.solve`. The objective of a repair is the number of changes.

        Once a program sets an objective or adds a soft constraint, a repair is a plain solve.
        """
        has_own_aims = self._objective is self._own_objective and self._soft == self._own_wishes
        if not (self._plan.previous and has_own_aims):
            return super().solve(**options)
        search = RepairSearch(self, self._statement, self._musts, options)
        return search.run(self._aims)._drawn_by(self._html_of)

    def explain(self, *, seconds: float | None = None, assume: Any = None) -> list[str]:
        """The rows that conflict, each narrowed to the days and people that matter."""
        musts, repair = self._musts, self._statement.repair
        conflict = Conflict(self._plan, musts, seconds)
        # The past cannot be changed, so a conflict that does without it comes first.
        ahead = [restated(self, musts, repair.ahead)] if self._plan.fixed else []
        found = (conflict.among(partial(Model.explain, m, assume=assume)) for m in [*ahead, self])
        return next(filter(None, found), [])

    def conflict_text(self, names: list[str], complete: bool) -> str:
        return wording.conflict(names, complete, self._plan)

    def picture(self, solution: Answer) -> str:
        return picture(self._outcome(solution))

    def report(self, result: Result) -> str:
        """Return what the command prints: the timetable, the unmet wishes, and what is proven.

        Args:
            result: What `solve` returned. It need not have a solution.
        """
        if result.solution is None:
            return wording.failure(result, self._plan)
        outcome = self._outcome(result)
        parts = [
            picture(outcome),
            wording.account(outcome),
            wording.remarks(self._plan, self._statement.rules),
            wording.verdict(result, outcome),
        ]
        return "\n\n".join(filter(None, parts))

    def values(self, solution: Answer) -> dict[str, Any]:
        """Return a solution as plain data: its "shifts" or "lessons", and the "unmet" wishes.

        A repair also has its "changes", and a sheet with rates has the "pay".

        Args:
            solution: A solution, or a result that has one.
        """
        return self._outcome(solution).to_dict()

    def draw(self, solution: Answer, figure: Figure) -> None:
        draw(self._outcome(solution), figure)

    def _require_savable(self, path: PathLike) -> None:
        if Path(path).suffix.lower() not in WRITERS:
            raise ValueError(f"a timetable is saved as .xlsx, .csv or .txt, and {path} is none")

    def save(self, solution: Answer, path: PathLike) -> None:
        self._require_savable(path)
        WRITERS[Path(path).suffix.lower()](self._outcome(solution), path)

    def _outcome(self, solution: Answer) -> Outcome:
        return Outcome(self._statement, solution)


class _Rows(Model):
    _names_members = False


class Conflict:
    """Finds which rows conflict, and then on which days and for whom."""

    def __init__(self, plan: Plan, musts: list[Requirement], seconds: float | None) -> None:
        self._plan, self._seconds, self._start = plan, seconds, time.monotonic()
        self._origins = {str(must.origin): must.origin for must in musts}

    def among(self, explain: Callable[..., list[str]]) -> list[str]:
        names = None
        try:
            names = explain(seconds=self._left())
            if not names or not set(names) <= {BOOKKEEPING, *self._origins}:
                return self._in_order(names)  # A program may have added constraints of its own.
            rows = [self._origins[name] for name in self._in_order(names)]
            if BOOKKEEPING not in names:
                rows = self._needed(rows)
        except (OutOfTime, Interrupted) as error:
            names = names or error.partial
            error.partial = None if names is None else self._in_order(names)
            raise
        return self._narrowed(rows)

    def _in_order(self, names: list[str]) -> list[str]:
        rows = sorted(
            (n for n in names if n in self._origins), key=lambda n: self._origins[n].order
        )
        return rows + [name for name in names if name not in rows and name != BOOKKEEPING]

    def _left(self) -> float | None:
        if self._seconds is None:
            return None
        return max(self._seconds - (time.monotonic() - self._start), min(self._seconds, 0.001))

    def _needed(self, rows: list[Origin]) -> list[Origin]:
        """Rows that conflict without the bookkeeping may not all be needed with it."""
        for row in rows if len(rows) > 1 else ():
            model = _Rows()
            others = [other for other in rows if other != row]
            for must in Statement(model, self._plan, others).musts:
                model.require(must.conditions, name=str(must.origin))
            if model.explain(seconds=self._left()):
                return self._needed(others)
        return rows

    def _narrowed(self, rows: list[Origin]) -> list[str]:
        """Explain again, with only these rows and with a name for each of their bounds."""
        model = _Rows()
        musts = {must.origin: must for must in Statement(model, self._plan, rows).musts}
        parts: dict[str, tuple[Requirement, Bound]] = {}
        # The last are dropped first, so this keeps the earliest days.
        everything = [(must, bound) for must in musts.values() for bound in must.bounds]
        for must, bound in sorted(everything, key=lambda part: part[1].days):
            if bound.conditions:
                model.require(bound.conditions, name=(name := str(len(parts))))
                parts[name] = must, bound
        wait = max(_SECONDS_TO_NARROW - (time.monotonic() - self._start), _LEAST_TO_NARROW)
        try:
            names = model.explain(seconds=min(self._left() or wait, wait))
        except (OutOfTime, Interrupted) as error:
            names = error.partial or list(parts)
        blamed: dict[Origin, list[Bound]] = defaultdict(list)
        for must, bound in (parts[name] for name in names if name != BOOKKEEPING):
            blamed[must.origin].append(bound)
        return [narrowed(musts[row], blamed[row], self._plan.calendar) for row in rows]
