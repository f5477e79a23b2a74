"""The flat model, which is all that the engine reads: variables, clauses, edges and propagators."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prunus.csp.engine.cdcl.domains import (
    FALSE,
    TRUE,
    Literal,
    View,
    at_least,
    at_most,
    is_bound,
    is_equality,
    negation,
    variable_of,
    view_of,
)
from prunus.csp.engine.cdcl.layout import IMMEDIATE
from prunus.csp.engine.cdcl.propagation import EVERYTHING
from prunus.csp.engine.columns import (
    CLAUSE,
    EDGE,
    LITERAL,
    NO_ORIGIN,
    ROW,
    TERM,
    Columns,
    append,
    matrix,
)
from prunus.csp.model.constraints.calendars import Calendar
from prunus.csp.model.domain import Integers
from prunus.native.memory import Image, Place
from prunus.native.structs import Struct


class LinearRows(NamedTuple):
    """Row i: `conditions[i]`, a bound, implies that its terms add up to at most `bounds[i]`."""

    starts: Integers
    """Of each row's terms, and then their end."""
    sides: Integers
    coefficients: Integers
    """They are positive."""
    bounds: Integers
    conditions: Integers
    origins: Integers


class Cardinality(NamedTuple):
    literals: Sequence[Literal]
    total: View


class Lookup(NamedTuple):
    place: View
    entries: list[int]
    result: View


class Distinct(NamedTuple):
    members: Sequence[View]


class Maximum(NamedTuple):
    members: list[View]
    result: View


class Product(NamedTuple):
    x: View
    y: View
    result: View


class Selection(NamedTuple):
    place: View
    entries: list[View]
    result: View


class Tour(NamedTuple):
    successors: list[View]
    depot: int | None = None
    """If given, all that is known is that each place leads there, unless it follows itself."""
    firsts: Sequence[View] = ()
    """Of several routes: whether each place is the first of one."""
    optional: Sequence[int] = ()


class Load(NamedTuple):
    """The demands on each route from the depot add up to no more than the capacity."""

    successors: list[View]
    depot: int
    firsts: Sequence[View]
    demands: Integers
    capacity: int


class Allowed(NamedTuple):
    views: list[View]
    rows: Integers
    """The values that the views may take together."""


Relation = Cardinality | Lookup | Distinct | Maximum | Product | Selection | Tour | Load | Allowed
"""What a propagator enforces, in terms that the linear relaxation can read."""


class Machine(NamedTuple):
    """Tasks that do not overlap, as the searches for schedules read them."""

    tasks: list[tuple[View, View, Literal]]
    """A start, a duration, and a bound that holds if the task is present and takes time."""
    setups: Integers | None


Kernel = Callable[..., Any]

WIDEST_WITH_HOLES = 4096
_MOST_SLOTS = 1 << 23

RISE, BOUNDS, FIXING, ANY_CHANGE = range(4)
"""What wakes a propagator: a view's lower bound, either bound, its being fixed, or any of these."""


class Wake(Struct):
    side: int
    event: int
    propagator: int
    tag: int


WAKE = 4
"""Its words."""


@dataclass(slots=True)
class Posted:
    propagate: Kernel
    explain: Kernel | None
    record: Place
    priority: int
    guard: Literal


class Flat(Columns):
    """Where solutions are counted, every variable besides the model's is a function of those."""

    def __init__(self, sizes: Integers) -> None:
        """Variable i + 1 is the position of the problem's i-th variable in its domain."""
        self.primary = len(sizes)
        lows = np.zeros(2 * self.primary + 2, np.int64)
        lows[3::2] = 1 - sizes
        super().__init__(array("q", lows.tobytes()))
        self.origin = NO_ORIGIN
        """Of whatever is posted now."""
        self.holes: dict[int, range] = {}
        self.only: dict[int, Sequence[int]] = {}
        """The values, in order, of variables that lack some from the start."""
        self._slots = 0

        self.implied_clauses: list[list[Literal]] = []
        """They follow from the rest, and pay only in a search that learns."""
        self._noted = Columns(self.lows)
        """Rows that other propagators enforce."""
        self._both: dict[tuple[Literal, Literal], Literal] = {}
        self.propagators: list[Posted] = []
        self.wakes = array("q")
        self.image = Image()
        self.callbacks: list[object] = []
        """They must live as long as their addresses are in the image."""
        self.errors: list[BaseException] = []
        """What they raised."""

        self.guard = TRUE
        """What is posted holds only if this bound does, in half-reification and in explaining."""
        self.orders: list[tuple[int, View, View]] = []
        """Each Boolean that says which of two tasks is first, and their starts."""
        self.machines: list[Machine] = []
        self.calendars: list[tuple[View, Literal, Calendar]] = []
        """Starts, and the calendars that they keep to while a bound holds."""
        self.followers: set[int] = set()
        """Other times that follow from the order of the tasks."""
        self.timed: set[int] = set()
        """Start times that are not settled by such Booleans alone."""

        self.relations: list[tuple[int, Relation]] = []
        """Each after its origin."""
        self.unequal: list[tuple[View, View]] = []
        self.differences: list[tuple[int, int, int]] = []
        """Sides `a`, `b` and `c`, where `a - b == c` always."""

    @property
    def variables(self) -> int:
        return len(self.lows) // 2

    def new_variable(self, low: int, high: int) -> View:
        self.impossible |= low > high
        self.lows.fromlist([low, -high if high > low else -low])
        return len(self.lows) - 2, 0

    def new_boolean(self) -> Literal:
        self.lows.fromlist([0, -1])
        return len(self.lows) - 2, 1

    def new_witness(self, high: int) -> View:
        """A variable from 0 up that only guarded constraints settle. It is 0 where they are off."""
        witness, guard = self.new_variable(0, high), self.guard
        if guard != TRUE:
            with self.defining():
                self.clause([guard, at_most(witness, 0)])
        return witness

    def low(self, view: View) -> int:
        return self.lows[view[0]] + view[1]

    def high(self, view: View) -> int:
        return view[1] - self.lows[view[0] ^ 1]

    def width(self, view: View) -> int:
        return 1 - self.lows[view[0]] - self.lows[view[0] ^ 1]

    def give_holes(self, view: View, *, always: bool = False) -> bool:
        """Let a variable lose values between its bounds, unless that takes too much memory."""
        if (variable := view[0] >> 1) not in self.holes:
            width = self.width(view)
            if not always and (width > WIDEST_WITH_HOLES or self._slots + width > _MOST_SLOTS):
                return False
            low = self.lows[2 * variable]
            self.holes[variable] = range(low, low + width)
            self._slots += width
        return True

    def simplified(self, literal: Literal) -> Literal:
        """`TRUE` or `FALSE` if the bounds decide it."""
        head, value = literal
        lows = self.lows
        if head >= 0:
            if lows[head] >= value:
                return TRUE
            return FALSE if value + lows[head ^ 1] > 0 else literal
        low, high = lows[~head & ~1], -lows[~head | 1]
        inside = low <= value <= high
        if inside and low < high:
            return literal
        return TRUE if inside == is_equality(head) else FALSE

    @contextmanager
    def guarded_by(self, guard: Literal) -> Iterator[None]:
        """In place of the present guard."""
        outer, self.guard = self.guard, guard
        try:
            yield
        finally:
            self.guard = outer

    def defining(self) -> AbstractContextManager[None]:
        """For what defines a new variable, and so holds whatever the guard."""
        return self.guarded_by(TRUE)

    def clause(self, literals: Sequence[Literal]) -> None:
        """One of these holds. Any `==` or `!=` among them is on a variable with holes."""
        kept = self._tidy(literals)
        if kept is None:
            return
        if len(kept) > 1 or (kept and not self._restrict(kept[0])):
            self.clauses.fromlist([len(self.literals) // LITERAL, len(kept), self.origin])
            self.literals.fromlist([*chain.from_iterable(kept)])
        self.impossible |= not kept

    def conjoin(self, holds: Literal, parts: Iterable[Literal]) -> None:
        """Whatever the guard, a bound holds just when all the parts do.

        The bounds decide none of them, no part repeats or implies another by being on its side,
        and none is on the variable of `holds`. So the clauses need no tidying.
        """
        head, value = holds
        whole, origin = [head, value], self.origin
        pairs: list[int] = []
        for own, at in parts:
            whole += own ^ 1, 1 - at if own >= 0 else at
            pairs += head ^ 1, 1 - value, own, at
        start, size = len(self.literals) // LITERAL, len(whole) // LITERAL
        clauses = [start, size, origin]
        for first in range(start + size, start + 3 * size - 2, 2):
            clauses += first, 2, origin
        self.clauses.fromlist(clauses)
        self.literals.fromlist(whole + pairs)

    def implied_clause(self, literals: Sequence[Literal]) -> None:
        if (kept := self._tidy(literals)) is not None:
            self.implied_clauses.append(kept)

    def _tidy(self, literals: Sequence[Literal]) -> list[Literal] | None:
        """The weakest literal on each side, and no false ones. `None` if one is true."""
        bounds: dict[int, int] = {}
        others: dict[Literal, None] = {}
        lows = self.lows
        for literal in literals if self.guard == TRUE else (*literals, negation(self.guard)):
            head, value = literal
            if head >= 0:  # A bound, the common case, takes no call.
                if lows[head] >= value:
                    return None
                if value + lows[head ^ 1] <= 0 and value <= bounds.get(head, value):
                    bounds[head] = value
            elif (simple := self.simplified(literal)) == TRUE:
                return None
            elif simple != FALSE:
                others[simple] = None
        return [*bounds.items(), *others]

    def _restrict(self, literal: Literal) -> bool:
        """Narrow the bounds to a literal that they do not decide, if bounds can say it."""
        head, value = literal
        view = view_of(variable_of(head))
        if is_bound(head):
            self.lows[head] = value
        elif is_equality(head):
            self.lows[view[0]], self.lows[view[0] ^ 1] = value, -value
        elif value == self.low(view):
            self.lows[view[0]] += 1
        elif value == self.high(view):
            self.lows[view[0] ^ 1] += 1
        else:
            return False
        return True

    def variable_within(self, low: int, high: int, into: View | None, *inputs: View) -> View:
        """For a function's result: `into` if it is open and none of the inputs, or a new one."""
        if into is not None and into[0] >> 1 not in [view[0] >> 1 for view in inputs]:
            self.confine(into, low, high)
            if self.width(into) > 1 and not self.impossible:
                return into
        return self.new_variable(low, high)

    def confine(self, view: View, low: int, high: int) -> None:
        if low > self.low(view):
            self.clause([at_least(view, low)])
        if high < self.high(view):
            self.clause([at_most(view, high)])

    def equivalent(self, first: Literal, second: Literal) -> None:
        self.clause([negation(first), second])
        self.clause([first, negation(second)])

    def row(self, coefficients: Mapping[int, int], bound: int, condition: Literal = TRUE) -> None:
        """`condition`, a bound, implies that variables times coefficients are at most `bound`."""
        terms: list[int] = []
        for variable, c in coefficients.items():
            terms += (2 * variable, c) if c > 0 else (2 * variable + 1, -c)
        if len(terms) > TERM:
            self._append_row(self, terms, bound, self._guarded(condition))
        elif terms:
            self.clause([negation(condition), (terms[0] ^ 1, -(bound // terms[1]))])
        elif bound < 0:
            self.clause([negation(condition)])

    def note_row(self, terms: list[int], bound: int, condition: Literal) -> None:
        """One that a propagator enforces. The terms are sides and coefficients in turn."""
        if self.guard == TRUE:
            self._append_row(self._noted, terms, bound, condition)

    def _append_row(self, to: Columns, terms: list[int], bound: int, condition: Literal) -> None:
        to.rows.fromlist([len(to.terms) >> 1, len(terms) >> 1, bound, *condition, self.origin])
        to.terms.fromlist(terms)

    def _guarded(self, condition: Literal) -> Literal:
        """A bound that holds just when both this one and the guard do."""
        guard = self.guard
        if guard == TRUE or condition == TRUE:
            return condition if guard == TRUE else guard
        if (guard, condition) not in self._both:
            both = self._both[guard, condition] = self.new_boolean()
            with self.defining():
                self.clause([both, negation(guard), negation(condition)])
                self.clause([negation(both), guard])
                self.clause([negation(both), condition])
        return self._both[guard, condition]

    def add_rows(
        self, starts: Integers, variables: Integers, coefficients: Integers, bounds: Integers
    ) -> None:
        """Many rows, in each of which variables times coefficients are at most the bound.

        `starts` begins with 0, and ends with the number of terms. No row has a variable twice.
        """
        rows, terms = np.empty((len(bounds), ROW), np.int64), np.empty((starts[-1], TERM), np.int64)
        rows[:, 0], rows[:, 1] = starts[:-1] + len(self.terms) // TERM, starts[1:] - starts[:-1]
        rows[:, 2], rows[:, 3:] = bounds, (*self.guard, self.origin)
        terms[:, 0], terms[:, 1] = 2 * variables + (coefficients < 0), np.abs(coefficients)
        if self.guard == TRUE and len(single := np.flatnonzero(rows[:, 1] == 1)):
            # What is flattened later gains from narrow domains.
            sides, factors = terms[starts[single]].T
            known = factors > 0
            self._restrict_all(sides[known] ^ 1, -(rows[single[known], 2] // factors[known]))
        append(self.rows, rows)
        append(self.terms, terms)

    def _restrict_all(self, sides: Integers, values: Integers) -> None:
        lows = np.frombuffer(self.lows, np.int64)
        before = lows[sides]
        np.maximum.at(lows, sides, values)
        if (lows[sides] + lows[sides ^ 1] > 0).any():
            lows[sides], self.impossible = before, True

    def edge(self, source: View, target: View) -> None:
        """`source <= target`, whatever the guard."""
        self.edges.extend((source[0], target[0], source[1] - target[1], *TRUE, self.origin))

    def relate(self, relation: Relation) -> None:
        if self.guard == TRUE:
            self.relations.append((self.origin, relation))

    def propagator(
        self,
        propagate: Kernel,
        record: Place,
        priority: int,
        watched: Sequence[tuple[Iterable[View], int]],
        explain: Kernel | None = None,
    ) -> None:
        """Add one that wakes at these events of these views. The tag is a view's number."""
        number = len(self.propagators)
        self.propagators.append(Posted(propagate, explain, record, priority, self.guard))
        for views, event in watched:
            words: list[int] = []
            for view in views:
                words += view[0], event, number, EVERYTHING
            if priority == IMMEDIATE:
                words[WAKE - 1 :: WAKE] = range(len(words) // WAKE)
            self.wakes.fromlist(words)
        if self.guard != TRUE:
            self.wakes.extend((self.guard[0], RISE, number, EVERYTHING))

    def linear_rows(self) -> LinearRows:
        """They are not repeated among the edges and the clauses."""
        rows = np.concatenate([matrix(self.rows, ROW), matrix(self._noted.rows, ROW)])
        terms = np.frombuffer(self.terms + self._noted.terms, np.int64).reshape(-1, TERM)
        starts = np.append(0, rows[:, 1].cumsum())
        sides, coefficients, bounds, conditions, origins = map(
            np.ascontiguousarray, (*terms.T, rows[:, 2], rows[:, 3:5], rows[:, 5])
        )
        return LinearRows(starts, sides, coefficients, bounds, conditions, origins)

    def edge_rows(self) -> tuple[Integers, Integers]:
        """The source, target, weight and guard of each, and their origins."""
        edges = matrix(self.edges, EDGE)
        return np.ascontiguousarray(edges[:, :5]), edges[:, 5].copy()

    def unguarded_edges(self) -> Integers:
        """The source, target and weight of each edge that always holds."""
        edges = matrix(self.edges, EDGE)
        return edges[(edges[:, 3] == 0) & (edges[:, 4] == 0), :3]

    def clause_rows(self) -> tuple[Integers, Integers, Integers]:
        """Their sizes, all their literals, and their origins."""
        clauses = matrix(self.clauses, CLAUSE)
        return clauses[:, 1].copy(), matrix(self.literals, LITERAL), clauses[:, 2].copy()

    def opaque(self) -> NDArray[np.bool_]:
        """By variable: whether rows, edges and clauses are not all that constrains it."""
        watched = np.zeros(self.variables, bool)
        watched[np.array(self.wakes[::WAKE], np.int64) >> 1] = True
        watched[list(self.only)] = True
        return watched
