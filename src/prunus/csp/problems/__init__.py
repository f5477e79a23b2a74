"""Ready problems. They use only the public model, so they are also examples of it."""

from collections.abc import Callable

from prunus.csp.problems.colourings import GraphColouring, australia, colouring
from prunus.csp.problems.cryptarithms import cryptarithm
from prunus.csp.problems.n_queens import queens
from prunus.csp.problems.plates import Plate
from prunus.csp.problems.puzzle import Puzzle
from prunus.csp.problems.routing import TravellingSalesman, VehicleRouting
from prunus.csp.problems.scheduling import FlexibleJobShop, Job, JobShop, Mode, Project
from prunus.csp.problems.sudokus import Sudoku, sudoku

BUNDLED: dict[str, Callable[..., Puzzle]] = {
    "queens": queens,
    "australia": australia,
    "sudoku": sudoku,
    "cryptarithm": cryptarithm,
}
"""The functions that make the bundled puzzles, by their names in the command."""

__all__ = [
    "BUNDLED",
    "FlexibleJobShop",
    "GraphColouring",
    "Job",
    "JobShop",
    "Mode",
    "Plate",
    "Project",
    "Puzzle",
    "Sudoku",
    "TravellingSalesman",
    "VehicleRouting",
    "australia",
    "colouring",
    "cryptarithm",
    "queens",
    "sudoku",
]
