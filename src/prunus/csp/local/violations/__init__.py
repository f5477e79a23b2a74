"""How badly each global constraint is broken, whom to blame, and which moves suit it.

Each has a kernel that answers the requests listed in `records`, and a function that adds its nodes.
"""

from __future__ import annotations

from collections.abc import Callable

from prunus.csp.constraints.all_different import AllDifferent
from prunus.csp.constraints.base import Global
from prunus.csp.constraints.counting import Cardinality
from prunus.csp.constraints.permutations import Circuit, Inverse
from prunus.csp.constraints.scheduling import Cumulative, NoOverlap
from prunus.csp.constraints.sequences import Lex, Regular
from prunus.csp.constraints.table import Table
from prunus.csp.local.builder import Builder, Term, Terms
from prunus.csp.local.violations.all_different import add_all_different
from prunus.csp.local.violations.counting import add_cardinality
from prunus.csp.local.violations.cumulative import add_cumulative
from prunus.csp.local.violations.no_overlap import add_no_overlap
from prunus.csp.local.violations.permutations import add_circuit, add_inverse
from prunus.csp.local.violations.sequences import add_lex, add_regular
from prunus.csp.local.violations.table import add_table

_ADDERS: dict[type[Global], Callable[..., list[Term]]] = {
    AllDifferent: add_all_different,
    Cardinality: add_cardinality,
    Circuit: add_circuit,
    Cumulative: add_cumulative,
    Inverse: add_inverse,
    Lex: add_lex,
    NoOverlap: add_no_overlap,
    Regular: add_regular,
    Table: add_table,
}


def violations_of(builder: Builder, constraint: Global, *arrays: Terms) -> list[Term]:
    """Violations that are all zero just when the constraint holds."""
    return _ADDERS[type(constraint)](builder, constraint, *arrays)
