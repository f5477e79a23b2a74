"""Stand-ins for a predicate's arguments, which record what is done with them."""

from __future__ import annotations

import enum
import operator
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from prunus.csp import operations
from prunus.csp.arithmetic import Constant, Elementwise, Extreme
from prunus.csp.expressions import Expression
from prunus.csp.logic import RELATIONS, Condition
from prunus.csp.predicates import decoder

_EXACT_IN_A_FLOAT = 2**53
_MAX_CASES = 64
"""A symbol that is used as an index or a key is tried at each value, if it has so few."""

_ON_FLOATS: dict[str, Any] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.true_divide,
    **RELATIONS,
}
_ON_BITS = {"&": operator.and_, "|": operator.or_, "^": operator.xor}


class Untraceable(BaseException):
    pass


class Fork(BaseException):
    """The function asked whether `test` holds, which the path has not decided."""

    def __init__(self, test: Expression) -> None:
        self.test = test


class Path:
    """The decisions of one run. Nodes are shared among runs, so that decisions can name them."""

    def __init__(self) -> None:
        self.decisions: dict[Expression, bool] = {}
        self.settled: dict[Expression, int] = {}
        self._nodes: dict[tuple[Any, ...], Expression] = {}

    def start(self, decisions: dict[Expression, bool]) -> None:
        self.decisions, self.settled = decisions, {}

    def symbol(self, node: Expression, is_float: bool = False) -> Any:
        return (
            decoder(node)(node.low) if isinstance(node, Constant) else Symbol(self, node, is_float)
        )

    def node(self, build: Callable[..., Expression], *operands: Any) -> Expression:
        key = build, *(id(x) if isinstance(x, Expression) else (type(x), x) for x in operands)
        if key not in self._nodes:
            node = self._nodes[key] = build(*operands)
            node.needs = None  # The path has already excluded zero divisors and bad indices.
        return self._nodes[key]


def _binary(name: str) -> tuple[Callable[[Any, Any], Any], Callable[[Any, Any], Any]]:
    return (
        lambda self, other: self._apply(name, self, other),
        lambda self, other: self._apply(name, other, self),
    )


class Symbol:
    __slots__ = ("_is_float", "_node", "_path")
    __array_ufunc__ = None

    def __init__(self, path: Path, node: Expression, is_float: bool) -> None:
        self._path, self._node, self._is_float = path, node, is_float

    __add__, __radd__ = _binary("+")
    __sub__, __rsub__ = _binary("-")
    __mul__, __rmul__ = _binary("*")
    __truediv__, __rtruediv__ = _binary("/")
    __floordiv__, __rfloordiv__ = _binary("//")
    __mod__, __rmod__ = _binary("%")
    __pow__, __rpow__ = _binary("**")
    __and__, __rand__ = _binary("&")
    __or__, __ror__ = _binary("|")
    __xor__, __rxor__ = _binary("^")
    __lshift__, __rlshift__ = _binary("<<")
    __rshift__, __rrshift__ = _binary(">>")
    __lt__, __le__, __gt__, __ge__ = (_binary(name)[0] for name in ("<", "<=", ">", ">="))
    __eq__: Callable[[Any, Any], Any] = _binary("==")[0]
    __ne__: Callable[[Any, Any], Any] = _binary("!=")[0]

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> Any:
        return self * 1

    def __invert__(self) -> Any:
        return -1 - self._integer()

    def __abs__(self) -> Any:
        if self._is_float:
            return self if self >= 0 else -self
        return self._path.symbol(self._path.node(operations.SCALAR["abs"], self._node))

    def truth(self) -> Expression | bool:
        if self._node.labelled:
            raise Untraceable
        if self._is_float or not self._node.is_condition:
            unequal = self != 0
            return unequal.truth() if isinstance(unequal, Symbol) else bool(unequal)
        return self._path.decisions.get(self._node, self._node)

    def __bool__(self) -> bool:
        truth = self.truth()
        if isinstance(truth, Expression):
            raise Fork(truth)
        return truth

    def __index__(self) -> int:
        node = self._integer()._node
        if node.high - node.low >= _MAX_CASES:
            raise Untraceable
        if node not in self._path.settled:
            values = (value for value in range(node.low, node.high) if self == value)
            self._path.settled[node] = next(values, node.high)
        return self._path.settled[node]

    def __hash__(self) -> int:
        return hash(self.__index__())

    def __repr__(self, *_: object) -> NoReturn:
        raise Untraceable

    __str__ = __format__ = __repr__

    def _integer(self) -> Symbol:
        if self._is_float or self._node.labelled:
            raise Untraceable
        return self

    def _apply(self, name: str, left: Any, right: Any) -> Any:
        path, sides = self._path, (left, right)
        if name in ("/", "//", "%") and right == 0:
            raise ZeroDivisionError
        a, b = (_operand(side) for side in sides)
        labelled = any(isinstance(x, Expression) and x.labelled for x in (a, b))
        if labelled and (name not in ("==", "!=") or any(map(_is_float_symbol, sides))):
            raise Untraceable
        if not labelled and (name == "/" or any(map(_is_float, sides))):
            for side, operand in zip(sides, (a, b), strict=True):
                if not _is_float(side) and _reach(operand) > _EXACT_IN_A_FLOAT:
                    raise Untraceable
            return path.symbol(path.node(_on_floats, name, a, b), name not in RELATIONS)
        if name in RELATIONS and (settled := _settled(name, a, b)) is not None:
            return settled
        return path.symbol(path.node(_on_integers, name, a, b))


def _operand(value: Any) -> Any:
    if isinstance(value, Symbol):
        return value._path.settled.get(value._node, value._node)
    if value is None or isinstance(value, int | float | str | enum.Enum):
        return value
    raise Untraceable


def _is_float_symbol(value: Any) -> bool:
    return isinstance(value, Symbol) and value._is_float


def _is_float(value: Any) -> bool:
    return isinstance(value, float) or _is_float_symbol(value)


def _bounds(value: Any) -> tuple[int, int]:
    node = operations.number(value)
    return node.low, node.high


def _reach(value: Any) -> int:
    return max(map(abs, _bounds(value)))


def _settled(relation: str, left: Any, right: Any) -> bool | None:
    """The answer to a comparison, if the bounds give it."""
    if not all(operations.is_integral(side) for side in (left, right)):
        return None
    (a, b), (c, d) = _bounds(left), _bounds(right)
    answers = {RELATIONS[relation](gap, 0) for gap in (a - d, b - c, min(max(0, a - d), b - c))}
    return answers.pop() if len(answers) == 1 else None


def _on_floats(name: str, *operands: Any) -> Expression:
    nodes = tuple(map(_as_node, operands))
    return Elementwise(_ON_FLOATS[name], nodes, 0, int(name in RELATIONS))


def _as_node(value: Any) -> Expression:
    if isinstance(value, float):
        return Elementwise(lambda: value, (), 0, 0)
    return operations.number(value)


def _on_integers(name: str, left: Any, right: Any) -> Expression:
    if name in ("<<", ">>") or (name == "**" and isinstance(right, Expression)):
        base = 2 if name != "**" else left
        low, high = _bounds(right)
        if isinstance(base, Expression) or not 0 <= low <= high < _MAX_CASES:
            raise Untraceable
        power = operations.look_up([base**exponent for exponent in range(high + 1)], right)
        return (
            power if name == "**" else operations.SCALAR["*" if name == "<<" else "//"](left, power)
        )
    if name in _ON_BITS:
        nodes = operations.number(left), operations.number(right)
        if all(node.is_condition for node in nodes):
            return operations.SCALAR[name](*nodes)
        span = 1 << max(map(_reach, nodes)).bit_length()
        return Elementwise(_ON_BITS[name], nodes, -span * any(x.low < 0 for x in nodes), span - 1)
    return operations.SCALAR[name](left, right)


def extreme(sign: int, *values: Any, **options: Any) -> Any:
    """`max` or `min`, without a fork at each comparison where it can do without."""
    items = list(values[0] if len(values) == 1 else values)
    symbols = [item for item in items if isinstance(item, Symbol)]
    plain = all(isinstance(x, int | Symbol) and not _is_float(x) for x in items)
    if options or not symbols or not plain:
        return (max if sign > 0 else min)(items, **options)
    path = symbols[0]._path
    return path.symbol(path.node(_extreme, sign, *map(_operand, items)))


def _extreme(sign: int, *operands: Any) -> Expression:
    return Extreme(tuple(map(operations.number, operands)), sign)


def integer(value: Any) -> Any:
    return value._integer() + 0 if isinstance(value, Symbol) else int(value)


def boolean(value: Any) -> Any:
    if not isinstance(value, Symbol):
        return bool(value)
    return value if isinstance(value._node, Condition) else value._integer() != 0


def pick(entries: list[Any], index: Symbol) -> Any:
    """`entries[index]` for a list of integers."""
    path, node = index._path, index._integer()._node
    if node.low < -len(entries) or node.high >= len(entries):
        raise Untraceable
    place = index if node.low >= 0 else index % len(entries)
    return path.symbol(path.node(_element, tuple(entries), _operand(place)))


def _element(entries: tuple[int, ...], index: Any) -> Expression:
    return operations.look_up(entries, index)
