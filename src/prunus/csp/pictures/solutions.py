"""A solution as text: the model's own picture, or else its variables and their values."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import numpy as np

from prunus.csp.model.frames import as_mapping
from prunus.csp.model.result import Solution

_MOST_NAMES = 200
_MOST_ITEMS = 200
_MOST_ROWS, _MOST_COLUMNS, _MOST_TABLES = 60, 40, 10
_WIDTH = 100
_GAP = "..."


def picture(model: object, solution: Solution) -> str:
    if callable(own := getattr(model, "picture", None)):
        return str(own(solution))
    return listing(solution)


def listing(solution: Solution) -> str:
    values = {name: as_mapping(solution[name]) for name in islice(solution, _MOST_NAMES)}
    width = max(map(len, values), default=0)
    # Arrays of one length line up, as the rows of the table that they usually are.
    rows = {name: value for name, value in values.items() if _is_row(value)}
    lined_up = dict(zip(rows, _table(list(rows.values())), strict=True)) if _fit(rows) else {}
    lines = []
    for name, value in values.items():
        first, *rest = [lined_up[name]] if name in lined_up else _lines(value, _WIDTH - width - 3)
        lines.append(f"{name:<{width}} = {first}")
        lines += [f"{'':{width + 3}}{line}".rstrip() for line in rest]
    if len(values) < len(solution):
        lines.append(f"{_GAP} and {len(solution) - len(values):,} more")
    return "\n".join(lines) or "(no variables)"


def _is_row(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 1 and 0 < len(value) <= _MOST_COLUMNS


def _fit(rows: dict[str, Any]) -> bool:
    return len({len(row) for row in rows.values()}) == 1


def _lines(value: Any, width: int) -> list[str]:
    if isinstance(value, dict):
        return _table(_ends(_keyed_rows(value), _MOST_ROWS)) if value else ["(empty)"]
    if not isinstance(value, np.ndarray):
        return [str(value)]
    if not value.size:
        return ["(empty)"]
    if value.ndim == 1:
        text = " ".join(map(str, _ends(value, _MOST_ITEMS)))
        return textwrap.wrap(text, max(width, 20), break_on_hyphens=False) or [""]
    if value.ndim == 2:
        return _table(_ends(value, _MOST_ROWS))
    tables = [
        [_GAP] if part is _GAP else _lines(part, width) for part in _ends(value, _MOST_TABLES)
    ]
    return [line for table in tables for line in ["", *table]][1:]


def _keyed_rows(values: dict[Any, Any]) -> Any:
    """A grid under its headings if the keys are pairs that fill one, or else a row for each key."""
    rows = [[key, value] for key, value in values.items()]
    if all(isinstance(key, tuple) for key in values) and len({*map(len, values)}) == 1:
        rows = [[*key, value] for key, value in values.items()]
        down, across = (dict.fromkeys(row[at] for row in rows) for at in (0, 1))
        if len(rows[0]) == 3 and len(down) * len(across) == len(rows):
            rows = [["", *across], *([a, *(values[a, b] for b in across)] for a in down)]
    return np.array([list(map(str, row)) for row in rows], object)


def _table(rows: Sequence[Any]) -> list[str]:
    cells = [[_GAP] if row is _GAP else list(map(str, _ends(row, _MOST_COLUMNS))) for row in rows]
    full = [row for row in cells if len(row) == len(cells[0])]
    widths = [max(map(len, column)) for column in zip(*full, strict=True)]
    pad: Callable[[str, int], str] = str.ljust if rows[0].dtype == object else str.rjust
    return [" ".join(map(pad, row, widths)).rstrip() for row in cells]


def _ends(items: Any, most: int) -> list[Any]:
    """All the items or, of more than `most`, the first few and the last."""
    return list(items) if len(items) <= most else [*items[: min(most, 20) // 2], _GAP, items[-1]]
