"""The globals of routing against brute force."""

import pytest
from csp.cases import Case
from csp.harness import SEEDS, check, vary
from csp.routing_cases import ROUTING_KINDS


@pytest.mark.parametrize("kind", ROUTING_KINDS)
def test_alone_negated_reified_and_guarded(kind, monkeypatch):
    for seed in SEEDS:
        print("seed", seed)
        vary(monkeypatch, seed)
        case = Case(f"{kind} {seed}")
        condition, holds = ROUTING_KINDS[kind](case)
        if seed % 7 == 3:
            case.model.require(~condition)
            check(case, lambda v, holds=holds: not holds(v), seed)
        elif seed % 7 == 5:
            switch, is_on = case.variable(range(2))
            case.model.require(condition == switch)
            check(case, lambda v, holds=holds, is_on=is_on: bool(holds(v)) == is_on(v), seed)
        elif seed % 7 == 6:
            case.model.prefer(condition, weight=4)
            check(case, lambda _: True, seed, lambda v, holds=holds: 4 * (not holds(v)))
        elif seed % 7 == 1:
            switch, is_on = case.variable(range(2))
            case.model.require(switch.implies(condition))
            check(case, lambda v, holds=holds, is_on=is_on: holds(v) or not is_on(v), seed)
        else:
            case.model.require(condition)
            check(case, holds, seed)
