"""From `PROBLEM` and `--set` to a model, and from its answers to text and JSON."""

from __future__ import annotations

import inspect
import math
import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from prunus.csp import Model, Solution
from prunus.csp.model.frames import as_mapping
from prunus.csp.pictures import wording
from prunus.csp.problems import BUNDLED, cryptarithm, sudoku
from prunus.csp.problems.puzzle import Formatted
from prunus.ui.errors import BadInput
from prunus.ui.scripts import construct, file_and_name, import_script, read_settings

Source = Model | Callable[..., Any]
"""A model, or what makes one."""


@dataclass(frozen=True)
class Loaded:
    model: Model
    name: str
    arguments: str
    """What names it on a command line."""


def load(problem: str, settings: list[str] | None, format: str | None) -> Iterator[Loaded]:
    """Only a file of sudokus has more than one."""
    settings = settings or []
    words = [problem, *(word for setting in settings for word in ("--set", setting))]
    models: Iterable[Model]
    if format is not None or _is_data_file(problem):
        from prunus.csp.formats import read_all

        words += [] if format is None else ["--format", format]
        reader = partial(read_all, problem, format)
        models = reader(**read_settings(reader, settings))
    else:
        models = [made(_find(problem, bool(settings)), problem, settings)]
    return (Loaded(model, problem, shlex.join(words)) for model in models)


def _is_data_file(problem: str) -> bool:
    if problem.lower() in BUNDLED or problem.endswith(".py"):
        return False
    return problem == "-" or _exists(problem)


def made(source: Source, problem: str, settings: list[str]) -> Model:
    if not isinstance(source, Model):
        model = construct(source, read_settings(source, settings))
        if not isinstance(model, Model):
            raise BadInput(f"{source.__name__} must return a Model, but it returned {model!r}")
    elif settings:
        raise BadInput(f"--set needs a function that makes the model, and {problem} is none")
    else:
        model = source
    return model


def _find(problem: str, has_settings: bool) -> Source:
    if problem.lower() in BUNDLED:
        return BUNDLED[problem.lower()]
    if script := file_and_name(problem):
        file, wanted = script
        return source_in(import_script(Path(file)), file, wanted, has_settings)
    if "=" in problem:
        return cryptarithm(problem)
    if _is_like_sudoku(problem):
        return sudoku(problem)
    hint = f" Did you mean {problem}.py?" if _exists(f"{problem}.py") else ""
    raise BadInput(
        f"there is no problem {problem!r}, and no such file. Give a file, file.py[:name], "
        f"one of {', '.join(BUNDLED)}, the cells of a sudoku, "
        f"or a sum such as SEND+MORE=MONEY.{hint}"
    )


def _is_like_sudoku(text: str) -> bool:
    """A few wrong cells still make it one, so that the message can say which."""
    cells = len(re.findall(r"[0-9.]", text))
    return cells >= 16 and cells > len(re.findall(r"[^0-9.\s|+-]", text))


def _exists(name: str) -> bool:
    try:
        return Path(name).exists()
    except OSError:  # too long for a file's name
        return False


def source_in(module: ModuleType, file: str, wanted: str | None, has_settings: bool) -> Source:
    models = {name: value for name, value in vars(module).items() if isinstance(value, Model)}
    makers = _makers(module)
    if wanted:
        found = vars(module).get(wanted)
        if isinstance(found, Model) or inspect.isfunction(found) or inspect.isclass(found):
            return found
        known = ", ".join([*models, *makers]) or "none"
        raise BadInput(f"{file} has no model or function called {wanted}; it has {known}")
    # A file that says `model = build()` means that model, unless there are settings for `build`.
    sources = (makers or models) if has_settings else (models or makers)
    if not sources:
        raise BadInput(f"{file} has no prunus.csp.Model, and no function that returns one")
    if len(set(sources.values())) > 1:
        choices = ", ".join(f"{file}:{name}" for name in sources)
        raise BadInput(f"{file} has several models. Choose one: {choices}")
    only: Source = next(iter(sources.values()))
    return only


def _makers(module: ModuleType) -> dict[str, Any]:
    """The file's functions and classes that seem to make a model. None is called to find out."""
    own = {
        name: value
        for name, value in vars(module).items()
        if (inspect.isfunction(value) or _is_model_class(value))
        and value.__module__ == module.__name__
        and not name.startswith("_")
        and name != "main"
    }
    return {name: value for name, value in own.items() if _mentions_model(value)} or own


def _is_model_class(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Model)


def _mentions_model(maker: Any) -> bool:
    if _is_model_class(maker):
        return True
    returns = maker.__annotations__.get("return")
    if returns is not None:
        return _is_model_class(returns) or str(returns).endswith(("Model", "Puzzle"))
    return not {"Model", "Puzzle"}.isdisjoint(maker.__code__.co_names)


def explanation(model: Model, conflict: list[str] | None, stop: BaseException | None) -> str:
    own = isinstance(model, Formatted) and conflict and model.conflict_text(conflict, stop is None)
    return own or wording.explanation(conflict and list(map(_with_members, conflict)), stop)


def _with_members(name: str) -> str:
    members = getattr(name, "members", ())
    return "\n    ".join([name, *wording.capped(members, len(members))])


def json_values(model: Model, solution: Solution) -> dict[str, Any]:
    values = model.values(solution) if isinstance(model, Formatted) else solution
    return {name: _json_value(value) for name, value in values.items()}


def json_number(value: Any) -> Any:
    """An objective or a bound. JSON has no fractions, so it gets the nearest float."""
    if isinstance(value, tuple):
        return list(map(json_number, value))
    if value is None or isinstance(value, int):
        return value
    return float(value) if math.isfinite(value) else str(value)


def _json_object(values: dict[Any, Any]) -> dict[str, Any]:
    """Keys of several parts give objects within objects."""
    found: dict[str, Any] = {}
    nests = len({len(key) if isinstance(key, tuple) else 0 for key in values}) == 1
    for key, item in values.items():
        *outer, last = map(str, key if nests and isinstance(key, tuple) and key else (key,))
        inner = found
        for part in outer:
            inner = inner.setdefault(part, {})
        inner[last] = _json_value(item)
    return found


def _json_value(value: Any) -> Any:
    """A domain may hold any hashable value. One that JSON lacks becomes its text."""
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind in "biu":
            return value.tolist()
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_json_value(item) for item in value]
    if isinstance(value := as_mapping(value), dict):
        return _json_object(value)
    if value is None or isinstance(value, str | int | float):
        return value
    return str(value)
