"""Tiny models, which are solved by trying every assignment, against plain Python."""

import os

from csp.cases import KINDS, LARGE, Case

from prunus.csp import Model, linear

SEEDS = range(int(os.environ.get("PRUNUS_CASES", "600")))
MIXABLE = [name for name in KINDS if name not in ("labels", *LARGE)]


def test_random_models():
    statuses = set()
    for seed in SEEDS:
        print("seed", seed)
        case = Case(seed)
        if seed % 2:
            (rule, holds), (wish, is_met) = (
                case.compare(case.number(2), case.number(1)) for _ in range(2)
            )
        else:
            (rule, holds), (wish, is_met) = (
                KINDS[case.random.choice(MIXABLE)](case) for _ in range(2)
            )
        case.model.require(rule)
        costs = dict.fromkeys(filter(holds, case.assignments()))
        if seed % 3:
            factors = [case.random.randint(-3, 3) for _ in case.variables]
            case.model.maximize(linear(factors, case.variables))
            case.model.prefer(wish & True, weight=2, name="wish")
            for row in costs:
                costs[row] = sum(map(int.__mul__, factors, row)) - 2 * (not is_met(row))
        result = case.model.solve(seed=seed)
        assert bool(result) == bool(costs)
        if result:
            row = tuple(result[case.variables])
            assert result.objective == result.bound == costs[row]
            assert not seed % 3 or result.objective == max(costs.values())
            assert result.violated == ("wish",) * bool(seed % 3 and not is_met(row))
        if not result.nodes:
            statuses.add(result.status)
    assert statuses == {"optimal", "satisfied", "unsatisfiable"}


def test_the_options_still_count():
    m, reports = Model(), []
    x, colour = m.var("x", range(50)), m.var("colour", ["red", "green"])
    m.require((x > 3) & (colour != "red"))
    assert (m.solve(progress=reports.append).nodes, reports[0][colour]) == (0, "green")
    assert len({m.solve(seed=seed)[x] for seed in range(9)}) > 1
    assert m.solve(seconds=0).status == "unknown"
    m.hint(x, 17)
    assert m.solve()[x] == 17
