"""From `GAME` and `--set` to a starting position."""

from __future__ import annotations

import ast
import inspect
import re
from pathlib import Path
from typing import Any

from prunus.cli.errors import BadInput, user_frames
from prunus.cli.scripts import import_script
from prunus.games import Game
from prunus.games.rules import BUNDLED


def find_class(name: str) -> type[Game]:
    """Return the class that a bundled name or `file.py[:Class]` stands for."""
    if name.lower() in BUNDLED:
        return BUNDLED[name.lower()]
    script = re.fullmatch(r"(.+\.py)(?::(.*))?", name)
    if script is None:
        hint = f" Did you mean {name}.py?" if Path(f"{name}.py").is_file() else ""
        raise BadInput(
            f"there is no game {name!r}. Give file.py[:Class] or one of {', '.join(BUNDLED)}.{hint}"
        )
    file, wanted = script.groups()
    module = import_script(Path(file))
    classes = {
        label: value
        for label, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Game) and value is not Game
    }
    if wanted in classes:
        return classes[wanted]
    if not classes:
        raise BadInput(f"{file} has no class derived from prunus.games.Game")
    if wanted:
        raise BadInput(f"{file} has no game called {wanted}; it has {', '.join(classes)}")
    # Imported and unfinished classes are usually there as bases.
    own = {k: cls for k, cls in classes.items() if cls.__module__ == module.__name__} or classes
    playable = {k: cls for k, cls in own.items() if _is_complete(cls)} or own
    if len(set(playable.values())) > 1:
        choices = ", ".join(f"{file}:{label}" for label in playable)
        raise BadInput(f"{file} has several games. Choose one: {choices}")
    return next(iter(playable.values()))


def _is_complete(cls: type[Game]) -> bool:
    return all(getattr(cls, m) is not getattr(Game, m) for m in ("moves", "play", "outcome"))


def read_settings(cls: type[Game], settings: list[str]) -> dict[str, Any]:
    """Return the constructor's arguments, or say which are unknown or missing."""
    everything = inspect.signature(cls).parameters.values()
    named = {p.name: p for p in everything if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    takes_any = any(p.kind is p.VAR_KEYWORD for p in everything)
    arguments = {}
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not key or not equals:
            raise BadInput(f"--set takes KEY=VALUE, not {setting!r}")
        if key not in named and not takes_any:
            known = ", ".join(named) or "none"
            raise BadInput(f"{cls.__name__} has no setting {key!r}; it has {known}")
        # As text, "false" would count as true.
        is_switch = key in named and (
            isinstance(named[key].default, bool) or named[key].annotation in (bool, "bool")
        )
        arguments[key] = _value(text.capitalize() if is_switch else text)
    missing = [name for name, p in named.items() if p.default is p.empty and name not in arguments]
    if missing:
        cure = " ".join(f"--set {name}=VALUE" for name in missing)
        raise BadInput(f"{cls.__name__} needs arguments. Add {cure}")
    return arguments


def _value(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError):
        return text


def construct(cls: type[Game], arguments: dict[str, Any]) -> Game:
    try:
        return cls(**arguments)
    except Exception as error:
        refuses_settings = bool(arguments) and isinstance(error, ValueError)
        if user_frames(error) and not refuses_settings:
            raise
        call = ", ".join(f"{key}={value!r}" for key, value in arguments.items())
        raise BadInput(f"{cls.__name__}({call}): {error}") from None
