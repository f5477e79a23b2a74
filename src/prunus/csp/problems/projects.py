"""Project scheduling under limited resources (RCPSP), with one or several modes for a job."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING, Any

import numpy as np

from prunus.csp import cumulative, element, maximum
from prunus.csp.problems.gantt import Bar, chart_text, draw_chart
from prunus.csp.problems.narrowing import Guess, Narrowed
from prunus.csp.problems.puzzle import Answer, require_whole
from prunus.files.saving import PathLike
from prunus.files.sheets import save_csv

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Mode:
    """One way to do a job: how long it takes, and how much it needs of each resource."""

    duration: int
    needs: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Job:
    name: str
    modes: Sequence[Mode]
    successors: Sequence[str] = ()


class Project(Narrowed):
    """`start` has a time for each job, and `mode`, if any job has a choice, a mode from 0.

    `capacities` limit what is in use at any moment, and `budgets` what is used in all.
    With `horizon`, every job ends by then.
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
        """For each job, the option of its mode. Modes that it lacks repeat its last."""
        most = max(map(len, options))
        return [
            element(own + own[-1:] * (most - len(own)), self["mode"][at])
            if len(set(own)) > 1
            else own[0]
            for at, own in enumerate(options)
        ]

    def _needs(self, resource: str) -> list[Any]:
        return self._by_mode([[m.needs.get(resource, 0) for m in job.modes] for job in self._jobs])

    def picture(self, solution: Answer) -> str:
        return chart_text(*self._chart(solution), symbol="#")

    def draw(self, solution: Answer, figure: Figure) -> None:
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
