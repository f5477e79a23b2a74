"""Plain and flexible job shops, project scheduling (RCPSP), and their Gantt charts."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from prunus.csp import Expression, cumulative, element, maximum, no_overlap
from prunus.csp.problems.narrowing import Guess, Narrowed
from prunus.csp.problems.puzzle import Answer, require_whole
from prunus.files.figures import tint
from prunus.files.saving import PathLike, save_csv

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLUMNS, _MOST_STAGES = 80, 20
_SYMBOLS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_DIGITS_ACROSS = 130
"""About how many digits fit across a plot."""


class Bar(NamedTuple):
    row: int
    start: int
    end: int
    job: int


class Shop(Narrowed):
    """What plain and flexible job shops share."""

    _suffixes = (".csv",)
    _jobs: Any
    """Of each step."""
    _machines: Any

    def _starts(self, in_turn: int, horizon: int | None) -> Any:
        require_whole("horizons", [latest := in_turn if horizon is None else horizon])
        return self.vars("start", len(self._jobs), range(latest + 1))

    def _state(self, ends: Any, machines: Mapping[int, Any], horizon: int | None) -> Expression:
        """Return the makespan."""
        start, last_ends = self["start"], []
        for number, first, count in zip(*np.unique(self._jobs, True, False, True), strict=True):
            in_order = [ends[at] <= start[at + 1] for at in range(first, first + count - 1)]
            self.require(in_order, name=f"job {number} takes its steps in order")
            last_ends.append(ends[first + count - 1])
        for number in sorted(machines):
            self.require(machines[number], name=f"machine {number} does one step at a time")
        if horizon is not None:
            self.require([last <= horizon for last in last_ends], name=f"all ends by {horizon}")
        self.minimize(makespan := maximum(last_ends))
        return makespan

    def _placed(self, solution: Answer) -> tuple[Any, Any]:
        """The machine and the duration of each step."""
        raise NotImplementedError

    def picture(self, solution: Answer) -> str:
        """Show a Gantt chart as text, with a row for each machine and a symbol for each job.

        Args:
            solution: A solution, or a result that has one.

        Returns:
            The text, without a final line break.
        """
        return chart_text(*self._chart(solution))

    def draw(self, solution: Answer, figure: Figure) -> None:
        """Draw a Gantt chart, with a row for each machine.

        Args:
            solution: A solution, or a result that has one.
            figure: An empty Matplotlib figure, which is resized to suit.
        """
        rows, bars = self._chart(solution)
        figure.set_size_inches(11, min(1.2 + 0.35 * len(rows), 40))
        title = f"Makespan {max(bar.end for bar in bars)}; a bar shows its job"
        draw_chart(figure.subplots(subplot_kw={"title": title, "xlabel": "time"}), rows, bars, True)

    def save(self, solution: Answer, path: PathLike) -> None:
        """Write a CSV file with the job, machine, start and end of each step.

        Args:
            solution: A solution, or a result that has one.
            path: The file to write or replace.

        Raises:
            OSError: The file cannot be written.
        """
        save_csv(path, [("job", "machine", "start", "end"), *self._steps(solution)])

    def _steps(self, solution: Answer) -> list[list[int]]:
        start, (machines, durations) = solution["start"], self._placed(solution)
        columns = self._jobs, machines, start, start + durations
        return list(np.transpose(columns).tolist())

    def _chart(self, solution: Answer) -> tuple[list[str], list[Bar]]:
        row = {machine: at for at, machine in enumerate(np.unique(self._machines).tolist())}
        bars = [Bar(row[m], start, end, job) for job, m, start, end in self._steps(solution)]
        return [f"machine {machine}" for machine in row], bars


class JobShop(Shop):
    """A job shop: jobs pass through machines, each of which does one step at a time.

    The objective is the makespan. The array `start` has the start of every step, job by job.

    Args:
        jobs: For each job, its steps in order, as pairs `(machine, duration)`.
        horizon: If given, every step ends by this time.

    Raises:
        ValueError: There is no step, or a number is negative or not whole.
    """

    def __init__(
        self, jobs: Sequence[Sequence[tuple[int, int]]], horizon: int | None = None
    ) -> None:
        super().__init__()
        steps = [(job, *step) for job, own in enumerate(jobs) for step in own]
        require_whole("machines and durations", [n for step in steps for n in step])
        if not steps:
            raise ValueError("a job shop needs at least one step")
        self._jobs, self._machines, self._durations = _, machine, duration = np.array(steps).T
        start = self._starts(in_turn := sum(duration.tolist()), horizon)
        on = {
            x: no_overlap(start[machine == x], duration[machine == x]) for x in np.unique(machine)
        }
        self._state(start + duration, on, horizon)
        self._narrow(Guess("horizon", in_turn) if horizon is None else None)

    def _placed(self, solution: Answer) -> tuple[Any, Any]:
        return self._machines, self._durations


class FlexibleJobShop(Shop):
    """A job shop in which each step has a choice of machines.

    The objective is the makespan. The array `start` has the start of every step, job by job. The
    array `mode` has the place of its machine among those that it may take, counted from 0.

    Args:
        jobs: For each job, its steps in order. A step is a mapping from machines to durations.
        horizon: If given, every step ends by this time.

    Raises:
        ValueError: There is no step, a step has no machine, or a number is negative or not whole.
    """

    def __init__(
        self, jobs: Sequence[Sequence[Mapping[int, int]]], horizon: int | None = None
    ) -> None:
        super().__init__()
        self._jobs = np.repeat(np.arange(len(jobs)), [len(steps) for steps in jobs])
        self._modes = modes = [list(step.items()) for steps in jobs for step in steps]
        require_whole("machines and durations", [n for own in modes for pair in own for n in pair])
        if not modes or not all(modes):
            raise ValueError("a flexible job shop needs at least one step, and each a machine")
        shortest = [[min(step.values()) for step in steps] for steps in jobs]
        start = self._starts(in_turn := sum(map(sum, shortest)), horizon)
        heads = [head for own in shortest for head in [0, *accumulate(own)][:-1]]
        tails = [tail for own in shortest for tail in [0, *accumulate(own[::-1])][-2::-1]]
        mode = self.vars("mode", len(modes), range(most := max(map(len, modes))))
        self.require(mode < [len(own) for own in modes], name="each step has a machine")
        ends, tasks = [], defaultdict(list)
        for own, begin, taken, *waits in zip(modes, start, mode, heads, tails, strict=True):
            ends.append(begin + _by_mode([duration for _, duration in own], taken, most - 1))
            for place, (machine, duration) in enumerate(own):
                tasks[machine].append(
                    (begin, duration * (taken == place if own[1:] else 1), *waits)
                )
        self._machines, on, spans = np.array(list(tasks)), {}, []
        for machine, on_it in tasks.items():
            starts, lengths, before, after = zip(*on_it, strict=True)
            on[machine] = no_overlap(starts, lengths)
            spans.append(min(before) + sum(lengths) + min(after))
        makespan = self._state(ends, on, horizon)
        # These follow from the rest, and give the linear relaxation its bound.
        loads = [span <= makespan for span in spans]
        loads.append(makespan >= _stage_bound(modes, heads, tails))
        self._narrow(Guess("horizon", in_turn) if horizon is None else None, loads)

    def _placed(self, solution: Answer) -> tuple[Any, Any]:
        chosen = zip(self._modes, solution["mode"].tolist(), strict=True)
        machines, durations = np.transpose([own[mode] for own, mode in chosen])
        return machines, durations


@dataclass(frozen=True)
class Mode:
    """One way to do a job of a `Project`.

    Attributes:
        duration: How long the job then takes.
        needs: How much it needs of each resource, by name. It needs none of the others.
    """

    duration: int
    needs: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Job:
    """A job of a `Project`.

    Attributes:
        name: A name that no other job has.
        modes: The ways to do it, of which a solution chooses one.
        successors: The names of the jobs that cannot start before it ends.
    """

    name: str
    modes: Sequence[Mode]
    successors: Sequence[str] = ()


class Project(Narrowed):
    """Project scheduling under limited resources (RCPSP), with one or several modes for a job.

    The objective is the makespan. The array `start` has a time for each job. If any job has a
    choice, the array `mode` has each job's mode, counted from 0.

    Args:
        jobs: The jobs.
        capacities: For each renewable resource, how much may be in use at any moment.
        budgets: For each other resource, how much may be used in all.
        release: No job starts before this time.
        horizon: If given, every job ends by this time.

    Raises:
        ValueError: There is no job, a job has no mode, a name is repeated or unknown, the
            precedences form a cycle, or a number is negative or not whole.
    """

    _suffixes = (".csv",)

    def __init__(
        self,
        jobs: Sequence[Job],
        capacities: Mapping[str, int],
        budgets: Mapping[str, int] | None = None,
        release: int = 0,
        horizon: int | None = None,
    ) -> None:
        super().__init__()
        budgets = budgets or {}
        _require_valid(jobs, capacities, budgets)
        self._jobs, self._capacities = list(jobs), dict(capacities)
        place = {job.name: at for at, job in enumerate(jobs)}
        require_whole(
            "the release date and the horizon", [release, 0 if horizon is None else horizon]
        )
        in_turn = release + sum(max(mode.duration for mode in job.modes) for job in jobs)
        latest = in_turn if horizon is None else max(horizon, release)

        start = self.vars("start", len(jobs), range(release, latest + 1))
        if (most_modes := max(len(job.modes) for job in jobs)) > 1:
            mode = self.vars("mode", len(jobs), range(most_modes))
            self.require(mode < [len(job.modes) for job in jobs], name="each job has a mode")
        duration = self._by_mode([[mode.duration for mode in job.modes] for job in jobs])
        end = start + duration
        for at, job in enumerate(jobs):
            for later in dict.fromkeys(job.successors):
                self.require(end[at] <= start[place[later]], name=f"{job.name} before {later}")
        for resource, capacity in capacities.items():
            fits = cumulative(start, duration, self._needs(resource), capacity)
            self.require(fits, name=f"at most {capacity} of {resource} at a time")
        for resource, budget in budgets.items():
            within = sum(self._needs(resource)) <= budget
            self.require(within, name=f"at most {budget} of {resource} in all")
        makespan = maximum([end[at] for at, job in enumerate(jobs) if not job.successors])
        if horizon is not None:
            self.require(makespan <= horizon, name=f"all ends by {horizon}")
        self.minimize(makespan)
        self._narrow(Guess("horizon", latest) if horizon is None else None)

    def _by_mode(self, options: list[list[int]]) -> list[Any]:
        """For each job, the option of its mode."""
        last = max(map(len, options)) - 1
        modes = self["mode"] if last else [0] * len(options)
        return [_by_mode(own, mode, last) for own, mode in zip(options, modes, strict=True)]

    def _needs(self, resource: str) -> list[Any]:
        return self._by_mode([[m.needs.get(resource, 0) for m in job.modes] for job in self._jobs])

    def picture(self, solution: Answer) -> str:
        """Show a Gantt chart as text, with a row for each job that takes time.

        Args:
            solution: A solution, or a result that has one.

        Returns:
            The text, without a final line break.
        """
        return chart_text(*self._chart(solution), symbol="#")

    def draw(self, solution: Answer, figure: Figure) -> None:
        """Draw a Gantt chart, and beneath it the load on each renewable resource.

        Args:
            solution: A solution, or a result that has one.
            figure: An empty Matplotlib figure, which is resized to suit.
        """
        rows, bars = self._chart(solution)
        heights = [min(0.19 * len(rows), 40) + 0.5, *[0.7] * len(self._capacities)]
        figure.set_size_inches(10, sum(heights) + 0.7)
        grid = figure.subplots(len(heights), sharex=True, height_ratios=heights, squeeze=False)
        chart, *profiles = grid[:, 0]
        draw_chart(chart, rows, bars, False)
        chart.set_title(f"Makespan {max((bar.end for bar in bars), default=0)}")
        timed = self._timed(solution)
        moments = np.unique([moment for *_, start, end in timed for moment in (start, end)])
        for axes, (resource, capacity) in zip(profiles, self._capacities.items(), strict=True):
            load = sum(
                job.modes[mode].needs.get(resource, 0) * ((start <= moments) & (moments < end))
                for job, mode, start, end in timed
            )
            axes.fill_between(moments, load, step="post", color="lightsteelblue", linewidth=0)
            axes.axhline(capacity, color="firebrick", linewidth=0.8)
            axes.set(ylabel=resource, ylim=(0, 1.15 * capacity + 0.1), yticks=[0, capacity])
            axes.spines[["top", "right"]].set_visible(False)
        grid[-1, 0].set_xlabel("time")

    def save(self, solution: Answer, path: PathLike) -> None:
        """Write a CSV file with each job's name, mode (counted from 1), start and end.

        Args:
            solution: A solution, or a result that has one.
            path: The file to write or replace.

        Raises:
            OSError: The file cannot be written.
        """
        rows = [(job.name, mode + 1, *times) for job, mode, *times in self._timed(solution)]
        save_csv(path, [("job", "mode", "start", "end"), *rows])

    def _timed(self, solution: Answer) -> list[tuple[Job, int, int, int]]:
        """Each job with its mode, start and end."""
        chosen = any(len(job.modes) > 1 for job in self._jobs)
        modes = solution["mode"].tolist() if chosen else [0] * len(self._jobs)
        rows = zip(self._jobs, modes, solution["start"].tolist(), strict=True)
        return [(job, mode, start, start + job.modes[mode].duration) for job, mode, start in rows]

    def _chart(self, solution: Answer) -> tuple[list[str], list[Bar]]:
        shown = [(job, start, end) for job, _, start, end in self._timed(solution) if start < end]
        bars = [Bar(row, start, end, row) for row, (_, start, end) in enumerate(shown)]
        return [job.name for job, *_ in shown], bars


def _stage_bound(modes: list[list[tuple[int, int]]], heads: list[int], tails: list[int]) -> int:
    """The steps that must take one of some machines need at least an even share of each."""
    choices = [frozenset(machine for machine, _ in own) for own in modes]
    works = [min(duration for _, duration in own) for own in modes]
    stages = [stage for stage, _ in Counter(choices).most_common(_MOST_STAGES)]
    bound = 0
    for stage in (*stages, frozenset[int]().union(*choices)):
        own = [step for step, choice in enumerate(choices) if choice <= stage]
        waits = min(heads[step] for step in own) + min(tails[step] for step in own)
        bound = max(bound, waits - (-sum(works[step] for step in own) // len(stage)))
    return bound


def _by_mode(options: list[int], mode: Any, last: int) -> Any:
    """The modes that it lacks, up to the last of any, repeat its own last."""
    if len(set(options)) == 1:
        return options[0]
    return element(options + options[-1:] * (last + 1 - len(options)), mode)


def cycle_in(successors: Mapping[Any, Sequence[Any]]) -> list[Any]:
    """Jobs that each come before the next, and end where they began; or none."""
    try:
        TopologicalSorter(successors).prepare()
    except CycleError as error:
        return list(error.args[1][::-1])
    return []


def _require_valid(jobs: Sequence[Job], *limits: Mapping[str, int]) -> None:
    names = {job.name for job in jobs}
    if not jobs or len(names) < len(jobs):
        raise ValueError("a project needs jobs, and each a name of its own")
    if cycle := cycle_in({job.name: job.successors for job in jobs}):
        raise ValueError(f"the precedences form a cycle: {' before '.join(cycle)}")
    require_whole("capacities and budgets", [n for known in limits for n in known.values()])
    for job in jobs:
        if not job.modes:
            raise ValueError(f"{job.name} has no mode")
        if strangers := [name for name in job.successors if name not in names]:
            raise ValueError(f"{job.name} is followed by {strangers[0]!r}, which is no job")
        for mode in job.modes:
            require_whole(
                f"the duration and needs of {job.name}", [mode.duration, *mode.needs.values()]
            )
            if unknown := [r for r in mode.needs if not any(r in known for known in limits)]:
                raise ValueError(f"{job.name} needs {unknown[0]!r}, which is no resource")


def chart_text(rows: Sequence[str], bars: Sequence[Bar], symbol: str | None = None) -> str:
    """A bar repeats the symbol, or else one that stands for its job."""
    end = max((bar.end for bar in bars), default=0)
    scale = max(-(-end // _COLUMNS), 1)
    cells = [["."] * -(-end // scale) for _ in rows]
    for bar in bars:
        # A cell shows what runs at the first moment that it stands for.
        for column in range(-(-bar.start // scale), -(-bar.end // scale)):
            cells[bar.row][column] = symbol or _SYMBOLS[bar.job % len(_SYMBOLS)]
    width = max(map(len, rows), default=0)
    lines = [f"{name:<{width}}  {''.join(row)}" for name, row in zip(rows, cells, strict=True)]
    return "\n".join([*lines, f"{'':<{width}}  0{end:>{max(-(-end // scale) - 1, 2)}}"])


def draw_chart(axes: Axes, rows: Sequence[str], bars: Sequence[Bar], numbered: bool) -> None:
    end = max([1, *(bar.end for bar in bars)])
    for row in range(len(rows)):
        own = [bar for bar in bars if bar.row == row]
        axes.broken_barh(
            [(bar.start, bar.end - bar.start) for bar in own],
            (row - 0.4, 0.8),
            facecolors=[tint(bar.job) for bar in own],
            edgecolor="0.25",
            linewidth=0.4,
        )
    for bar in bars if numbered else ():
        if (bar.end - bar.start) * _DIGITS_ACROSS >= end * len(str(bar.job)):
            middle = (bar.start + bar.end) / 2
            axes.text(middle, bar.row, str(bar.job), ha="center", va="center", size=7)
    axes.set(xlim=(0, end), ylim=(len(rows) - 0.4, -0.6))
    axes.set_yticks(range(len(rows)), rows)
    axes.spines[["top", "right"]].set_visible(False)
