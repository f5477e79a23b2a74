"""A solver's relaxation as Python sees it."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from prunus.csp.engine.cdcl.domains import View
from prunus.csp.engine.cdcl.layout import SLOW
from prunus.csp.engine.relaxation.layout import (
    Circuit,
    GivenColumn,
    GivenRow,
    Relaxation,
    Row,
    Term,
)
from prunus.csp.engine.relaxation.linearisation import EQUALITY, PLAIN
from prunus.csp.engine.relaxation.program import Program
from prunus.csp.engine.relaxation.proofs import explain_bound
from prunus.csp.engine.relaxation.search import branch_on_fraction, relax
from prunus.csp.engine.simplex.dual import new_simplex
from prunus.csp.engine.simplex.factors import NONE
from prunus.csp.engine.solver import Added, Solver
from prunus.native.arena import Arena, array_at
from prunus.native.kernel import native
from prunus.native.memory import records
from prunus.native.prng import first_word

KERNELS = relax, explain_bound, branch_on_fraction

_CUTS, _CUT_TERMS, _PREMISES = 4000, 400_000, 1 << 20


class LinearRelaxation:
    """It adds a propagator to a solver that is at its root, and `branch` hands it the decisions."""

    def __init__(self, solver: Solver, program: Program, cost: View | None, seed: int) -> None:
        self._solver, self._program, self._arena = solver, program, Arena()
        width, rows = len(program.atoms), program.rows
        r = self.record = Relaxation(
            random=first_word(seed),
            given_width=width,
            given_height=len(rows),
            given_constant=program.constant,
            row_limit=len(rows) + _CUTS,
            term_limit=len(rows.columns) + min(_CUT_TERMS, _CUTS * width // 4),
            premise_limit=_PREMISES + 8 * width,
        )
        self.columns = self._columns()
        given_rows, terms = records(GivenRow, len(rows) + 1), records(Term, len(rows.columns))
        given_rows["first"] = rows.starts
        given_rows["low"][:-1], given_rows["high"][:-1] = rows.lows, rows.highs
        terms["column"], terms["coefficient"] = rows.columns, rows.coefficients
        side, r.cost_offset = cost or (0, 0)
        self._arena.hold(
            r,
            given_columns=self.columns,
            given_rows=given_rows,
            given_terms=terms,
            first_column=program.atoms[:, 0].searchsorted(np.arange(solver.engine.variables + 1)),
            cost=GivenColumn(kind=PLAIN),
            simplex=new_simplex(self._arena, r.row_limit, width, r.term_limit),
        )
        r.cost.literal = side, 0
        self._arena.reserve(
            r,
            columns=width + 1,
            listed=width + 1,
            terms=r.term_limit,
            premises=r.premise_limit,
            premise_count=1,
            **dict.fromkeys(("rows", "active", "chosen"), r.row_limit),
        )
        self._lay_out_circuits()
        r.number = solver.add_propagators([Added(relax, explain_bound, r.address, SLOW, ())])

    def _columns(self) -> NDArray[np.void]:
        program = self._program
        (variables, kinds, values), columns = (
            program.atoms.T,
            records(GivenColumn, len(program.atoms)),
        )
        heads = np.where(kinds == EQUALITY, ~(2 * variables), 2 * variables)
        columns["literal"] = np.stack([heads, values], axis=1)
        columns["kind"], columns["cost"], columns["local"] = kinds, program.costs, NONE
        columns["is_used"] = program.costs != 0
        columns["is_used"][program.rows.columns] = True
        columns["is_derived"] = (kinds == PLAIN) & (program.highs - program.lows > 1)
        return columns

    def _lay_out_circuits(self) -> None:
        r, tours = self.record, self._program.tours
        r.circuit_count = len(tours)
        self._arena.hold(r, circuits=records(Circuit, len(tours)))
        for number, (arcs, depot, demands, capacity) in enumerate(tours):
            circuit, size = r.circuits[number], len(arcs)
            circuit.size, circuit.capacity = size, capacity
            circuit.depot = NONE if depot is None else depot
            self._arena.hold(circuit, demands=demands)
            self._arena.hold(circuit, arcs=np.where(self.columns["is_used"][arcs], arcs, NONE))
            self._arena.reserve(circuit, weights=arcs.size, ties=size, order=size, is_covered=size)

    def branch(self, cut_rounds: int) -> None:
        """From now on, with the program as it stands at the solver's root."""
        e, r = self._solver.engine, self.record
        e.user_branch, e.strategy, e.guided = native(branch_on_fraction).address, r.address, True
        r.is_loaded, r.cut_rounds = False, cut_rounds

    def root_solution(self) -> NDArray[np.float64]:
        """By the engine's variables. It is NaN for those that the program leaves out."""
        columns = self.columns[self._program.atoms[:, 1] == PLAIN]
        return np.where(columns["is_used"], columns["root_value"], np.nan)

    def needless(self) -> set[int]:
        """The constraints that have rows, none of which is in the last proof."""
        r, origins = self.record, self._program.rows.origins
        chosen = [r.chosen[place] for place in range(r.chosen_count)]
        rows = array_at(r.rows.address, records(Row, 0), r.row_count)[chosen]
        rows = rows[rows["weight"] != 0]
        if (rows["given"] == NONE).any():
            return set()
        used = origins[rows["given"], (rows["weight"] > 0).astype(int)]
        return set(origins.ravel().tolist()) - set(used.tolist())
