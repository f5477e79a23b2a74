"""Collecting nodes, and laying them out in the memory of one search."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from prunus.csp.engine.budget import Budget
from prunus.csp.model.domain import Domain, Integers
from prunus.csp.model.problem import Problem
from prunus.csp.model.sparse import Matrix, distinct
from prunus.csp.search.local.records import (
    ABSOLUTE,
    DISTANCE,
    MAX_VIOLATION,
    SUM,
    UNBOUNDED,
    VIOLATION,
    Change,
    Changes,
    IndexSet,
    Network,
    Node,
    Operand,
    Use,
    Values,
    squash,
)
from prunus.native.kernel import native
from prunus.native.memory import address_of, records
from prunus.native.structs import WORD, Struct

S = TypeVar("S", bound=Struct)

_ORDINARY_MOVE = 32
"""Room for the changes of any move, unless a constraint asks for more."""

Terms = Integers
"""A row for each term, with the columns of `Term`. A million of them need no objects."""


@cache
class Arena:
    """Owns arrays and hands out their addresses. Unlike an `Image`, it never copies a large one."""

    def __init__(self) -> None:
        self._arrays: list[NDArray[Any]] = []

    def hold(self, array: NDArray[Any]) -> int:
        self._arrays.append(array)
        return address_of(array)

    def zeros(self, count: int, item: Any = np.int64) -> int:
        return self.hold(np.zeros(count, item))

    def words(self, values: ArrayLike) -> int:
        return self.hold(np.ascontiguousarray(values, np.int64))

    def record(self, kind: type[S], **fields: Any) -> S:
        record = kind(self.zeros(kind.SIZE // WORD))
        for name, value in fields.items():
            setattr(record, name, value)
        return record

    def empty_set(self, limit: int) -> IndexSet:
        items, places = self.zeros(limit, np.int32), self.zeros(limit, np.int32)
        return self.record(IndexSet, items=items, places=places)

    def full_set(self, limit: int) -> IndexSet:
        items = np.arange(limit, dtype=np.int32)
        return self.record(
            IndexSet, size=limit, items=self.hold(items), places=self.hold(items + 1)
        )

    def changes(self, capacity: int) -> Changes:
        return self.record(Changes, capacity=capacity, items=self.hold(records(Change, capacity)))


class Term(NamedTuple):
    """`factor` times a node's value, plus `offset`. It lies in `low..high`."""

    node: int
    factor: int
    offset: int
    low: int
    high: int

    def scaled(self, factor: int, offset: int = 0) -> Term:
        """The factor is not zero."""
        node, own_factor, own_offset, low, high = self
        if factor < 0:
            low, high = high, low
        low, high = low * factor + offset, high * factor + offset
        return Term(node, own_factor * factor, own_offset * factor + offset, low, high)


NODE, FACTOR, OFFSET, LOW, HIGH = range(len(Term._fields))


def rows_of(terms: Sequence[Term]) -> Terms:
    return _matrix(terms, len(Term._fields))


def _matrix(rows: Sequence[tuple[int, ...]], width: int) -> Integers:
    """`np.array` is slow on named tuples."""
    return np.fromiter(chain.from_iterable(rows), np.int64, len(rows) * width).reshape(-1, width)


class _Draft(NamedTuple):
    """The fields of a `Node` that are known before the layout is."""

    kind: int
    level: int
    arity: int
    low: int
    high: int
    total: int = 0
    least: int = 0
    most: int = 0
    state: int = 0
    kernel: int = 0
    share: int = 0


class Builder:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        self.arena = Arena()
        self.longest_move = _ORDINARY_MOVE
        self._problem, self._budget = problem, budget
        self._first = len(problem.indices)
        self._drafts: list[_Draft] = []
        self._blocks: list[Terms] = []
        self._loose: list[Term] = []
        self._rows: list[tuple[Integers, Terms]] = []
        """Drafts and operands of roots that come in bulk. They follow all other nodes."""
        self._roots: dict[int, None] = {}
        self._shared: dict[tuple[object, ...], Term] = {}
        self._zero = self.add(SUM, [], 0, 0)

    def constant(self, value: int) -> Term:
        return Term(self._zero.node, 1, value, value, value)

    def add(self, kind: int, operands: Sequence[Term], low: int, high: int, **fields: int) -> Term:
        self._loose += operands
        level = self._level_above([term.node for term in operands])
        return self._append(_Draft(kind, level, len(operands), low, high, **fields))

    def add_kernel(
        self,
        kernel: Callable[..., int],
        operands: Terms,
        state: Struct | None = None,
        *,
        kind: int = VIOLATION,
        high: int = MAX_VIOLATION,
        **fields: int,
    ) -> Term:
        """A node with a kernel of its own, which is compiled only now that a model needs it."""
        with self._budget.paused():
            fields.update(kernel=native(kernel).address, state=state.address if state else 0)
        self._blocks += [rows_of(self._loose), operands] if self._loose else [operands]
        self._loose = []
        sources = operands[:, NODE]
        level = self._level_above(sources[sources >= self._first].tolist())
        return self._append(_Draft(kind, level, len(operands), 0, high, **fields))

    def of_total(
        self, kind: int, terms: Iterable[Term], least: int = -UNBOUNDED, most: int = UNBOUNDED
    ) -> Term:
        """A function of the sum of some terms. Equal ones share a node."""
        varying, constant = [], 0
        for term in terms:
            if term.low == term.high:
                constant += term.low
            else:
                varying.append(term)
        if kind == SUM and len(varying) < 2:
            return varying[0].scaled(1, constant) if varying else self.constant(constant)
        key = kind, constant, least, most, *varying
        if key not in self._shared:
            low = constant + sum(term.low for term in varying)
            high = constant + sum(term.high for term in varying)
            bounds = _bounds(kind, low, high, least, most)
            self._shared[key] = self.add(
                kind, varying, *bounds, total=constant, least=least, most=most
            )
        return self._shared[key]

    def require(self, violation: Term) -> None:
        if violation.high:
            if violation.node <= self._zero.node or (violation.factor, violation.offset) != (1, 0):
                violation = self.of_total(DISTANCE, [violation], most=0)
            self._roots[violation.node] = None

    def require_rows(self, matrix: Matrix, terms: Terms, least: int, most: int) -> None:
        """Each row lies in `least..most`. `terms` stand for its variables, and are overwritten."""
        factors, rising = matrix.coefficients, matrix.coefficients > 0
        lows = matrix.totals(factors * np.where(rising, terms[:, LOW], terms[:, HIGH]))
        highs = matrix.totals(factors * np.where(rising, terms[:, HIGH], terms[:, LOW]))
        worst = np.maximum(least - lows - matrix.constants, highs + matrix.constants - most)
        terms[:, FACTOR] *= factors
        terms[:, OFFSET] *= factors
        distances, places = np.unique(worst.clip(0), return_inverse=True)
        columns: dict[str, Any] = {
            "kind": DISTANCE,
            "level": self._level_above(
                distinct(terms[terms[:, NODE] >= self._first, NODE]).tolist()
            ),
            "arity": matrix.lengths,
            "high": np.array(list(map(squash, distances.tolist())))[places],
            "total": matrix.constants,
            "least": least,
            "most": most,
        }
        drafts = np.zeros((len(matrix), len(_Draft._fields)), np.int64)
        for name, column in columns.items():
            drafts[:, _Draft._fields.index(name)] = column
        self._rows.append((drafts, terms))

    def finish(self, seed: int) -> Network:
        single = _matrix(self._drafts, len(_Draft._fields))
        drafts = np.concatenate([single, *(drafts for drafts, _ in self._rows)])
        self._blocks += [rows_of(self._loose), *(terms for _, terms in self._rows)]
        self._rows = []
        arena, count = self.arena, self._first + len(drafts)
        roots = np.append(
            np.fromiter(self._roots, np.int64), np.arange(self._first + len(single), count)
        )
        nodes = records(Node, count)
        base = arena.hold(nodes)
        nodes["index"] = np.arange(count)
        self._fill_variables(nodes)
        for name, column in zip(_Draft._fields, drafts.T, strict=True):
            nodes[name][self._first :] = column
        del single, drafts, column
        nodes["weight"][roots] = 1
        self._link(nodes, base)
        return arena.record(
            Network,
            nodes=base,
            node_count=count,
            variable_count=self._first,
            stale=arena.zeros(int(nodes["level"].max()) + 1),
            roots=arena.words(roots),
            root_count=len(roots),
            violated=arena.empty_set(count),
            plan=arena.changes(self.longest_move),
            trail=arena.changes(self.longest_move),
            random=seed,
        )

    def _level_above(self, nodes: list[int]) -> int:
        first = self._first
        return 1 + max([self._drafts[x - first].level for x in nodes if x >= first], default=0)

    def _append(self, draft: _Draft) -> Term:
        self._budget.check()
        self._drafts.append(draft)
        return Term(self._first + len(self._drafts) - 1, 1, 0, draft.low, draft.high)

    def _fill_variables(self, nodes: np.ndarray) -> None:
        known: dict[Domain, int] = {}
        states, lows, highs = nodes["state"], nodes["low"], nodes["high"]
        for domain, run in self._problem.variables.runs(self._problem.indices):
            self._budget.check()
            if domain not in known:
                known[domain] = self._values(domain).address
            states[run], lows[run], highs[run] = known[domain], domain.codes[0], domain.codes[-1]

    def _values(self, domain: Domain) -> Values:
        codes = domain.codes
        if isinstance(codes, range):
            return self.arena.record(Values, size=len(codes), first=codes.start, step=codes.step)
        return self.arena.record(Values, size=len(codes), listed=self.arena.words(codes))

    def _link(self, nodes: np.ndarray, base: int) -> None:
        """Lay out the operands in the order of their nodes, and the uses by their sources."""
        blocks, self._blocks = self._blocks, []
        arities = nodes["arity"].astype(np.int64)
        firsts = arities.cumsum() - arities
        operands = records(Operand, arities.sum())
        for name, column in (("source", NODE), ("factor", FACTOR), ("offset", OFFSET)):
            np.concatenate([block[:, column] for block in blocks], out=operands[name])
            self._budget.check()
        del blocks
        nodes["operands"] = self.arena.hold(operands) + firsts * Operand.SIZE

        counts = np.bincount(operands["source"], minlength=len(nodes))
        order = operands["source"].argsort(kind="stable")
        self._budget.check()
        targets = np.repeat(np.arange(len(nodes)), arities)[order]
        uses = records(Use, len(operands))
        uses["factor"], uses["slot"] = operands["factor"][order], order - firsts[targets]
        self._budget.check()
        uses["target"] = base + targets * Node.SIZE
        operands["source"] = base + operands["source"] * Node.SIZE
        nodes["use_count"] = counts
        nodes["uses"] = self.arena.hold(uses) + (counts.cumsum() - counts) * Use.SIZE


def _bounds(kind: int, low: int, high: int, least: int, most: int) -> tuple[int, int]:
    """Of a function of a total that lies in `low..high`."""
    if kind == SUM:
        return low, high
    if kind == ABSOLUTE:
        return max(0, low, -high), max(-low, high)
    return 0, (squash(max(0, least - low, high - most)) if kind == DISTANCE else 1)
