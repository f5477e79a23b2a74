"""A model that can draw its solutions."""

from __future__ import annotations

from collections.abc import Callable

from prunus.csp import Model, Result, Solution

Answer = Solution | Result


class Puzzle(Model):
    def __init__(self, draw: Callable[[Answer], str]) -> None:
        super().__init__()
        self._draw = draw

    def picture(self, solution: Answer) -> str:
        """The solution as text for people to read. The command shows it."""
        return self._draw(solution)
