"""Pseudocode whose lines say which steps light them."""

from __future__ import annotations

import textwrap


class Pseudocode:
    """After a `|`, a line lists the events that happen on it."""

    def __init__(self, source: str) -> None:
        rows = [row.partition("|") for row in textwrap.dedent(source).strip().splitlines()]
        self.lines = [code.rstrip() for code, _, _ in rows]
        self._places = {event: at for at, row in enumerate(rows) for event in row[2].split()}

    def line_of(self, *events: str) -> int | None:
        """Of the first of the events that has one."""
        return next((self._places[event] for event in events if event in self._places), None)
