"""Curtois and Qu's shift scheduling problem: contracts that must hold, and cover that should."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prunus.csp import Array, Result, linear, maximum
from prunus.csp.pictures.wording import facts
from prunus.csp.problems.puzzle import Answer, Formatted
from prunus.files.figures import tint
from prunus.files.saving import PathLike, save_csv

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WEEK, SATURDAY = 7, 5
_MOST_INCHES = 60

Rule = tuple[str, Any]


class Shift(NamedTuple):
    name: str
    minutes: int
    not_followed_by: list[int]


@dataclass
class Contract:
    name: str
    most_shifts: dict[int, int]
    most_minutes: int
    least_minutes: int
    longest_run: int
    shortest_run: int
    shortest_rest: int
    most_weekends: int
    days_off: set[int] = field(default_factory=set)


class Request(NamedTuple):
    person: int
    day: int
    shift: int
    weight: int
    is_to_work: bool


class Cover(NamedTuple):
    day: int
    shift: int
    wanted: int
    under: int
    over: int


class ShiftRoster(Formatted):
    """A roster as `prunus.csp.formats.read` makes it from a file of the format "shifts".

    `on[person, day, shift]` is 1 where that shift is worked, in the file's order.
    """

    _suffixes = (".csv",)
    explains = True
    patience = 30

    def __init__(
        self,
        days: int,
        shifts: list[Shift],
        staff: list[Contract],
        requests: list[Request],
        cover: list[Cover],
    ) -> None:
        super().__init__()
        self._shifts, self._staff, self._requests, self._cover = shifts, staff, requests, cover
        on = self.vars("on", (len(staff), days, len(shifts)), range(2))
        works = self.vars("works", (len(staff), days), range(2))
        weekends = self.vars("weekends", (len(staff), len(range(SATURDAY, days, WEEK))), range(2))
        common, counts = list(self._common_rules(on, works)), on.sum(axis=1)
        minutes = (counts * np.array([shift.minutes for shift in shifts])).sum(axis=1)
        for person, own in enumerate(staff):
            rules = [(name, rule[person]) for name, rule in common]
            rules += self._totals(own, counts[person], minutes[person], days)
            for name, rule in (*rules, *_days(own, works[person], weekends[person])):
                self.require(rule, name=f"{own.name} {name}")

        weights, misses, staffed = [], [], on.sum(axis=0)
        for person, day, shift, weight, is_to_work in requests:
            weights.append(weight)
            misses.append(1 - on[person, day, shift] if is_to_work else on[person, day, shift])
        for day, shift, wanted, under, over in cover:
            lacking = wanted - staffed[day, shift]
            weights += [under, over]
            misses += [maximum(0, lacking), maximum(0, -lacking)]
        self.minimize(linear(weights, misses))

    def _common_rules(self, on: Array, works: Array) -> Iterator[Rule]:
        """For everyone at once, which is far quicker to state."""
        yield "works one shift a day at most", on.sum(axis=2) == works
        barred: dict[tuple[int, ...], list[int]] = {}
        for number, shift in enumerate(self._shifts):
            if shift.not_followed_by:
                barred.setdefault(tuple(sorted(shift.not_followed_by)), []).append(number)
        for later, earlier in barred.items():
            first, then = (" or ".join(self._shifts[n].name for n in ns) for ns in (earlier, later))
            both = on[:, :-1, earlier].sum(axis=2) + on[:, 1:, list(later)].sum(axis=2)
            yield f"has no {then} after {first}", both <= 1

    def _totals(self, own: Contract, counts: Array, minutes: Any, days: int) -> Iterator[Rule]:
        for number, most in own.most_shifts.items():
            if most < days:
                yield (
                    f"works {self._shifts[number].name} at most {most} times",
                    counts[number] <= most,
                )
        yield f"works at most {own.most_minutes} minutes", minutes <= own.most_minutes
        yield f"works at least {own.least_minutes} minutes", minutes >= own.least_minutes

    def _grid(self, solution: Answer) -> NDArray[np.int64]:
        """By person and day: the shift, or -1."""
        on = solution["on"]
        return np.where(on.any(axis=2), on.argmax(axis=2), -1)

    def _rows(self, solution: Answer) -> dict[str, list[str]]:
        names = np.array([*(shift.name for shift in self._shifts), ""])
        rows = zip(self._staff, names[self._grid(solution)].tolist(), strict=True)
        return {contract.name: row for contract, row in rows}

    def _costs(self, solution: Answer) -> dict[str, int]:
        on = solution["on"]
        counts = on.sum(axis=0)
        spare = [(int(counts[c.day, c.shift]) - c.wanted, c) for c in self._cover]
        return {
            "too few": sum(cover.under * max(-more, 0) for more, cover in spare),
            "too many": sum(cover.over * max(more, 0) for more, cover in spare),
            "requests": sum(r.weight for r in self._requests if on[r[:3]] != r.is_to_work),
        }

    def values(self, solution: Answer) -> dict[str, Any]:
        """Return each person's "shifts" by day, with "" for a day off, and the "penalties".

        Args:
            solution: A solution, or a result that has one.
        """
        return {"shifts": self._rows(solution), "penalties": self._costs(solution)}

    def picture(self, solution: Answer) -> str:
        rows = self._rows(solution)
        days = len(next(iter(rows.values())))
        width, margin = max(len(shift.name) for shift in self._shifts), max(map(len, rows))
        lines = []
        for name, row in [("", ["MTWTFSS"[day % WEEK] for day in range(days)]), *rows.items()]:
            cells = [(cell or ".").ljust(width) for cell in row]
            weeks = (" ".join(cells[day : day + WEEK]) for day in range(0, days, WEEK))
            lines.append("  ".join([name.ljust(margin), *weeks]).rstrip())
        costs = ", ".join(f"{cost:,} for {what}" for what, cost in self._costs(solution).items())
        return "\n".join([*lines, "", f"Penalties: {costs}"])

    def report(self, result: Result) -> str:
        """Return what the command prints: the roster, its penalties, and what is proven.

        Args:
            result: What `solve` returned. It need not have a solution.
        """
        lines = "\n".join(f"{label:<11} {text}" for label, text in facts(result) if text)
        return f"{self.picture(result)}\n\n{lines}" if result else lines

    def draw(self, solution: Answer, figure: Figure) -> None:
        grid = self._grid(solution)
        people, days = grid.shape
        figure.set_size_inches(*np.clip([1.5 + 0.26 * days, 1 + 0.22 * people], 4, _MOST_INCHES))
        title = f"Penalty {sum(self._costs(solution).values()):,}"
        axes = figure.subplots(subplot_kw={"title": title, "xlabel": "day"})
        colours = np.array([*map(tint, range(len(self._shifts))), (1.0, 1.0, 1.0)])[grid]
        colours[(grid < 0) & (np.arange(days) % WEEK >= SATURDAY)] = 0.92
        axes.imshow(colours, aspect="auto")
        for person, day in np.argwhere(grid >= 0).tolist():
            name = self._shifts[grid[person, day]].name
            axes.text(day, person, name, ha="center", va="center", fontsize=7.5, in_layout=False)
        axes.set_xticks(range(0, days, WEEK))
        axes.set_yticks(range(people), [contract.name for contract in self._staff])

    def save(self, solution: Answer, path: PathLike) -> None:
        rows = self._rows(solution)
        days = range(len(next(iter(rows.values()))))
        save_csv(path, [["name", *days], *([name, *row] for name, row in rows.items())])


def _days(own: Contract, works: Array, weekends: Array) -> Iterator[Rule]:
    days = ", ".join(map(str, sorted(own.days_off)))
    yield f"is off on days {days}", [works[day] == 0 for day in own.days_off]
    runs = _windows(works, own.longest_run + 1).sum(axis=1)
    yield f"works at most {own.longest_run} days in a row", runs <= own.longest_run
    yield f"works at least {own.shortest_run} days in a row", _no_islands(works, own.shortest_run)
    rests = _no_islands(1 - works, own.shortest_rest)
    yield f"rests at least {own.shortest_rest} days in a row", rests
    ends = [works[day : day + 2] for day in range(SATURDAY, len(works), WEEK)]
    counted = [[end <= flag, flag <= end.sum()] for end, flag in zip(ends, weekends, strict=True)]
    yield (
        f"works at most {own.most_weekends} weekends",
        [counted, weekends.sum() <= own.most_weekends],
    )


def _windows(row: Array, length: int) -> Array:
    length = min(length, len(row) + 1)
    windows: Array = row[np.arange(len(row) - length + 1)[:, None] + np.arange(length)]
    return windows


def _no_islands(row: Array, shortest: int) -> list[Array]:
    """A run of ones that has begun goes on for so long. One at either end may be shorter, since it
    may go on outside the horizon."""
    later = range(1, min(shortest, len(row) - 1))
    return [row[1:-step] - row[: -step - 1] <= row[step + 1 :] for step in later]
