"""The work of the constraint commands, what they say, and the files that they write.

The functions that return a truth say whether Ctrl-C ended them.
"""

from __future__ import annotations

import dataclasses
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from prunus.csp import Graph, Interrupted, Model, ModelError, OutOfTime, Result, Solution
from prunus.csp.pictures.solutions import picture
from prunus.csp.pictures.wording import MOST_ROWS, capped, cause, counted, facts, so_far
from prunus.csp.problems import Puzzle
from prunus.csp.problems.puzzle import Formatted
from prunus.csp.problems.tuning import TuningSpace
from prunus.files.figures import require_plottable
from prunus.files.saving import restoring, save_csv, save_text
from prunus.ui.cli.console import Output, Progress
from prunus.ui.cli.overwriting import inputs_are_read
from prunus.ui.errors import BadInput
from prunus.ui.problems import Loaded, explanation, json_number, json_values

_MOST_NAMES = 9


def _table(rows: Sequence[tuple[str, str]]) -> list[str]:
    return [f"{label:<12}{text}" for label, text in rows if text]


def _why(arguments: str) -> str:
    return f"To see which constraints conflict: prunus csp explain {arguments}"


def in_full(result: Result, arguments: str) -> str:
    advice = ["", _why(arguments)] if result.status == "unsatisfiable" else []
    return "\n".join(_table(facts(result)) + advice)


def streamed(found: int, at_limit: bool, stop: BaseException | None, arguments: str) -> str:
    if stop is not None:
        return f"{counted(found, 'solution')} before {cause(stop)}; there may be more."
    if at_limit:
        return f"{counted(found, 'solution')}, which is the limit; there may be more."
    if not found:
        return f"There is no solution.\n{_why(arguments)}"
    return f"{counted(found, 'solution')}, and there are no more."


def total_text(count: int, stop: BaseException | None) -> str:
    solutions = counted(count, "solution")
    return solutions if stop is None else f"at least {solutions}, counted before {cause(stop)}"


def summary(graph: Graph) -> str:
    soft = sum(constraint.soft for constraint in graph.constraints)
    components = graph.components()
    try:
        edges = f"{len(graph.edges()):,}"
    except ModelError:
        edges = "too many to list"
    totals = [
        ("variables", f"{len(graph.variables):,}"),
        ("constraints", f"{len(graph.constraints):,}" + f", of which {soft:,} soft" * bool(soft)),
        ("edges", edges),
        ("components", f"{len(components):,}"),
    ]
    shown = graph.constraints[:MOST_ROWS]
    sections = {
        "Components:": capped([_names(names) for names in components[:MOST_ROWS]], len(components)),
        "Constraints:": capped(
            [f"{each.name}{' (soft)' * each.soft}: {_names(each.variables)}" for each in shown],
            len(graph.constraints),
        ),
    }
    lines = _table(totals)
    for title, rows in sections.items():
        lines += ["", title, *(f"  {row}" for row in rows)] if rows else []
    return "\n".join(lines)


def _names(names: Sequence[str]) -> str:
    if len(names) <= _MOST_NAMES:
        return ", ".join(names) or "no variables"
    return f"{', '.join(names[:4])}, ..., {names[-1]} ({len(names):,} variables)"


@dataclass(frozen=True)
class OutputFiles:
    output: Path | None = None
    plot: Path | None = None

    def require_possible(self, model: Model) -> None:
        """Before the search, whose answer would otherwise be lost."""
        if self.output is not None:
            if isinstance(model, Puzzle):
                model._require_savable(self.output)
            elif self.output.suffix.lower() not in (".json", ""):
                raise BadInput(f"one solution is written as .json, and {self.output} is none")
        if self.plot is not None:
            if not (isinstance(model, Puzzle) and model._has_plot):
                raise BadInput("this kind of problem has no plot")
            require_plottable(self.plot)

    def write(self, model: Model, solution: Solution) -> None:
        inputs_are_read()
        if self.output is not None and isinstance(model, Puzzle):
            with restoring(self.output):
                model.save(solution, self.output)
        elif self.output is not None:
            save_text(self.output, json.dumps(json_values(model, solution)) + "\n")
        if self.plot is not None and isinstance(model, Puzzle):
            model.plot(solution, self.plot)


def each(problems: Iterator[Loaded], answer: Callable[[Loaded], bool]) -> None:
    """Ctrl-C ends one answer early, and leaves the problems after it without any."""
    if any(map(answer, problems)) and next(problems, None) is not None:
        raise KeyboardInterrupt


def solve(problem: Loaded, output: Output, files: OutputFiles, options: dict[str, Any]) -> None:
    model, announced = problem.model, None
    own = model if isinstance(model, Formatted) else None
    if own and options["seconds"] is None:
        options = {**options, "seconds": own.patience}

    def announce(result: Result) -> None:
        nonlocal announced
        if own and own.announces and not output.as_json and result.objective != announced:
            announced = result.objective
            if result.objective is not None:
                output.answer({}, own.announcement(result))

    def show(result: Result) -> None:
        announce(result)
        if not (own and own.announces):
            progress.show(lambda: so_far(result))

    with Progress() as progress:
        result = model.solve(**options, progress=show)
    with writing(files, problem, result):
        announce(result)
        _answer(problem, output, result, options["seconds"])


def _answer(problem: Loaded, output: Output, result: Result, seconds: float | None) -> None:
    explains = isinstance(problem.model, Formatted) and problem.model.explains
    if result.status == "unsatisfiable" and explains:
        conflict, stop = _conflict(problem, seconds)
        fields = {**fields_of(problem, result), "conflict": conflict}
        text = explanation(problem.model, conflict, stop) if conflict else text_of(problem, result)
        output.answer(fields, text)
    elif output.as_json:
        output.answer(fields_of(problem, result), "")
    else:
        output.answer({}, text_of(problem, result))


@contextmanager
def writing(files: OutputFiles, problem: Loaded, result: Result) -> Iterator[None]:
    """The files follow the answer, even if that cannot be shown, as when `head` has had enough."""
    try:
        yield
    finally:
        _write(files, problem, result)


def _write(files: OutputFiles, problem: Loaded, result: Result) -> None:
    if result.solution is not None:
        try:
            files.write(problem.model, result.solution)
        except OutOfTime as error:  # Some files list every solution.
            print(error, file=sys.stderr)
    elif files != OutputFiles():
        print("no file was written, because there is no solution to write", file=sys.stderr)


def fields_of(problem: Loaded, result: Result) -> dict[str, Any]:
    fields = {field.name: getattr(result, field.name) for field in dataclasses.fields(result)}
    del fields["core"]  # The command makes no assumptions.
    fields["gap"] = result.gap
    fields |= {name: json_number(fields[name]) for name in ("objective", "bound")}
    if result.solution is not None:
        fields["solution"] = json_values(problem.model, result.solution)
    return fields


def text_of(problem: Loaded, result: Result) -> str:
    if isinstance(problem.model, Formatted):
        return problem.model.report(result)
    text = in_full(result, problem.arguments)
    if result.solution is None:
        return text
    return f"{picture(problem.model, result.solution)}\n\n{text}"


def save_all(problem: Loaded, output: Output, seconds: float | None, path: Path) -> None:
    """Write every solution, and answer as `count` does."""
    model = problem.model
    try:
        if isinstance(model, TuningSpace):
            total = model.save_all(path, seconds=seconds)
        elif path.suffix.lower() == ".csv":
            rows = model.table(seconds=seconds).tolist()
            save_csv(path, [[variable.name for variable in model.variables], *rows])
            total = len(rows)
        else:
            raise BadInput(f"all the solutions are written to a .csv file, and {path} is none")
    except (OutOfTime, Interrupted) as error:
        print(f"{path} was not written, because the list is not whole", file=sys.stderr)
        found = 0 if error.partial is None else len(error.partial)
        output.answer({"count": found, **_ending(error)}, total_text(found, error))
    else:
        output.answer({"count": total, **_ending(None)}, f"{total_text(total, None)} in {path}")


def stream(problem: Loaded, output: Output, seconds: float | None, limit: int | None) -> bool:
    found, stop = 0, None
    try:
        for solution in problem.model.solutions(limit, seconds=seconds):
            if output.as_json:
                output.answer(_streamed("satisfied", json_values(problem.model, solution)), "")
            else:
                output.answer({}, f"{picture(problem.model, solution)}\n")
            found += 1
    except (OutOfTime, KeyboardInterrupt) as error:
        stop = error
    text = streamed(found, found == limit, stop, problem.arguments)
    # The last object says what the solutions cannot: that there are none, or may be more.
    if stop is not None or not found or not output.as_json:
        output.answer(_streamed("unsatisfiable" if stop is None else "unknown", None), text)
    return isinstance(stop, KeyboardInterrupt)


def _streamed(status: str, solution: dict[str, Any] | None) -> dict[str, Any]:
    return {"status": status, "objective": None, "solution": solution}


def count(problem: Loaded, output: Output, options: dict[str, Any]) -> bool:
    stop = None
    try:
        with Progress() as progress:
            total = problem.model.count(
                **options,
                progress=lambda n: progress.show(lambda: f"{counted(n, 'solution')} so far"),
            )
    except (OutOfTime, Interrupted) as error:
        total, stop = error.partial, error
    output.answer({"count": total, **_ending(stop)}, total_text(total, stop))
    return isinstance(stop, KeyboardInterrupt)


def _conflict(
    problem: Loaded, seconds: float | None
) -> tuple[list[str] | None, BaseException | None]:
    try:
        with Progress() as progress:
            progress.announce("looking for a conflict ...")
            return problem.model.explain(seconds=seconds), None
    except (OutOfTime, Interrupted) as error:
        return error.partial, error


def explain(problem: Loaded, output: Output, seconds: float | None) -> bool:
    conflict, stop = _conflict(problem, seconds)
    status = "unknown" if conflict is None else "unsatisfiable" if conflict else "satisfied"
    fields: dict[str, Any] = {"status": status, "conflict": conflict, **_ending(stop)}
    if members := {name: own for name in conflict or () if (own := getattr(name, "members", ()))}:
        fields["members"] = members
    output.answer(fields, explanation(problem.model, conflict, stop))
    return isinstance(stop, KeyboardInterrupt)


def _ending(stop: BaseException | None) -> dict[str, bool]:
    return {"complete": stop is None, "interrupted": isinstance(stop, KeyboardInterrupt)}


def graph(problem: Loaded, output: Output) -> None:
    graph = problem.model.graph()
    if not output.as_json:
        output.answer({}, summary(graph))
        return
    constraints = [
        {"name": each.name, "variables": each.variables, "soft": each.soft}
        for each in graph.constraints
    ]
    fields = {"variables": graph.variables, "constraints": constraints}
    output.answer({**fields, "components": graph.components()}, "")
