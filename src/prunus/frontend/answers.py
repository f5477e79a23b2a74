"""A model's answers as text and as JSON, in its format's own terms if it has any."""

from __future__ import annotations

from typing import Any

import numpy as np

from prunus.csp import Model, Solution, wording
from prunus.csp.problems.formatted import Formatted


def explanation(model: Model, conflict: list[str] | None, stop: BaseException | None) -> str:
    own = isinstance(model, Formatted) and conflict and model.conflict_text(conflict, stop is None)
    return own or wording.explanation(conflict, stop)


def json_values(model: Model, solution: Solution) -> dict[str, Any]:
    values = model.values(solution) if isinstance(model, Formatted) else solution
    return {name: _json_value(value) for name, value in values.items()}


def _json_value(value: Any) -> Any:
    """A domain may hold any hashable value. One that JSON lacks becomes its text."""
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind in "biu":
            return value.tolist()
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_json_value(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _json_value(item) for key, item in value.items()}
    if value is None or isinstance(value, str | int | float):
        return value
    return str(value)
