"""Weights that are given by a name or a path."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from prunus.games.evaluation.weights import Given, Weights
from prunus.games.game import defines

_LONGEST_LIST = 1 << 24


def resolved(given: Given, game: Any) -> Sequence[float] | None:
    if isinstance(given, os.PathLike):
        return _read(os.fspath(given), ())
    return named(given, game) if isinstance(given, str) else given


def named(text: str, game: Any) -> Sequence[float]:
    """One of the game's `named_weights`, `zero`, a JSON list, or a file of that or of `Weights`."""
    known = {} if game is None else game.named_weights
    if text in known:
        return tuple(known[text])
    if text == "zero" and game is not None:
        if not defines(game, "features"):
            raise ValueError(f"zero weights need features(), and {type(game).__name__} has none")
        return (0.0,) * len(list(game.features()))
    if text.startswith("["):
        return _listed(text.encode(), "weights")
    return _read(text, known)


def _read(text: str, known: Iterable[str]) -> Sequence[float]:
    path = Path(text).expanduser()
    try:
        with path.open("rb") as stream:
            data = stream.read(_LONGEST_LIST)
    except OSError as error:
        names = f"; the game's own are called {', '.join(known)}" if known else ""
        raise ValueError(f"{text}: {error.strerror}{names}") from None
    is_list = data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"[")
    return _listed(data, text) if is_list else Weights.load(path)


def _listed(data: bytes, what: str) -> tuple[float, ...]:
    try:
        numbers = json.loads(data, parse_int=float)
    except (ValueError, RecursionError):
        numbers = [None]
    if not all(isinstance(number, float) and math.isfinite(number) for number in numbers):
        raise ValueError(f"{what} must be a list of numbers, such as [1, 0.5]")
    return tuple(numbers)
