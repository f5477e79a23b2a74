"""Seeded random programs. `PRUNUS_PROGRAMS` sets how many of each sort."""

import os
import re

from compiler import programs
from compiler.harness import define, run_function, run_game

COUNT = int(os.environ.get("PRUNUS_PROGRAMS", "20"))
LIMITS = "more than 64 bits|a move takes more than 4 KiB"


def mostly_agreed(run, count=COUNT):
    agreed = others = 0
    for seed in range(count):
        try:
            report = run(seed)
            assert not report.refused or re.search(LIMITS, report.refused.problem)
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
        agreed, others = agreed + report.agreed, others + report.raised + len(report.gave_up)
    return agreed > 2 * others


def run_text(text, inputs):
    return run_function(define(text)["f"], inputs)


def test_arithmetic():
    assert mostly_agreed(lambda seed: run_text(*programs.arithmetic(seed)), 5 * COUNT)


def test_statements():
    assert mostly_agreed(lambda seed: run_text(*programs.statements(seed)))


def test_games():
    assert mostly_agreed(
        lambda seed: run_game(define(programs.game(seed))["Random"](), games=4, plies=6)
    )
