"""The work of the constraint commands."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from prunus.cli.csp import wording
from prunus.cli.csp.loading import Loaded
from prunus.cli.csp.pictures import picture
from prunus.cli.output import Output
from prunus.cli.progress import Progress
from prunus.csp import Interrupted, OutOfTime, Solution


def solve(
    problem: Loaded,
    output: Output,
    seconds: float | None,
    threads: int,
    seed: int | None,
    method: str,
) -> None:
    with Progress() as progress:
        result = problem.model.solve(
            seconds=seconds,
            threads=threads,
            seed=seed,
            method=method,
            progress=lambda so_far: progress.show(lambda: wording.so_far(so_far)),
        )
    fields = {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
    text = wording.in_full(result, problem.arguments)
    if result.solution is not None and output.as_json:
        fields["solution"] = _as_json(result.solution)
    elif result.solution is not None:
        text = f"{picture(problem.model, result.solution)}\n\n{text}"
    output.answer(fields, text)


def stream(problem: Loaded, output: Output, seconds: float | None, limit: int | None) -> None:
    found, stop = 0, None
    try:
        for solution in problem.model.solutions(limit, seconds=seconds):
            if output.as_json:
                output.answer(_streamed("satisfied", _as_json(solution)), "")
            else:
                output.answer({}, f"{picture(problem.model, solution)}\n")
            found += 1
    except (OutOfTime, KeyboardInterrupt) as error:
        stop = error
    text = wording.streamed(found, found == limit, stop, problem.arguments)
    # The last object says what the solutions cannot: that there are none, or may be more.
    if stop is not None or not found or not output.as_json:
        output.answer(_streamed("unsatisfiable" if stop is None else "unknown", None), text)


def _streamed(status: str, solution: dict[str, Any] | None) -> dict[str, Any]:
    return {"status": status, "objective": None, "solution": solution}


def count(problem: Loaded, output: Output, seconds: float | None) -> None:
    stop = None
    try:
        with Progress() as progress:
            total = problem.model.count(
                seconds=seconds,
                progress=lambda n: progress.show(
                    lambda: f"{wording.counted(n, 'solution')} so far"
                ),
            )
    except (OutOfTime, Interrupted) as error:
        total, stop = error.partial, error
    output.answer({"count": total, **_ending(stop)}, wording.total(total, stop))


def explain(problem: Loaded, output: Output, seconds: float | None) -> None:
    stop = None
    conflict: list[str] | None
    try:
        with Progress() as progress:
            progress.announce("looking for a conflict ...")
            conflict = problem.model.explain(seconds=seconds)
    except (OutOfTime, Interrupted) as error:
        conflict, stop = error.partial, error
    status = "unknown" if conflict is None else "unsatisfiable" if conflict else "satisfied"
    fields = {"status": status, "conflict": conflict, **_ending(stop)}
    output.answer(fields, wording.explanation(conflict, stop))


def _ending(stop: BaseException | None) -> dict[str, bool]:
    return {"complete": stop is None, "interrupted": isinstance(stop, KeyboardInterrupt)}


def graph(problem: Loaded, output: Output, dot: bool) -> None:
    graph = problem.model.graph()
    if not output.as_json:
        output.answer({}, graph.to_dot() if dot else wording.summary(graph))
        return
    constraints = [
        {"name": each.name, "variables": each.variables, "soft": each.soft}
        for each in graph.constraints
    ]
    fields = {"variables": graph.variables, "constraints": constraints}
    output.answer({**fields, "components": graph.components()}, "")


def _as_json(solution: Solution) -> dict[str, Any]:
    return {name: _json_value(value) for name, value in solution.items()}


def _json_value(value: Any) -> Any:
    """A domain may hold any hashable value. One that JSON lacks becomes its text."""
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind in "biu":
            return value.tolist()
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_json_value(item) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    return str(value)
