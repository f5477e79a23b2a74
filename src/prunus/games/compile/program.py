"""Compiling a game: passes until the shapes settle, then machine code."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from prunus.games import abi
from prunus.games.compile.assumptions import Assumptions
from prunus.games.compile.cells import Decisions, Knowledge
from prunus.games.compile.emitter import Fault
from prunus.games.compile.hooks import Hooks, Wanted
from prunus.games.compile.signals import Restart, UnsupportedError
from prunus.games.compile.state import Layout, State
from prunus.games.compile.translator import Translator
from prunus.games.compile.values import Value
from prunus.games.game import Game
from prunus.native.machine import Library

_MOST_PASSES = 60
_MOST_RESTARTS = 200


@dataclass(frozen=True, eq=False)
class Program:
    library: Library
    layout: Layout
    move_shape: Value | None
    move_size: int
    faults: Sequence[Fault]
    """By the number that a failed hook leaves in `worker.site`."""

    def install(self, shared: abi.Worker) -> None:
        hooks = self.library.addresses
        shared.advance, shared.inspect, shared.estimate = (
            hooks["advance"],
            hooks["inspect"],
            hooks["estimate"],
        )
        shared.lists[:] = [hooks.get(method, 0) for method in abi.SOURCES]
        shared.prioritise, shared.move_size = hooks.get("prioritise", 0), self.move_size


def compile_rules(
    samples: Sequence[Game], wanted: Wanted, decisions: Decisions, assumptions: Assumptions
) -> Program:
    """Compile the rules of `samples[0]`, or raise `UnsupportedError`."""
    for _ in range(_MOST_RESTARTS):
        try:
            t, hooks = _settle(samples, wanted, decisions, assumptions)
        except Restart:
            continue
        except RecursionError:
            break
        text = t.module.text()
        # The text says all there is to the code, so the cache cannot serve edited rules.
        library = Library([text], hooks.names, lambda: text)
        return Program(library, t.state.layout(), hooks.move_shape, hooks.move_size, list(t.faults))
    raise UnsupportedError("the rules are too intricate to compile", "simplify their data")


def _settle(
    samples: Sequence[Game], wanted: Wanted, decisions: Decisions, assumptions: Assumptions
) -> tuple[Translator, Hooks]:
    knowledge = Knowledge()
    state = State(samples, decisions, knowledge)
    for _ in range(_MOST_PASSES):
        knowledge.changed = False
        t = Translator(state, decisions, knowledge, assumptions)
        hooks = Hooks(t, wanted)
        hooks.write()
        if not knowledge.changed:
            if t.refusals:
                first = t.refusals[0]
                raise UnsupportedError(first.problem, first.cure, first.file, first.line)
            return t, hooks
    raise UnsupportedError(
        "the types of the rules' data do not settle", "nest tuples and lists less"
    )
