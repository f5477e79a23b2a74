"""The dual simplex method on random programs. Its answers carry their own certificates."""

import numpy as np
import pytest

from prunus.csp.engine.simplex import dual
from prunus.csp.engine.simplex.dual import Simplex, Variable, optimise, rows_changed, set_bounds
from prunus.csp.engine.simplex.factors import NONE
from prunus.csp.engine.simplex.sparse import Element
from prunus.native.arena import Arena, array_at
from prunus.native.kernel import native
from prunus.native.memory import records

LOAD, SOLVE, FIX = range(3)


def drive(s: Simplex, command: int, column: int, low: int, high: int) -> int:
    if command == LOAD:
        rows_changed(s)
    elif command == FIX:
        set_bounds(s, column, float(low), float(high))
    else:
        return optimise(s, 1e300, s.factors.work + 10**10)
    return 0


class Program:
    def __init__(self, matrix, lows, highs, costs):
        """The bounds are those of the columns, and then those of the slacks."""
        self.matrix, self.arena = matrix, Arena()
        (height, width), (rows, columns) = matrix.shape, matrix.nonzero()
        s = self.s = dual.new_simplex(self.arena, height, width, len(rows))
        s.width, s.height = width, height
        elements = array_at(s.rows.elements.address, records(Element, 0), len(rows))
        elements["index"], elements["value"] = columns, matrix[rows, columns]
        for row, start in enumerate(rows.searchsorted(range(height + 1)).tolist()):
            s.rows.starts[row] = start
        x = self.x = array_at(s.variables.address, records(Variable, 0), width + height)
        x["low"], x["high"], x["cost"][:width], x["weight"] = lows, highs, costs, 1
        x["place"][:width] = NONE
        self.do(LOAD)

    def do(self, command, column=0, low=0, high=0):
        return native(drive).call(self.s.address, command, column, low, high)

    def least(self, slopes):
        return np.minimum(slopes * self.x["low"], slopes * self.x["high"]).sum()

    def solve_and_check(self):
        status, s, x = self.do(SOLVE), self.s, self.x
        whole = np.hstack([self.matrix, np.eye(s.height)])
        if status == dual.OPTIMAL:
            assert np.allclose(whole @ x["value"], 0, atol=1e-5)
            assert np.all((x["low"] - 1e-5 <= x["value"]) & (x["value"] <= x["high"] + 1e-5))
            bound = self.least(x["cost"] + x["reduced"][s.width :] @ whole)
            assert bound == pytest.approx(x["cost"] @ x["value"], abs=1e-4)
            assert bound == pytest.approx(s.objective, abs=1e-4)
        else:
            assert status == dual.INFEASIBLE
            ray = [s.inverse_row.values[s.factors.place_of_row[row]] for row in range(s.height)]
            assert self.least(s.direction * np.array(ray) @ whole) > 0
        return status


def random_program(random, height, width):
    density = random.choice([3 / width, 0.1, 0.6])
    largest = random.choice([1, 9])
    matrix = random.integers(-largest, largest + 1, (height, width)).astype(float)
    matrix *= random.random(matrix.shape) < density
    matrix[random.integers(height)] = matrix[0]  # Dependent rows make singular bases tempting.
    highs = random.choice([1, 1, 5], width)
    slacks = -matrix @ (random.random(width) * highs)
    below, above = random.choice([0, 1, 50], (2, height))
    lows = np.append(np.zeros(width), slacks - below)
    costs = random.integers(-9, 10, width) + 1e-6 * random.random(width)
    return Program(matrix, lows, np.append(highs, slacks + above), costs)


@pytest.mark.parametrize(("height", "width"), [(1, 20), (8, 5), (30, 60), (150, 140)])
def test_every_answer_has_a_certificate_as_bounds_come_and_go(height, width):
    statuses = set()
    for seed in range(12):
        print("seed", seed)
        random = np.random.default_rng(seed)
        program = random_program(random, height, width)
        assert program.solve_and_check() == dual.OPTIMAL
        highs = program.x["high"].astype(int).tolist()
        for _ in range(8):
            columns = random.choice(width, random.integers(1, width), replace=False).tolist()
            for column in columns:
                program.do(FIX, column, *[int(random.integers(highs[column] + 1))] * 2)
            statuses.add(program.solve_and_check())
            for column in columns:
                program.do(FIX, column, 0, highs[column])
        assert program.solve_and_check() == dual.OPTIMAL
    assert statuses == {dual.OPTIMAL, dual.INFEASIBLE}
