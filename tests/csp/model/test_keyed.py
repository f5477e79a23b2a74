"""Variables by label, against the same models written with dicts of single variables."""

import itertools
import pickle
import random

import numpy as np
import pandas as pd
import pytest

from prunus.csp import (
    Model,
    ModelError,
    all_different,
    count,
    element,
    linear,
    no_overlap,
    table,
    where,
)
from prunus.csp.model.result import Solution
from prunus.csp.pictures.solutions import listing
from prunus.ui.problems import json_values

PLANTS, MARKETS = ["Oslo", "Bergen"], ["north", "east", "west"]
PAIRS = list(itertools.product(PLANTS, MARKETS))
INDEXES = pd.Index(PLANTS, name="plant"), pd.Index(MARKETS, name="market")
KEYS = {
    "lists": (PLANTS, MARKETS),
    "tuples": (tuple(PLANTS), dict.fromkeys(MARKETS)),
    "pairs": PAIRS,
    "some pairs": PAIRS[:0:-1],
    "indexes": INDEXES,
    "multi-index": pd.MultiIndex.from_product(INDEXES),
}


@pytest.fixture(params=KEYS)
def drawn(request):
    """An array, a function that gives the dict of any array's values, and that dict of its own."""
    m = Model()
    x = m.vars("x", KEYS[request.param], range(100))
    solution = Solution(m._variables, np.array(random.Random(0).sample(range(100), len(x))))

    def values(cells):
        found = solution[cells]
        return found.to_dict() if isinstance(found, pd.Series) else found

    return x, values, {key: solution[x[key]] for key in x.keys()}  # noqa: SIM118


def test_selecting_and_summing(drawn):
    x, values, v = drawn
    assert values(x) == values("x") == v
    assert values(x["Bergen"]) == values(x["Bergen", :]) == {m: v["Bergen", m] for m in MARKETS}
    assert values(x[:, "east"]) == {p: v[p, "east"] for p in PLANTS}
    assert values(x[:, ["west", "east"]]) == {k: n for k, n in v.items() if k[1] != "north"}
    assert values(x[PAIRS[2:4]]) == {key: v[key] for key in PAIRS[2:4]}
    assert x["Oslo"]["west"] is x["Oslo", "west"] is dict(x)["Oslo", "west"]
    assert values(x.sum()) == values(sum(x)) == values(np.sum(x)) == sum(v.values())
    for how in (sum, max):
        by_market = {m: how(n for key, n in v.items() if key[1] == m) for m in MARKETS}
        reduce = getattr(x, how.__name__)
        assert values(reduce(axis=0)) == values(reduce(by=1)) == by_market
    assert ("Oslo", "west") in x
    assert ("west", "Oslo") not in x
    assert repr(x["Oslo", "west"]) == "x[Oslo, west]"
    for key in ("Olso", ("Oslo", "south"), (slice(None), "south"), ("Oslo", "west", 1)):
        with pytest.raises(KeyError):
            x[key]


def test_tables_are_matched_by_key(drawn):
    x, values, v = drawn
    cost = {key: n / 4 for n, key in enumerate([*PAIRS[::-1], ("Oslo", "far"), ("Bergen", "far")])}
    series = pd.Series(cost)
    nested = {p: {m: cost[p, m] for m in MARKETS} for p in PLANTS}
    for given in (cost, series, series.unstack(), series.drop(("Oslo", "far")).unstack(), nested):
        assert values(given * x) == values(x * given) == {key: cost[key] * v[key] for key in v}
        assert values(linear(given, x)) == sum(cost[key] * v[key] for key in v)
    toll = {"west": 1, "east": 2, "north": 3}
    for given in (toll, pd.Series(toll)):
        assert values(x - given) == {key: n - toll[key[1]] for key, n in v.items()}
        assert values(given @ x["Bergen"]) == sum(toll[m] * v["Bergen", m] for m in toll)
    assert values(where(x >= x.max(by=0), 1, 0).sum()) == 2
    assert values(element(list(range(0, 200, 2)), x).isin({2 * min(v.values())}).sum()) == 1


def test_a_transport_problem_in_pandas():
    distance = pd.DataFrame([[2.5, 1.7, 1.8], [2.5, 1.8, 1.4]], *INDEXES)
    supply, demand = pd.Series([600, 350], PLANTS[::-1]), pd.Series([325, 300, 275], MARKETS)
    m = Model()
    ship = m.vars("ship", INDEXES, range(601))
    m.require(ship.sum("market") <= supply, name="supply")
    m.require(ship.sum(by="market") >= demand, name="demand")
    m.minimize((distance.T * 90 / 1000 * ship).sum())
    result = m.solve()
    assert (result.status, result.objective) == ("optimal", pytest.approx(153.675))
    plan = result.to_frame(ship)
    assert (plan.index.equals(INDEXES[0]), plan.columns.equals(INDEXES[1])) == (True, True)
    assert (plan.sum() == demand).all()
    assert result[ship].index.names == ["plant", "market"]
    both = result.to_frame(ship, miles=distance * ship)
    assert both.loc["Oslo", "east"].to_dict() == {"ship": 300, "miles": 510}
    (twin := pickle.loads(pickle.dumps(m))).hint(result.solution.to_dict())
    assert twin.solve().objective == result.objective
    m.hint(result)
    m.replace("supply", ship.sum("market") <= 100)
    assert "ship[Oslo, " in m.explain()[1].members[0]


def test_they_serve_wherever_arrays_do():
    m, hours = Model(), {"wash": 2, "dry": 3, "fold": 1}
    start, last = m.vars("start", hours, range(6)), m.var("last", hours)
    m.require([no_overlap(start, dict(sorted(hours.items()))), all_different(start)])
    m.require([start + hours <= 6, element(start, last) == start.max(), count(start, 0) == 1])
    m.require(lambda times: times["wash"] < times["dry"], start)
    assert m.count() == 3
    m.prefer(start == 0, weight={"fold": 2.5, "dry": 9, "wash": 1})
    m.hint(start, {"dry": 3})
    result = m.solve()
    assert (result[start], result[last]) == ({"wash": 1, "dry": 3, "fold": 0}, "dry")
    m.maximize(lambda times: times["fold"] ** 0.75, start)
    assert m.solve()["start"]["fold"] == 5


def test_the_columns_of_a_table_go_by_key():
    m = Model()
    m.require(
        table(m.vars("y", list("cab"), range(3)), pd.DataFrame({"a": [0], "b": [1], "c": [2]}))
    )
    assert m.solve()["y"] == {"a": 0, "b": 1, "c": 2}


def test_kinds_of_keys():
    m = Model()
    assert m.vars("a", (2, 3), [0]).shape == (2, 3)
    assert m.vars("b", [2, 3], [0]).keys() == [2, 3]
    assert m.vars("c", ("x", "y"), [0]).keys() == ["x", "y"]
    assert m.vars("d", ({"y", "x"}, 1), [0]).keys() == [("x", 0), ("y", 0)]
    arcs = m.vars("e", (itertools.pairwise("abc"), range(1, 2)), [0])
    assert arcs[("a", "b"), 1] is arcs["a", "b", 1]
    assert len(arcs[:, "a"]) == 0
    assert m.solve()[m["e"][:, "a"].sum()] == 0
    assert len(m.vars("f", [], [0])) == 0
    frame = pd.DataFrame({"n": [1, 5]}, pd.date_range("2030-01-01", periods=2))
    days = m.vars("g", frame.index, [7])
    assert days[frame.n > 2].keys() == [frame.index[1]]
    assert frame.assign(g=m.solve()[days]).g.tolist() == [7, 7]


def test_large_ones_make_no_objects():
    m, rows = Model(), pd.Index([f"r{n}" for n in range(300)])
    x = m.vars("x", (rows, range(50)), range(2))
    prices = pd.DataFrame(np.random.default_rng(0).integers(1, 999, (300, 50)) / 100, rows[::-1])
    m.require((prices * x).sum(axis=1) <= prices.sum(axis=1).round())
    assert not m._variables._objects


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ("m.vars('v', ['a', 'a'], [0])", ModelError, "'a' occurs twice in v"),
        ("m.vars('v', 'abc', [0])", ModelError, "shape of v"),
        ("m.vars('v', [['a'], ['b']], [0])", TypeError, "tuple of lists"),
        ("m.vars('v', ((1, 2), (2, 3), (3, 4)), [0])", ModelError, "keys or axes"),
        ("m.vars('v', pd.Series([1]), [0])", TypeError, "index"),
        ("m.vars('v', range(10**12), [0])", ModelError, "limit"),
        ("x.sum(0) >= {'a': 1, 'b': 1, 'c': 1}", ModelError, "only one has 'c'"),
        ("x['a'] * {'a': 1}", ModelError, "none for 'b'"),
        ("x['a'] * pd.Series({'a': 1, 'b': None})", ModelError, "no value at b"),
        ("x * {'a': 1, 'b': 1}", ModelError, "several parts"),
        ("x * {'y': 1, 'z': 1}", ModelError, "no part"),
        ("x['a'] + np.ones((3, 2))", ModelError, "one element for each key"),
        ("x.sum('day')", ModelError, "no part 'day'"),
        ("x['a'][x['a', 'b']]", TypeError, "element"),
        ("pd.DataFrame(index=['a']).assign(x=x['a'])", ModelError, "lose the keys.*dict"),
        ("x[1:]", TypeError, "no ranges"),
        ("m.minimize(x)", TypeError, "its sum"),
    ],
)
def test_mistakes(source, error, message):
    m = Model()
    with pytest.raises(error, match=message):
        eval(source, {"m": m, "x": m.vars("x", (["a", "b"], ["a", "b"]), [0]), "pd": pd, "np": np})


def test_as_text_and_as_json():
    m = Model()
    m.vars("ship", INDEXES, [10])
    m.vars("open", PLANTS, [True])
    solution = m.solve().solution
    assert listing(solution).splitlines() == [
        "ship =        north east west",
        "       Oslo   10    10   10",
        "       Bergen 10    10   10",
        "open = Oslo   True",
        "       Bergen True",
    ]
    ship = {plant: dict.fromkeys(MARKETS, 10) for plant in PLANTS}
    assert m.graph().variables[0] == "ship[Oslo, north]"
    assert json_values(m, solution) == {"ship": ship, "open": dict.fromkeys(PLANTS, True)}
