"""The base of every expression: its operators, how it gets a value, and how it is written.

Every node is a total function of its operands. What Python leaves undefined, such as a division by
zero, gets an arbitrary value and a condition in `needs`. The nearest comparison takes that
condition in, so no solver has to know of undefined values.
"""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from prunus.csp.model.errors import ModelError
from prunus.csp.model.usercode.callers import user_frames
from prunus.csp.model.usercode.hashing import PANDAS_CURE, Unknown, is_in_pandas

if TYPE_CHECKING:
    from prunus.csp.model.arrays import Array
    from prunus.csp.model.domain import Integers
    from prunus.csp.model.variables import Variables

OPERATIONS: dict[str, Callable[..., Any]] = {}
"""What each operator does. It builds subclasses of the classes here, so this module cannot import
it: `operations` enters the operators on single expressions, and `arrays` those that broadcast."""

COMPARISON, OR, AND, SUM, PRODUCT, ATOM = range(6)
Text = tuple[str, int]
"""Source text, and the precedence of its outermost operator: one of the above."""

MOST_SHOWN = 12
"""Items of a longer list are left out of the middle."""

_DEEPEST_SHOWN = 12


def _operator(name: str, *, reflected: bool = False) -> Callable[[Any, Any], Any]:
    def method(self: Any, other: Any) -> Any:
        if isinstance(self, Expression) and (type(other) is int or isinstance(other, _SCALARS)):
            return OPERATIONS[name](other, self) if reflected else OPERATIONS[name](self, other)
        return OPERATIONS["apply"](name, *((other, self) if reflected else (self, other)))

    return method


class Operators(Unknown):
    """What expressions and arrays of them have in common."""

    __slots__ = ()
    __array_ufunc__ = None  # NumPy then leaves `ndarray + self` to us.
    __pandas_priority__ = 5000  # And so does pandas, where a DataFrame has 4000.

    __add__, __radd__ = _operator("+"), _operator("+", reflected=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", reflected=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", reflected=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", reflected=True)
    __floordiv__, __rfloordiv__ = _operator("//"), _operator("//", reflected=True)
    __mod__, __rmod__ = _operator("%"), _operator("%", reflected=True)
    __and__, __rand__ = _operator("&"), _operator("&", reflected=True)
    __or__, __ror__ = _operator("|"), _operator("|", reflected=True)
    __xor__, __rxor__ = _operator("^"), _operator("^", reflected=True)
    __pow__, __rpow__ = _operator("**"), _operator("**", reflected=True)
    __lt__, __le__, __gt__, __ge__ = map(_operator, ("<", "<=", ">", ">="))
    __eq__: Callable[[Any, Any], Any] = _operator("==")
    __ne__: Callable[[Any, Any], Any] = _operator("!=")
    __hash__ = Unknown.__hash__

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> Any:
        return self

    def __abs__(self) -> Any:
        return OPERATIONS["apply"]("abs", self)

    def __invert__(self) -> Any:
        return OPERATIONS["apply"]("~", self)

    def implies(self, consequence: Any) -> Any:
        """The condition that `consequence` holds if this condition does.

        Args:
            consequence: A condition, or an array of conditions.

        Returns:
            A condition or, if either side is an array, an array of them.

        Raises:
            TypeError: Either side is not a condition.
        """
        return OPERATIONS["apply"]("implies", self, consequence)

    def isin(self, values: Any) -> Any:
        """The condition that the value is one of `values`. Write it in place of `x in values`.

        Args:
            values: A collection of constants or expressions. A `range` may be of any length.

        Returns:
            A condition or, for an array, an array with a condition for each element.

        Raises:
            TypeError: `values` is a string, or is not a collection.
        """
        return OPERATIONS["isin"](self, values)

    def __bool__(self) -> bool:
        if any(map(is_in_pandas, islice(user_frames(), 1))):
            raise ModelError(PANDAS_CURE)  # It would take a TypeError for "not equal".
        raise TypeError(
            f"`{self!r}` has no truth value before the model is solved. "
            "For `a and b`, `a or b` and `not a` write `(a) & (b)`, `(a) | (b)` and `~(a)`; "
            "for `a < b < c` write `(a < b) & (b < c)`; for `x in values` write `x.isin(values)`; "
            "for min, max, any, all and if, use minimum, maximum, any_of, all_of and where"
        )

    def __repr__(self) -> str:
        return Writer().text(self)

    def written(self, writer: Writer) -> Text:
        """As the user might have written it. `writer` gives the text of its parts."""
        raise NotImplementedError


class Expression(Operators):
    """A value that depends on variables, such as `x + 2 * y` or `x < y`.

    Operators and the functions of `prunus.csp` make expressions, and `result[expression]` gives the
    value of one in a solution. A *condition* is an expression whose value is 0 or 1. It can be
    required, and it counts as a number in a sum.

    - Arithmetic is Python's, with `+`, `-`, `*`, `//`, `%`, `abs`, and `**` to a constant power.
      It is exact with floats, `Decimal` and `Fraction` too, and has `/` by a constant.
    - Comparisons have `==`, `!=`, `<`, `<=`, `>` and `>=`.
    - Logic has `&`, `|`, `^` and `~`. Bracket the comparisons beside them: `(x < 1) | (y < 1)`.

    A division by zero, or an index that is out of range, makes the nearest comparison false. An
    expression of variables has no truth value before the model is solved, so `and`, `or`, `not`,
    `if` and `a < b < c` raise a `TypeError` that shows what to write.
    """

    __slots__ = ("high", "labelled", "low", "needs", "operands", "owner")

    arrays: tuple[Array, ...] = ()
    """Further operands, kept as arrays so that a million of them stay cheap."""

    def __init__(
        self, operands: tuple[Expression, ...], low: int, high: int, labelled: bool = False
    ) -> None:
        self.operands = operands
        self.low, self.high = low, high
        self.labelled = labelled
        self.needs: Expression | None = None
        owner: Variables | None = None
        everything: tuple[Expression | Array, ...] = operands + self.arrays
        for operand in everything:
            if operand.owner is not owner and operand.owner is not None:
                if owner is None or operand.owner.includes(owner):
                    owner = operand.owner
                elif not owner.includes(operand.owner):
                    first = next(other for other in everything if other.owner is owner)
                    raise ModelError(f"{operand!r} belongs to another model than {first!r}")
            if operand.needs is not None:
                self.require(operand.needs)
        self.owner: Variables | None = owner

    def require(self, condition: Expression) -> None:
        """Make this undefined where `condition` fails. Only for a node that is not yet shared."""
        if condition is not self.needs:
            self.needs = condition if self.needs is None else self.needs & condition

    @property
    def is_condition(self) -> bool:
        return 0 <= self.low <= self.high <= 1 and not self.labelled

    def children(self) -> tuple[Expression, ...]:
        """The operands, with chains of one associative operation opened up."""
        return self.operands

    def evaluate(self, assignment: Assignment) -> Any:
        """The plain definition. Codes may be integers or NumPy arrays, and so is the result."""
        raise NotImplementedError

    def __bool__(self) -> bool:
        """One with no variables has a value, so a predicate can call `maximum` and its kin."""
        if self.owner is not None or self.labelled:
            return super().__bool__()
        value = Assignment({})
        return bool((self.needs is None or value(self.needs)) and value(self))

    def __index__(self) -> NoReturn:
        raise TypeError(
            f"`{self!r}` is not a number before the model is solved. "
            f"To look it up in a list, write `array(values)[{self!r}]`"
        )


_SCALARS = Expression, float


class Assignment:
    """Codes for variables, by index. Arrays of codes that broadcast stand for many assignments."""

    def __init__(
        self, codes: Mapping[int, Any] | Integers, check_time: Callable[[], None] = lambda: None
    ) -> None:
        """`check_time` is called now and then during slow work, and may raise to end it."""
        self.codes, self.check_time = codes, check_time
        is_single = isinstance(codes, np.ndarray) and codes.ndim == 1
        self.single_code: Callable[[int], int] | None = codes.item if is_single else None  # type: ignore[union-attr]
        """A variable's code by its index, if this is one assignment of all of them."""
        self._known: dict[int, Any] = {}
        self._alive: list[Expression] = []

    def __call__(self, expression: Expression) -> Any:
        value = self._known.get(id(expression))
        if value is None:
            value = self._known[id(expression)] = expression.evaluate(self)
            self._alive.append(expression)
        return value


class Writer:
    """The text of the parts of an expression, cut short where they are many or deep."""

    def __init__(self, depth: int = 0) -> None:
        self._depth = depth

    def text(self, value: Any, precedence: int = COMPARISON) -> str:
        """In brackets, if it binds less tightly than `precedence`."""
        if value is ... or self._depth > _DEEPEST_SHOWN:
            return "..."
        if not isinstance(value, Operators):
            return reprlib.repr(value)
        shown, own = value.written(Writer(self._depth + 1))
        return f"({shown})" if own < precedence else shown

    def join(self, values: Sequence[Any], between: str = ", ", precedence: int = COMPARISON) -> str:
        if len(values) > MOST_SHOWN:
            values = [*values[: MOST_SHOWN - 2], ..., values[-1]]
        return between.join(self.text(value, precedence) for value in values)

    def call(self, name: str, arguments: Sequence[Any]) -> Text:
        return f"{name}({self.join(arguments)})", ATOM
