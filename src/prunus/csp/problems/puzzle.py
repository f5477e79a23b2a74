"""A model that can show and save its solutions, perhaps in the manner of its file's format."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from numbers import Integral
from typing import TYPE_CHECKING, Any

from prunus.csp import Model, Result, Solution
from prunus.csp.pictures.solutions import listing
from prunus.files.figures import figure_at
from prunus.files.saving import PathLike, save_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Answer = Solution | Result


class Puzzle(Model):
    """A model that can show and save its solutions.

    A subclass may override `picture`, `draw` and `save`, which the command calls.

    Args:
        picture: A function from a solution to its text. By default the variables are listed.
    """

    _suffixes: tuple[str, ...] = (".txt",)
    """Of the files that the workbench has `save` write."""

    def __init__(self, picture: Callable[[Answer], str] | None = None) -> None:
        super().__init__()
        self._picture = picture

    def picture(self, solution: Answer) -> str:
        """Show a solution as text for people to read.

        Args:
            solution: A solution, or a result that has one.

        Returns:
            The text, without a final line break.
        """
        if self._picture is not None:
            return self._picture(solution)
        return listing(solution if isinstance(solution, Solution) else solution._found())

    def draw(self, solution: Answer, figure: Figure) -> None:
        """Draw a solution.

        Args:
            solution: A solution, or a result that has one.
            figure: An empty Matplotlib figure, which is resized to suit.

        Raises:
            NotImplementedError: This kind of problem has no plot.
        """
        raise NotImplementedError("this kind of problem has no plot")

    @property
    def _has_plot(self) -> bool:
        return type(self).draw is not Puzzle.draw

    def plot(self, solution: Answer, path: PathLike) -> None:
        """Write what `draw` draws to a file. This needs Matplotlib.

        Args:
            solution: A solution, or a result that has one.
            path: The file to write or replace. Its suffix chooses PNG, SVG or PDF.

        Raises:
            NotImplementedError: This kind of problem has no plot.
            OSError: The file cannot be written.
        """
        with figure_at(path) as figure:
            self.draw(solution, figure)

    def _require_savable(self, path: PathLike) -> None:
        """Refuse a kind of file that `save` cannot write, before an answer is at stake."""

    def save(self, solution: Answer, path: PathLike) -> None:
        """Write a solution to a file, by default as the text of `picture`.

        Args:
            solution: A solution, or a result that has one.
            path: The file to write or replace.

        Raises:
            OSError: The file cannot be written.
        """
        save_text(path, self.picture(solution) + "\n")


def require_whole(what: str, numbers: Iterable[Any], least: int = 0) -> None:
    for number in numbers:
        if isinstance(number, bool) or not isinstance(number, Integral) or int(number) < least:
            raise ValueError(f"{what} must be whole numbers of {least} or more, not {number!r}")


class Formatted(Puzzle, ABC):
    """A problem that answers in the manner of its file's format.

    It is apart from `Puzzle`, so that these names stay free in users' subclasses.
    """

    patience: float | None = None
    """The command's time limit in seconds, if it is given none."""
    _names_members = False  # They would be in terms of our variables, and not of the file's.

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
