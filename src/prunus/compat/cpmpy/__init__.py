"""Prunus as a solver for CPMpy. After this import, CPMpy knows it by the name "prunus"."""

from typing import Any

from cpmpy import SolverLookup

from prunus.compat.cpmpy.solver import CPM_prunus

__all__ = ["CPM_prunus"]

_known = SolverLookup.base_solvers


def _base_solvers(cls: type) -> list[tuple[str, Any]]:
    """CPMpy has no way to add to this list, whose first entry is its default solver."""
    return [*_known(), ("prunus", CPM_prunus)]


SolverLookup.base_solvers = classmethod(_base_solvers)
