"""A problem from the page, solved by the engine or filmed under a textbook algorithm.

An upload goes to the file readers, and is never run.
"""

from __future__ import annotations

import base64
import binascii
import json
import math
import re
import time
import warnings
from functools import partial
from importlib import resources
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from prunus.csp import Interrupted, Model, OutOfTime, Result, Solution
from prunus.csp.formats import FormatError, read_all
from prunus.csp.pictures import wording
from prunus.csp.pictures.network import require_drawable
from prunus.csp.pictures.notebook import plot_of
from prunus.csp.pictures.solutions import picture
from prunus.csp.problems import BUNDLED
from prunus.csp.problems.puzzle import Formatted
from prunus.csp.textbook import trace
from prunus.csp.textbook.traces import MOST_STEPS
from prunus.drawing import markup as svg
from prunus.drawing.chart import Chart
from prunus.drawing.picture import Picture
from prunus.ui.errors import BadInput
from prunus.ui.problems import explanation, json_values, made, source_in
from prunus.ui.scripts import read_settings
from prunus.ui.web import requests
from prunus.ui.web.jobs.job import Answer, Job
from prunus.ui.web.own_file import as_flags, defaults_of
from prunus.ui.web.requests import OWN, Problem, Solve, Steps, Upload

_INTERVAL = 0.2
_WIDTH, _HEIGHT = 560, 220
_MOST_CHARACTERS = 200_000
_NAMING_FILES = ("previous", "requests")

_BETWEEN = re.compile(r"[,;](?![^\[]*\])")
"""A comma, unless it is within the brackets of an index."""
_ENDINGS = {
    "consistent": "every arc is consistent",
    "unsatisfiable": "there is no solution",
    "satisfied": "it finds a solution",
    "optimal": "it finds the best solution",
    "unknown": "it stops with no answer",
}


def _model_of(problem: Problem, job: Job) -> Model:
    """A model of its own for each job."""
    name, flags, given = problem.source, as_flags(problem.settings), []
    if isinstance(name, Upload):
        return _read(name.name, _decoded(name), name.format, flags)
    samples = {
        sample.name: sample
        for sample in resources.files("prunus.ui.web").joinpath("samples").iterdir()
    }
    if name in samples:
        return _read(name, samples[name].read_bytes(), None, flags)
    if name == OWN:
        script, given = job.own.script, job.own.script.settings
        source = source_in(job.own.load(), script.path, script.wanted, bool(given + flags))
    elif name in BUNDLED:
        source = BUNDLED[name]
    else:
        raise BadInput(f"there is no problem {name!r}")
    defaults = {} if isinstance(source, Model) else defaults_of(source, given)
    job.tell(defaults=defaults)
    flags = as_flags({key: text for key, text in problem.settings.items() if key in defaults})
    return made(source, name, given + flags)


def _decoded(upload: Upload) -> bytes:
    if upload.name.lower().endswith(".py"):
        raise BadInput(f"uploaded code is never run. To use it, start: prunus serve {upload.name}")
    if upload.name.lower().endswith(".mzn"):
        raise BadInput(f"{upload.name} is MiniZinc. Compile it to FlatZinc first: minizinc -c")
    try:
        data = base64.b64decode(upload.data, validate=True)
    except binascii.Error:
        raise BadInput("the upload is not Base64") from None
    if len(data) > requests.MOST_UPLOAD_BYTES:
        raise BadInput(f"a file may have {requests.MOST_UPLOAD_BYTES >> 20} MiB at most")
    return data


def _read(name: str, data: bytes, format: str | None, flags: list[str]) -> Model:
    """The user's name for the file is only ever shown, and is no part of a path."""
    with TemporaryDirectory() as folder, warnings.catch_warnings(record=True) as heard:
        (path := Path(folder, "upload")).write_bytes(data)
        reader = partial(read_all, path, format)
        settings = read_settings(reader, flags)
        if key := next((key for key in _NAMING_FILES if key in settings), None):
            raise BadInput(
                f"the setting {key} names a file, so it is only for the command. Here, give the "
                f'workbook a tab called "{key.title()}".'
            )
        try:
            models = reader(**settings)
            first, has_more = next(models), next(models, None) is not None
        except FormatError as error:
            raise BadInput(
                str(error).replace(str(path), name).replace("--format", "Format")
            ) from None
    notes = [str(each.message).replace(str(path), name) for each in heard]
    for note in notes + [f"{name} holds several problems, and this is the first"] * has_more:
        warnings.warn(note, stacklevel=1)
    return first


def run_solve(job: Job, request: Solve) -> Answer:
    model = _model_of(request.problem, job)
    bounds, due = _Bounds(), 0.0

    def progress(result: Result) -> None:
        nonlocal due
        bounds.add(result)
        if time.monotonic() >= due:
            facts = wording.facts(result)[1:]  # Its status is not yet news.
            job.tell(progress={"words": "Searching", "facts": facts, "chart": bounds.chart()})
            due = time.monotonic() + _INTERVAL

    result = job.follow(partial(model.solve, seconds=request.seconds), progress)
    bounds.add(result)
    answer: Answer = {
        "status": result.status,
        "facts": wording.facts(result),
        "chart": bounds.chart(),
    }
    if result.solution is not None:
        job.tell(progress={"words": "Drawing the solution", "chart": answer["chart"]})
        return answer | _solution(model, result, result.solution)
    if result.status == "unsatisfiable":
        job.tell(progress={"words": "There is no solution. Looking for the reason", "chart": None})
        return answer | _conflict(job, model, request.seconds)
    return answer


def _solution(model: Any, result: Result, solution: Solution) -> Answer:
    files = {}
    with TemporaryDirectory() as folder:
        for suffix in getattr(model, "_suffixes", ()):
            try:
                model.save(solution, path := Path(folder, f"solution{suffix}"))
                files[path.name] = path.read_bytes()
            except (OutOfTime, NotImplementedError) as error:
                warnings.warn(f"There is no {suffix} file: {error}", stacklevel=1)
    files["solution.json"] = json.dumps(json_values(model, solution)).encode()
    if (plot := plot_of(model, solution)) is not None:
        files["solution.svg"] = plot
    text = model.report(result) if isinstance(model, Formatted) else picture(model, solution)
    return {"text": svg.shortened(text, _MOST_CHARACTERS), "files": _encoded(files)}


def _conflict(job: Job, model: Any, seconds: float) -> Answer:
    stop = None
    try:
        with job.stoppable():
            names = model.explain(seconds=seconds)
    except (OutOfTime, Interrupted) as error:
        names, stop = error.partial, error
    text = explanation(model, names, stop)
    return {
        "conflict": {"opening": text.partition("\n")[0], "names": names or []},
        "files": _encoded({"conflict.txt": f"{text}\n".encode(errors="replace")}),
    }


def _encoded(files: dict[str, bytes]) -> dict[str, str]:
    return {name: base64.b64encode(data).decode() for name, data in files.items()}


class _Bounds:
    def __init__(self) -> None:
        self._found: list[svg.Point] = []
        self._proven: list[svg.Point] = []
        self._rank = 0

    def add(self, result: Result) -> None:
        objective, bound = result.objective, result.bound
        if objective is None:  # Until then a bound may be too loose to draw.
            return
        if isinstance(objective, tuple):  # Of ranked objectives, the one that is being settled.
            bounds = bound or [None] * len(objective)
            rank = next((n for n, x in enumerate(objective) if x != bounds[n]), self._rank)
            if rank != self._rank:
                self._rank, self._found, self._proven = rank, [], []
            objective, bound = objective[rank], bounds[rank]
        for points, value in ((self._found, objective), (self._proven, bound)):
            if value is not None and math.isfinite(value):
                points.append((result.seconds, value if isinstance(value, int) else float(value)))

    def chart(self) -> str | None:
        if not self._found:
            return None
        # An early bound can be so loose that the rest would be a flat line.
        reach = abs(self._found[0][1] - self._proven[-1][1]) if self._proven else 0
        proven = [each for each in self._proven if abs(each[1] - self._proven[-1][1]) <= reach]
        if len({value for _, value in self._found + proven}) < 2:
            return None
        chart = Chart(_WIDTH, _HEIGHT, self._found + proven)
        parts = [chart.axes("seconds", "objective")]
        curves = (
            (self._found, "", "second", "best found"),
            (proven, "bound", "first", "bound"),
        )
        for number, (points, look, colour, name) in enumerate(curves):
            if points:
                label = f"{name} {round(points[-1][1], 4):,}"
                parts.append(chart.curve(look, points))
                parts.append(svg.circle(colour, chart.place(*points[-1]), 3.5))
                parts.append(
                    svg.text(f"{colour} strong", (_WIDTH - 18 - 190 * number, 12), label, 12, "end")
                )
        return Picture(_WIDTH, _HEIGHT, "The objective and its bound", svg.joined(parts)).inline()


def run_steps(job: Job, request: Steps) -> Answer:
    model = _model_of(request.problem, job)
    require_drawable(model.graph())
    for given in filter(str.strip, _BETWEEN.split(request.given)):
        _fix(model, given)
    options: dict[str, Any] = {} if request.algorithm == "ac3" else {"seed": request.seed}
    if request.algorithm == "backtracking":
        options = request.model_dump(include={"mrv", "degree", "lcv", "inference"})
    with job.stoppable():
        found = trace(model, request.algorithm, seconds=requests.TRACE_SECONDS, **options)
    limit = ", the limit" * (len(found.steps) == MOST_STEPS)
    return {
        "film": found._film.to_json(),
        "summary": f"After {len(found.steps):,} steps{limit}, {_ENDINGS[found.result.status]}",
        "files": {"constraints.svg": found.to_svg()},
    }


def _fix(model: Model, given: str) -> None:
    name, equals, text = (part.strip(" '\"") for part in given.partition("="))
    variables = {variable.name.replace(" ", ""): variable for variable in model.variables}
    if not equals or (variable := variables.get(name.replace(" ", ""))) is None:
        example = next(iter(variables), "x")
        raise BadInput(
            f"{given.strip()!r} names no variable. Write {example}=VALUE, with commas between."
        )
    domain = variable.block.domain
    if domain.labelled:
        values = [value for value in domain.values if str(value) == text]
    else:
        is_whole = re.fullmatch("-?[0-9]{1,19}", text)
        values = [int(text)] if is_whole and int(text) in domain.values else []
    if not values:
        raise BadInput(f"{text!r} is not a value of {variable.name}, as {domain.values[0]} is")
    model.require(variable == values[0])
