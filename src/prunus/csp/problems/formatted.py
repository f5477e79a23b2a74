"""Problems that answer in the manner of their file's format."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from prunus.csp import Result
from prunus.csp.problems.puzzle import Answer, Puzzle


class Formatted(Puzzle, ABC):
    """It is apart from `Puzzle`, so that these names stay free in users' subclasses."""

    patience: float | None = None
    """The command's time limit in seconds, if it is given none."""
    explains = False
    """Whether the command goes on to look for the conflict, if there is no solution."""
    announces = False
    """Whether the command prints the `announcement` of each better solution."""

    @abstractmethod
    def values(self, solution: Answer) -> dict[str, Any]:
        """The solution in the file's own terms."""

    @abstractmethod
    def report(self, result: Result) -> str:
        """What the command prints."""

    def announcement(self, result: Result) -> str:
        return str(result.objective)

    def conflict_text(self, names: list[str], complete: bool) -> str | None:
        """A conflict in the format's own words, if it has any."""
        return None
