"""The job shop: jobs pass through machines, each of which does one step at a time."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from prunus.csp import maximum, no_overlap
from prunus.csp.problems.gantt import Bar, chart_text, draw_chart
from prunus.csp.problems.narrowing import Guess, Narrowed
from prunus.csp.problems.puzzle import Answer, require_whole
from prunus.files.saving import PathLike
from prunus.files.sheets import save_csv

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class JobShop(Narrowed):
    """A job is a list of steps `(machine, duration)`. `start` has all the steps, job by job.

    With `horizon`, every step ends by then.
    """

    _suffixes = (".csv",)

    def __init__(
        self, jobs: Sequence[Sequence[tuple[int, int]]], horizon: int | None = None
    ) -> None:
        super().__init__()
        steps = [(job, *step) for job, own in enumerate(jobs) for step in own]
        require_whole("machines and durations", [n for step in steps for n in step])
        if not steps:
            raise ValueError("a job shop needs at least one step")
        self._jobs, self._machines, self._durations = job, machine, duration = np.array(steps).T
        latest = sum(duration.tolist()) if horizon is None else horizon
        require_whole("horizons", [latest])

        start = self.vars("start", len(steps), range(latest + 1))
        end, last_ends = start + duration, []
        for number in np.unique(job):
            own = np.flatnonzero(job == number)
            in_order = [end[a] <= start[b] for a, b in pairwise(own)]
            self.require(in_order, name=f"job {number} takes its steps in order")
            last_ends.append(end[own[-1]])
        for number in np.unique(machine):
            one_at_a_time = no_overlap(start[machine == number], duration[machine == number])
            self.require(one_at_a_time, name=f"machine {number} does one step at a time")
        if horizon is not None:
            self.require([last <= horizon for last in last_ends], name=f"all ends by {horizon}")
        self.minimize(maximum(last_ends))
        self._narrow(Guess("horizon", latest) if horizon is None else None)

    def picture(self, solution: Answer) -> str:
        return chart_text(*self._chart(solution))

    def draw(self, solution: Answer, figure: Figure) -> None:
        rows, bars = self._chart(solution)
        figure.set_size_inches(11, min(1.2 + 0.35 * len(rows), 40))
        title = f"Makespan {max(bar.end for bar in bars)}; a bar shows its job"
        draw_chart(figure.subplots(subplot_kw={"title": title, "xlabel": "time"}), rows, bars, True)

    def save(self, solution: Answer, path: PathLike) -> None:
        save_csv(path, [("job", "machine", "start", "end"), *self._steps(solution)])

    def _steps(self, solution: Answer) -> list[list[int]]:
        start = solution["start"]
        columns = self._jobs, self._machines, start, start + self._durations
        return list(np.transpose(columns).tolist())

    def _chart(self, solution: Answer) -> tuple[list[str], list[Bar]]:
        row = {machine: at for at, machine in enumerate(np.unique(self._machines).tolist())}
        bars = [Bar(row[m], start, end, job) for job, m, start, end in self._steps(solution)]
        return [f"machine {machine}" for machine in row], bars
