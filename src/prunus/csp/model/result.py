"""The answers of a solve."""

from __future__ import annotations

from collections.abc import Iterator, KeysView, Mapping, ValuesView
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from prunus.csp.model.arrays import Array, array
from prunus.csp.model.constraints.tasks import Interval
from prunus.csp.model.domain import Integers, is_integer
from prunus.csp.model.errors import ModelError, NoSolutionError
from prunus.csp.model.expressions import Assignment, Expression, Writer
from prunus.csp.model.frames import is_frame
from prunus.csp.model.keyed import KeyedArray
from prunus.csp.model.predicates import decoder
from prunus.csp.model.ratios import Ratio
from prunus.csp.model.survey import require_within_limits, survey
from prunus.csp.model.variables import Block, Variable, Variables
from prunus.drawing.subject import Drawable

Status = Literal["optimal", "satisfied", "unsatisfiable", "unknown"]

_MEMBERS_SHOWN, _SOLUTIONS_SHOWN = 6, 3


class Solution(Mapping[Any, Any]):
    """The values of a model's variables, as a read-only mapping from their names.

    `solution[key]` takes more than names:

    - A variable or an expression gives its value.
    - An array, or the name of one, gives a NumPy array of the same shape.
    - A keyed array gives a dict or, if its keys came from pandas, a Series.
    - An interval gives its `start`, `end`, `duration` and `option`, or `None` if it is absent.
    - A list, a dict, a Series or a DataFrame of variables gives the same with their values.

    An unknown name raises a `KeyError`. A `ModelError` is raised for an expression that belongs to
    another model, uses a variable that was declared later, or is undefined in this solution.
    """

    __slots__ = ("_blocks", "_codes", "_variables")

    def __init__(self, variables: Variables, codes: Integers) -> None:
        self._variables, self._codes = variables, codes
        self._blocks = len(variables.blocks)
        # A lazy iterator may outlive later declarations, of which its solutions know nothing.
        while self._blocks and variables.blocks[self._blocks - 1].stop > len(codes):
            self._blocks -= 1

    def __len__(self) -> int:
        return self._blocks

    def __iter__(self) -> Iterator[str]:
        return (block.name for block in self._variables.blocks[: self._blocks])

    def __getitem__(self, key: Any) -> Any:
        own = self._variables.includes
        if type(key) is Variable and own(key.owner) and key.index < len(self._codes):
            return key.block.domain.value(self._codes.item(key.index))
        if isinstance(key, KeyedArray):
            return key._keys.labelled(self[key.array])
        if isinstance(key, Mapping):
            return dict(zip(key, self[key.values()], strict=True))
        if isinstance(key, list | tuple | Iterator | KeysView | ValuesView):
            return [item if is_integer(item) else self[item] for item in key]
        if isinstance(key, Interval):
            return key._placed(self.__getitem__)
        if is_frame(key):
            return key.map(lambda cell: self[cell] if isinstance(cell, Expression) else cell)
        if isinstance(key, np.ndarray):
            key = array(key)
        if not isinstance(key, Expression | Array):
            values = self._block(block := self._variables.by_name[key])
            return values if block.keys is None else block.keys.labelled(values)
        if not own(key.owner):
            raise ModelError(f"{key!r} belongs to another model")
        try:
            return self._array(key) if isinstance(key, Array) else self._value(key)
        except IndexError:
            raise ModelError(f"{key!r} was declared after this solution was found") from None

    def _block(self, block: Block) -> Any:
        if block.stop > len(self._codes):
            raise KeyError(block.name)
        if not block.shape:
            return block.domain.value(int(self._codes[block.start]))
        codes = self._codes[block.start : block.stop].reshape(block.shape).copy()
        return block.domain.values_of(codes)

    def _value(self, expression: Any) -> Any:
        if not isinstance(expression, Expression):
            return expression
        assignment = Assignment(self._codes)
        is_ratio = type(expression) is Ratio
        if (expression.operands or expression.arrays) and not is_ratio:
            require_within_limits(survey(expression))
        if expression.needs is not None and not assignment(expression.needs):
            raise ModelError(f"{expression!r} is undefined here: it needs {expression.needs!r}")
        value = assignment(expression)
        return value if is_ratio else decoder(expression)(int(value))

    def _array(self, cells: Array) -> Any:
        if (shifted := cells.shifted) is not None:
            codes = self._codes[shifted.indices]
            if shifted.offsets.any():
                return codes + shifted.offsets
            return shifted.block.domain.values_of(codes)
        values = [self._value(cell) for cell in cells.cells.flat]
        if all(type(value) in (int, bool) and abs(value) < 2**63 for value in values):
            return np.array(values, None if values else np.int64).reshape(cells.shape)
        if all(type(x) is float or (type(x) is int and abs(x) < 2**53) for x in values):
            return np.array(values, float).reshape(cells.shape)
        return np.fromiter(values, object, len(values)).reshape(cells.shape)

    def to_dict(self) -> dict[str, Any]:
        """The solution in plain Python values.

        Returns:
            A dict from each name to its value, with nested lists for arrays and a dict for a keyed
            one.
        """
        return {block.name: self._plain(block) for block in self._variables.blocks[: self._blocks]}

    def _plain(self, block: Block) -> Any:
        if block.keys is not None:
            return block.keys.as_dict(self._block(block))
        return self._block(block).tolist() if block.shape else self._block(block)

    def to_frame(self, *arrays: KeyedArray, **named: KeyedArray) -> Any:
        """The values of keyed arrays as a pandas DataFrame.

        Args:
            *arrays: Keyed arrays. Each gives a column, under its name or its text. If there is only
                one, and its keys have two parts, those give the rows and the columns instead.
            **named: Further columns, as in `cost=price * take`.

        Returns:
            A DataFrame with the keys as its index.

        Raises:
            TypeError: No array is given, or one has no keys.
        """
        import pandas as pd

        columns = {repr(each): each for each in arrays} | named
        if not columns or not all(isinstance(each, KeyedArray) for each in columns.values()):
            raise TypeError('to_frame takes arrays with keys, such as `m.vars("x", names, values)`')
        series = {n: pd.Series(self[x.array].ravel(), x._keys.index()) for n, x in columns.items()}
        if named or len(arrays) > 1 or len(levels := arrays[0]._keys.levels) != 2:
            return pd.concat(series, axis=1)
        return series.popitem()[1].unstack().reindex(list(levels[0]), columns=list(levels[1]))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Solution):
            other = other.to_dict()
        return self.to_dict() == other

    def __repr__(self) -> str:
        return f"Solution({dict(self)!r})"


class Culprit(str):
    """The name of a constraint that `explain` blames, as a string that also tells for what.

    Attributes:
        members: If the name was given to several conditions, the text of those that are at fault.
    """

    members: tuple[str, ...] = ()

    def __repr__(self) -> str:
        shown = [*self.members[:_MEMBERS_SHOWN], *["..."] * (len(self.members) > _MEMBERS_SHOWN)]
        return super().__repr__() + (f" ({', '.join(shown)})" if shown else "")


@dataclass(frozen=True, kw_only=True)
class Result(Drawable):
    """The best that a solve found, and how sure that is.

    A result is true if it has a solution. `result[x]` is then the value of `x`, for any key that a
    `Solution` takes. With no solution it raises a `NoSolutionError`.

    Attributes:
        status: `"optimal"` and `"unsatisfiable"` are proven. `"satisfied"` has a solution, with no
            objective or no proof that it is the best. `"unknown"` has neither a solution nor a
            proof that there is none.
        objective: The objective's value, worsened by the weights of the broken soft constraints. It
            is `None` if there is no solution, or nothing to optimise. It is in the objective's own
            kind of number. Ranked objectives give a tuple, and so does `bound`.
        bound: No solution has a better objective than this. It is `None` if no bound is known.
        solution: The values of the variables, or `None`.
        violated: The names of the soft constraints that the solution breaks.
        nodes: The number of decisions made, and of moves of local search.
        conflicts: The number of dead ends met.
        seconds: The time taken, without compilation.
        interrupted: Whether Ctrl-C ended the solve.
        core: If it is unsatisfiable, the text of assumptions that cannot all hold with the
            constraints. Fewer may conflict too. With none, the constraints conflict by themselves.
    """

    status: Status
    objective: Any = None
    bound: Any = None
    solution: Solution | None = field(default=None, repr=False)
    violated: tuple[str, ...] = ()
    nodes: int = 0
    conflicts: int = 0
    seconds: float = 0.0
    interrupted: bool = False
    core: tuple[str, ...] = ()

    __iter__ = None  # Or else Python would iterate by asking for `result[0]`.

    @property
    def gap(self) -> float | None:
        """`abs(objective - bound) / max(1, abs(objective))`, or `None` if either is missing.

        Of ranked objectives it is that of the first which is not proven.
        """
        if self.objective is None or self.bound is None:
            return None
        value, bound = self.objective, self.bound
        if isinstance(value, tuple):
            value, bound = next((x for x in zip(value, bound, strict=True) if x[0] != x[1]), (0, 0))
        return float(abs(value - bound) / max(1, abs(value))) if value != bound else 0.0

    def __bool__(self) -> bool:
        """Whether there is a solution."""
        return self.solution is not None

    def __getitem__(self, key: Any) -> Any:
        return self._found()[key]

    def to_frame(self, *arrays: KeyedArray, **named: KeyedArray) -> Any:
        """The values of keyed arrays as a pandas DataFrame.

        Args:
            *arrays: As for `Solution.to_frame`.
            **named: As for `Solution.to_frame`.

        Returns:
            A DataFrame with the keys as its index.

        Raises:
            NoSolutionError: There is no solution.
        """
        return self._found().to_frame(*arrays, **named)

    def _found(self) -> Solution:
        if self.core:
            raise NoSolutionError(f"there is no solution that meets {' and '.join(self.core)}")
        if self.solution is None:
            advice = (
                "the constraints conflict, and `explain()` names those that do"
                if self.status == "unsatisfiable"
                else "the solve stopped before it found one"
            )
            raise NoSolutionError(f"there is no solution: {advice}")
        return self.solution


class Front(list[Result]):
    """What `Model.pareto` gives: a list of results, of which none beats another in every objective.

    Each has a tuple as its `objective`. Its `status` is `"optimal"` if it is proven that no
    solution at all beats it, and `"satisfied"` if not.

    Attributes:
        complete: Whether it is proven that every solution is beaten or equalled by one of these.
            An empty front that is complete means that there is no solution.
        interrupted: Whether Ctrl-C ended the search.
    """

    complete = interrupted = False

    def __repr__(self) -> str:
        points = Writer().join([result.objective for result in self])
        extent = "complete" if self.complete else "perhaps incomplete"
        return f"<Front of {len(self):,}, {extent}: {points}>"


class Sample(list[Solution]):
    """What `Model.sample` gives: a list of distinct solutions, in random order.

    Attributes:
        uniform: Whether every solution was as likely to be drawn as any other. If not, they come
            from searches with random choices, which favour some.
        total: How many solutions there are, or `None` if they were not counted.
    """

    uniform: bool = True
    total: int | None = None

    def __repr__(self) -> str:
        shown = [*map(repr, self[:_SOLUTIONS_SHOWN]), *["..."] * (len(self) > _SOLUTIONS_SHOWN)]
        kind = "uniform" if self.uniform else "varied but not uniform"
        return f"<Sample of {len(self):,}, {kind}: {', '.join(shown)}>"
