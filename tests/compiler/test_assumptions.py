"""Whatever compiled code was specialised on may change between two searches."""

import pytest

from compiler.harness import define
from prunus.games import solve

RULES = """
import enum, types
import numpy as np
ARRAY, ROWS, SEEN = np.ones(2, int), [[0], [0, 0]], {5}
NUMBER, TABLE, LOOKUP = 1, [[1]], {"a": 1}
settings = types.SimpleNamespace(n=1)
module = types.ModuleType("module")
module.n = 1

class Colour(enum.Enum):
    RED = "r"
Colour.RED.n = 1

class Private:
    def __init__(self): self.n = 1
    def __getstate__(self): return {}
private = Private()

def helper(n=1, *, m=1): return n * m
helper.n = 1

def make():
    n = 1
    def get(): return n
    def put(value):
        nonlocal n
        n = value
    return get, put
get, put = make()

class Base(Game):
    n = 1
    @property
    def worth(self): return 1
    @staticmethod
    def static(): return 1

class Sample(Base):
    def __init__(self): self.player, self.over, self.own = 0, False, [types.SimpleNamespace(n=1)]
    def moves(self): return [0]
    def play(self, move): self.over = True
    def outcome(self):
        if self.over: return EXPRESSION

game = Sample()
"""


@pytest.mark.parametrize(
    ("expression", "change"),
    [
        ("NUMBER", "NUMBER = 2"),
        ("TABLE[0][0]", "TABLE[0][0] = 2"),
        ("TABLE[self.over - 1][0]", "TABLE[0][0] = 2"),
        ("LOOKUP['a']", "LOOKUP['a'] = 2"),
        ("LOOKUP.get('b', 0) + 1", "LOOKUP['b'] = LOOKUP.pop('a')"),
        ("len(ROWS[0])", "ROWS[0].append(ROWS[1].pop())"),
        ("1 + (TABLE[0][0] is True)", "TABLE[0][0] = True"),
        ("1 + (6 in SEEN)", "SEEN.clear(); SEEN.add(6)"),
        ("int(ARRAY[1])", "ARRAY[1] = 2"),
        ("settings.n", "settings.__dict__.update(n=2)"),
        ("private.n", "private.__dict__ = {'n': 2}"),
        ("settings.n", "settings.n = 2"),
        ("module.n", "module.n = 2"),
        ("Colour.RED.n", "Colour.RED.n = 2"),
        ("private.n", "private.n = 2"),
        ("helper()", "helper.__defaults__ = (2,)"),
        ("helper()", "helper.__kwdefaults__['m'] = 2"),
        ("helper()", "helper.__code__ = (lambda n, *, m: 2).__code__"),
        ("helper.n", "helper.n = 2"),
        ("get()", "put(2)"),
        ("abs(1)", "def abs(x): return 2"),
        ("self.n", "Base.n = 2"),
        ("self.n", "Sample.n = 2"),
        ("self.n", "game.n = 2"),
        ("Sample.n", "Base.n = 2"),
        ("type(self).n", "Sample.n = 2"),
        ("self.worth", "Base.worth = property(lambda self: 2)"),
        ("self.static()", "Base.static = staticmethod(lambda: 2)"),
        ("self.own[0].n", "game.own[0].n = 2"),
        ("getattr(self, 'late', 1)", "game.late = 2"),
        ("getattr(self, 'late', 1)", "Base.late = 2"),
        ("1", "Sample.outcome = lambda self: 2 if self.over else None"),
    ],
)
def test_a_change_is_never_served_stale(expression, change):
    names = define(RULES.replace("EXPRESSION", expression))
    solve(names["game"])
    before = solve(names["game"])  # From the second time on, a quicker check stands in.
    define(change, names)
    after = solve(names["game"])
    assert [(result.value, result.compiled) for result in (before, after)] == [(1, True), (2, True)]
