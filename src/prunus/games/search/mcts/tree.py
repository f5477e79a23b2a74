"""A thread's tree: its memory and its upkeep."""

from __future__ import annotations

import ctypes
from typing import Any

from prunus.games.core import abi
from prunus.games.core.abi import WORD
from prunus.games.core.game import CHANCE, Game, after, defines
from prunus.games.core.hidden import everything
from prunus.games.core.limits import MAX_DEPTH, MAX_MOVES, MAX_PLAYERS
from prunus.games.core.options import MCTS
from prunus.games.core.scores import MARGIN
from prunus.games.evaluation.nnue import PLAYOUTS, Nnue
from prunus.games.search.mcts import layout
from prunus.games.search.mcts.kernels.upkeep import find, prune
from prunus.games.search.mcts.layout import BUCKETS, EDGE_SIZE, NODE_SIZE, SLOTS, STEP_SIZE
from prunus.games.search.runtime.networks import has_policy
from prunus.games.search.runtime.plan import Plan, payoff_range
from prunus.native.kernel import native
from prunus.native.memory import Block

_LEAST_BYTES = 4 * MAX_MOVES * EDGE_SIZE
_FULL, _ROOMY = 0.9, 0.5
_BOLDER = 1.4
"""PUCT with estimates wants a greater constant than UCT does."""
_SQUARES = layout.Tree.offset_of("squares")
_COLUMNS: dict[str, tuple[int, Any]] = {
    name: (layout.Edge.offset_of(name), code._type_) for name, code in layout.Edge._fields_
}
_TALLY_BYTES = MAX_MOVES * (MAX_PLAYERS + 1) * WORD
_MOST_IDLE, _MOST_IDLE_BYTES = 4, 8 << 20


class _Memory:
    """Fresh memory costs more than a small search, so that of a small tree serves the next."""

    idle: list[_Memory] = []  # noqa: RUF012 - one pool for the process

    def __init__(self, size: int) -> None:
        self.nodes, self.head = Block(size), Block(_SQUARES + _TALLY_BYTES)
        self.trail, self.firsts = Block(MAX_DEPTH * STEP_SIZE), Block(SLOTS * WORD)
        self.tallies = Block(_TALLY_BYTES)
        self.squares = self.head.bytes[_SQUARES:]
        self.shared = layout.Tree.from_address(self.head.address)
        self.touched = self.moves = 0
        """The most bytes that the nodes have taken, and the moves whose tallies are not blank."""

    @classmethod
    def of(cls, size: int) -> _Memory:
        try:
            memory = cls.idle.pop()
        except IndexError:
            return cls(size)
        return memory if memory.nodes.size == size else cls(size)

    def note_use(self) -> None:
        shared = self.shared
        self.touched = max(self.touched, shared.top - shared.start)
        if shared.root:
            self.moves = max(self.moves, layout.Node.from_address(shared.root).count)

    def clear_tallies(self) -> None:
        size, self.moves = self.moves * (self.shared.width + 1) * WORD, 0
        self.tallies.bytes[:size] = self.squares[:size] = bytes(size)

    def release(self) -> None:
        self.note_use()
        if self.touched <= _MOST_IDLE_BYTES and len(self.idle) < _MOST_IDLE:
            self.idle.append(self)


class Tree:
    """`shared` is the record that the kernels read and write. `game` is the root's position."""

    def __init__(self, plan: Plan, settings: MCTS) -> None:
        self.game, self._rules = plan.game, plan.rules
        memory = self._memory = _Memory.of(max(plan.memory // plan.threads, _LEAST_BYTES))
        self._buckets = Block(BUCKETS * WORD) if plan.is_hidden else None
        self._fewest_visits, self._can_shrink = 1, True
        self.address, shared = memory.head.address, memory.shared
        self.shared, stamp = shared, shared.stamp  # A later stamp outdates all the `firsts`.
        memory.clear_tallies()
        memory.head.bytes[:_SQUARES] = bytes(_SQUARES)
        shared.start = shared.top = memory.nodes.address
        shared.end = shared.start + memory.nodes.size
        shared.trail, shared.firsts = memory.trail.address, memory.firsts.address
        shared.tallies, shared.stamp = memory.tallies.address, stamp + MAX_PLAYERS
        shared.buckets = self._buckets.address if self._buckets else 0
        shared.width, shared.ranked = plan.width, plan.scale != MARGIN
        shared.least, shared.most = payoff_range(plan.game)
        shared.bounded, shared.source = plan.uses_bounds, plan.source
        shared.playout_source = abi.PLAYOUT if "playout_move" in plan.hooks else shared.source
        shared.exploration, shared.rave = settings.exploration, settings.rave
        shared.prior, shared.lowest = settings.prior, 1.0
        if isinstance(plan.weights, Nnue):
            self._follow(plan.weights, plan)

    def _follow(self, network: Nnue, plan: Plan) -> None:
        shared, shape = self.shared, network.shape
        shared.guided = plan.options.move_priority and has_policy(plan.game, network)
        shared.estimates = network.search != PLAYOUTS
        shared.temperature = shape.unit if shared.ranked and not shape.squashed else 0
        if shared.guided and shared.estimates:
            shared.exploration, shared.rave = _BOLDER * shared.exploration, 0

    def __del__(self) -> None:
        if memory := vars(self).get("_memory"):
            memory.release()

    @property
    def root(self) -> layout.Node:
        return layout.Node.from_address(self.shared.root)

    @property
    def is_full(self) -> bool:
        return self._can_shrink and self._fill() >= _FULL

    def edges(self, node: layout.Node) -> int:
        """The address of the first."""
        return node.address + NODE_SIZE + self.shared.width * WORD

    def payoffs(self, node: layout.Node) -> tuple[float, ...]:
        return tuple((ctypes.c_double * self.shared.width).from_address(node.address + NODE_SIZE))

    def tallies(self) -> tuple[bytes, bytes]:
        """A row for each move of the root: a count and each player's rewards; and their squares."""
        size = self.root.count * (self.shared.width + 1) * WORD
        return self._memory.tallies.bytes[:size].tobytes(), self._memory.squares[:size].tobytes()

    def column(self, node: layout.Node, name: str) -> list[Any]:
        """One field of all of a node's edges."""
        start, (offset, code) = self.edges(node) - self.shared.start, _COLUMNS[name]
        edges = self._memory.nodes.bytes[start : start + node.count * EDGE_SIZE].cast(code)
        return edges[offset // edges.itemsize :: EDGE_SIZE // edges.itemsize].tolist()

    def trail(self) -> list[layout.Step]:
        return list((layout.Step * self.shared.length).from_address(self.shared.trail))

    def move_root(self, game: Game, key: int) -> None:
        """Keep what is known of a position below the root, or else start again."""
        shared = self.shared
        self._memory.note_use()
        self._memory.clear_tallies()
        found = shared.root and native(find).call(self.address, key)
        # A game's own keys may equate mirror images, whose moves come in another order.
        is_exact = self._rules.compiled and not defines(game, "key")
        if found and (is_exact or everything(self._position_at(found)) == everything(game)):
            shared.root = found
        else:
            shared.root, shared.top, shared.lowest, shared.highest = 0, shared.start, 1.0, 0.0
        self.game, self._fewest_visits, self._can_shrink = game, 1, True
        shared.simulations = shared.deepest = 0

    def _position_at(self, address: int) -> Game:
        indices, position = [], self.game
        while address != self.shared.root:
            node = layout.Node.from_address(address)
            indices.append(node.index)
            address = node.parent
        for index in reversed(indices):
            if position.player == CHANCE:
                position = after(position, self._rules.moves(position, abi.EVENTS)[index][0])
            else:
                position = after(position, self._rules.moves(position, self.shared.source)[index])
        return position

    def make_room(self) -> None:
        """If the tree is nearly full, drop its least visited nodes."""
        if not self.is_full:
            return
        self._memory.note_use()
        while True:
            native(prune).call(self.address, self._fewest_visits)
            if self._fill() <= _ROOMY:
                return
            if self._fewest_visits > self.root.visits:
                self._can_shrink = False  # All that is left is proofs.
                return
            self._fewest_visits *= 2

    def _fill(self) -> float:
        return float((self.shared.top - self.shared.start) / self._memory.nodes.size)


class Forest:
    """The trees that a `Searcher` keeps from one move to the next."""

    def __init__(self) -> None:
        self._trees: list[Tree] = []
        self._meaning: object = None

    def take(self, meaning: object) -> list[Tree]:
        """Hand the trees over, if they were grown for the same rules and settings."""
        trees, self._trees = self._trees, []
        return trees if meaning == self._meaning else []

    def keep(self, trees: list[Tree], meaning: object) -> None:
        self._trees, self._meaning = trees, meaning
