"""From `--set` to a call of the class or function that makes a game or a model."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from prunus.frontend.errors import BadInput, user_frames

T = TypeVar("T")


def read_settings(maker: Callable[..., Any], settings: list[str]) -> dict[str, Any]:
    """Return the maker's arguments, or say which are unknown or missing."""
    everything = inspect.signature(maker).parameters.values()
    named = {p.name: p for p in everything if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    takes_any = any(p.kind is p.VAR_KEYWORD for p in everything)
    arguments = {}
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not key or not equals:
            raise BadInput(f"--set takes KEY=VALUE, not {setting!r}")
        if key not in named and not takes_any:
            known = ", ".join(named) or "none"
            raise BadInput(f"{maker.__name__} has no setting {key!r}; it has {known}")
        arguments[key] = _value(text, named.get(key))
    missing = [name for name, p in named.items() if p.default is p.empty and name not in arguments]
    if missing:
        cure = " ".join(f"--set {name}=VALUE" for name in missing)
        raise BadInput(f"{maker.__name__} needs arguments. Add {cure}")
    return arguments


def _value(text: str, parameter: inspect.Parameter | None) -> Any:
    if _takes(parameter, bool) or (parameter is None and text.lower() in ("true", "false")):
        text = text.capitalize()  # as text, "false" would count as true
    try:
        value = ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError):
        return text
    # The 81 digits of a sudoku are not a number, and nor are 80 with one dot.
    return text if _takes(parameter, str) and isinstance(value, int | float) else value


def _takes(parameter: inspect.Parameter | None, kind: type) -> bool:
    if parameter is None:
        return False
    spellings = (kind, kind | None, kind.__name__, f"{kind.__name__} | None")
    return isinstance(parameter.default, kind) or parameter.annotation in spellings


def construct(maker: Callable[..., T], arguments: dict[str, Any]) -> T:
    try:
        return maker(**arguments)
    except Exception as error:
        refuses_settings = bool(arguments) and isinstance(error, ValueError)
        if user_frames(error) and not refuses_settings:
            raise
        call = ", ".join(f"{key}={value!r}" for key, value in arguments.items())
        raise BadInput(f"{maker.__name__}({call}): {error}") from None
