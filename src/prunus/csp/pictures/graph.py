"""The constraint graph: which variables the constraints tie together."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import combinations, product

import numpy as np

from prunus.csp.model.constraints.linear import LinearRows, conjuncts_of
from prunus.csp.model.domain import Integers
from prunus.csp.model.errors import ModelError
from prunus.csp.model.logic import And
from prunus.csp.model.problem import Constraint, component_labels, constraint_of, scopes_in
from prunus.csp.model.variables import Block, Variable, Variables
from prunus.drawing.dot import quoted

MAX_NAMES = 5_000_000
MAX_EDGES = 1_000_000
MAX_DOT_LINES = 200_000


class GraphConstraint:
    """One call of `require` or `prefer`, as `Graph.constraints` lists it.

    Attributes:
        soft: Whether it came from `prefer`.
    """

    def __init__(self, graph: Graph, constraint: Constraint, soft: bool) -> None:
        self._graph, self._constraint, self.soft = graph, constraint, soft

    @property
    def name(self) -> str:
        """The name that it was given, or else its text."""
        return self._constraint.name

    @property
    def variables(self) -> list[str]:
        """The names of its variables, in the order of declaration."""
        return self._graph._named(self._constraint.scope)

    @property
    def scopes(self) -> list[list[str]]:
        """The variables of each of the conditions that were given together, in a list or by `&`."""
        return [self._graph._named(part.scope) for part in self._parts]

    @cached_property
    def _parts(self) -> list[Constraint]:
        whole = self._constraint
        if type(whole.condition) not in (And, LinearRows):
            return [whole]
        return [constraint_of(part, whole) for part in conjuncts_of(whole.condition)]

    def __repr__(self) -> str:
        return f"<{'soft ' * self.soft}constraint {self.name!r}>"


class Graph:
    """A model's constraint graph, as it stood at `Model.graph()`.

    Variables are given by name and in the order of declaration. Two are neighbours if one
    condition, hard or soft, has both. Conditions that were given together, in a list or by `&`,
    count separately, and the objective connects nothing. Whatever names variables raises a
    `ModelError` if the model has over 5,000,000.

    Attributes:
        constraints: A tuple with an item for each `require`, and then for each `prefer`. An item
            has a `name`, the names of its `variables`, the `scopes` of its separate conditions, and
            whether it is `soft`.
    """

    def __init__(
        self, variables: Variables, hard: list[Constraint], soft: list[Constraint]
    ) -> None:
        self._owner, self._blocks, self._size = variables, list(variables.blocks), len(variables)
        self.constraints = tuple(
            [GraphConstraint(self, constraint, soft=False) for constraint in hard]
            + [GraphConstraint(self, constraint, soft=True) for constraint in soft]
        )

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The name of every single variable, such as `x` or `q[3]`."""
        _require_at_most(MAX_NAMES, self._size, "variables to name")
        return tuple(name for block in self._blocks for name in _names(block))

    def neighbours(self, variable: Variable | str) -> list[str]:
        """The other variables of the conditions that have this one.

        Args:
            variable: A single variable, or its name.

        Returns:
            Their names.

        Raises:
            ModelError: It is not a single variable of this graph.
        """
        index = self._index(variable)
        members, scopes = self._memberships
        start, stop = members.searchsorted([index, index + 1])
        found = np.unique(np.concatenate([[index], *(self._scopes[i] for i in scopes[start:stop])]))
        return self._named(found[found != index])

    def edges(self) -> list[tuple[str, str]]:
        """Each pair of neighbours, once.

        Returns:
            Pairs of names, with the earlier variable first.

        Raises:
            ModelError: The conditions hold over 1,000,000 pairs.
        """
        pairs = sum(math.comb(len(scope), 2) for scope in self._scopes)
        _require_at_most(MAX_EDGES, pairs, "pairs of variables in its constraints")
        edges = {pair for scope in self._scopes for pair in combinations(scope.tolist(), 2)}
        return [(self.variables[a], self.variables[b]) for a, b in sorted(edges)]

    def components(self) -> list[list[str]]:
        """The groups of variables that no condition connects with one another.

        Returns:
            A list of names for each group. A variable with no neighbour is a group of its own.
        """
        groups: dict[int, list[str]] = {}
        names = self.variables
        labels = component_labels(self._size, *scopes_in([], *self._scopes))
        for name, label in zip(names, labels.tolist(), strict=True):
            groups.setdefault(label, []).append(name)
        return list(groups.values())

    def to_dot(self) -> str:
        """The graph in the DOT language of Graphviz.

        A condition on two variables is an edge, and any other is a box. Soft ones are dashed.

        Returns:
            The text of a DOT file.

        Raises:
            ModelError: There are over 200,000 nodes and edges.
        """
        parts = [(part, whole.soft) for whole in self.constraints for part in whole._parts]
        length = sum(1 if len(part.scope) == 2 else 1 + len(part.scope) for part, _ in parts)
        _require_at_most(MAX_DOT_LINES, self._size + length, "nodes and edges to draw")
        lines = [f"v{index} [label={quoted(name)}]" for index, name in enumerate(self.variables)]
        for number, (part, soft) in enumerate(parts):
            looks = f"label={quoted(part.name)}{', style=dashed' * soft}"
            if len(part.scope) == 2:
                lines.append(f"v{part.scope[0]} -- v{part.scope[1]} [{looks}]")
            else:
                lines.append(f"c{number} [{looks}, shape=box]")
                lines += [f"c{number} -- v{index}" for index in part.scope.tolist()]
        return "\n".join(["graph constraints {", *(f"  {line};" for line in lines), "}"])

    def to_svg(self) -> str:
        """A picture of the variables with their domains, and of the conditions between them.

        Returns:
            The text of an SVG file.

        Raises:
            ModelError: There are over 100 variables or 2,000 conditions, or over 150 conditions to
                draw on more than two variables.
        """
        # Every program imports this module, and few draw.
        from prunus.csp.pictures.network import NetworkScene
        from prunus.csp.pictures.scene import Moment
        from prunus.drawing.markup import joined

        scene = NetworkScene(self)
        slots = [markup for _, _, markup in scene.slots(Moment())]
        return str(replace(scene.backdrop, body=joined(scene.backdrop.body, slots)).standalone())

    def _repr_svg_(self) -> str | None:
        with suppress(ModelError):  # Too large to draw, it shows its `repr`.
            return self.to_svg()
        return None

    def __repr__(self) -> str:
        return f"<Graph of {self._size:,} variables and {len(self.constraints):,} constraints>"

    @cached_property
    def _scopes(self) -> list[Integers]:
        """Those that connect variables, each once."""
        scopes = (part.scope for whole in self.constraints for part in whole._parts)
        return list({scope.tobytes(): scope for scope in scopes if len(scope) > 1}.values())

    @cached_property
    def _memberships(self) -> tuple[Integers, Integers]:
        """The variables of all the scopes, sorted, and beside each the number of its scope."""
        members = np.concatenate([np.empty(0, np.int64), *self._scopes])
        lengths = np.array([len(scope) for scope in self._scopes], np.int64)
        order = np.argsort(members, kind="stable")
        return members[order], np.repeat(np.arange(len(lengths)), lengths)[order]

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.variables)}

    def _index(self, variable: Variable | str) -> int:
        if isinstance(variable, Variable):
            if self._owner.includes(variable.owner) and variable.index < self._size:
                return variable.index
        elif isinstance(variable, str) and variable in self._by_name:
            return self._by_name[variable]
        raise ModelError(f"{variable!r} is not a single variable of this graph")

    def _named(self, indices: Integers) -> list[str]:
        return list(map(self.variables.__getitem__, indices.tolist()))


def _names(block: Block) -> Iterable[str]:
    """What `Block.name_of` gives for each, several times as fast."""
    if not block.shape or block.start == block.stop:
        return [block.name] * (block.stop - block.start)
    if block.keys is not None:
        return map(block.name_of, range(block.start, block.stop))
    places = product(*(map(str, range(n)) for n in block.shape))
    return (f"{block.name}[{', '.join(place)}]" for place in places)


def _require_at_most(limit: int, size: int, what: str) -> None:
    if size > limit:
        raise ModelError(f"the graph has {size:,} {what}, more than the limit of {limit:,}")
