"""One pass over the rules. It runs them on shapes in place of values, and writes code as it goes.

The modules for each kind of construct call each other through this class.
"""

from __future__ import annotations

import ast
import sysconfig
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from types import FunctionType
from typing import Any, NoReturn

from prunus.compiler.cache.assumptions import Assumptions, contents, global_name
from prunus.compiler.codegen.emitter import Host, Use
from prunus.compiler.codegen.flow import Flow
from prunus.compiler.codegen.ir import Function
from prunus.compiler.frontend import calls, expressions, statements
from prunus.compiler.frontend.outlining import LARGE, TOO_LARGE, Instance
from prunus.compiler.frontend.scopes import Scope, local_names
from prunus.compiler.introspection import Marker
from prunus.compiler.objects import attributes, comparisons, operators, subscripts
from prunus.compiler.objects.state import State
from prunus.compiler.prelude import builtins as prelude
from prunus.compiler.prelude import deques, dicts, sets, text
from prunus.compiler.prelude import ndarray as array_prelude
from prunus.compiler.prelude import numbers as numbers_prelude
from prunus.compiler.prelude import stdlib as stdlib_prelude
from prunus.compiler.signals import (
    DeadEnd,
    Obstacle,
    Restart,
    TooLargeError,
    UnsupportedError,
)
from prunus.compiler.types.cells import Decisions, Knowledge
from prunus.compiler.types.sorts import options_of
from prunus.compiler.types.values import UNBOUND, Closure, Stream, Value, parts

_PRELUDES = (prelude, stdlib_prelude, array_prelude, text, sets, dicts, deques, numbers_prelude)
_INSTALLED = (sysconfig.get_path("purelib"), sysconfig.get_path("stdlib"))
_MOST_SCOPES = 10_000
"""The calls that one pass may write out. Each level of helpers can multiply them."""
_SCOPES_PER_LOOK = 16
_STACK_PER_CALL = 1024
"""What a recursive function may keep on the stack, which is small in a thread."""


class Translator(Flow):
    OWN_MODULES = frozenset(module.__name__ for module in _PRELUDES)
    """Obstacles in these are reported at the user's line that led there."""
    COSTLY_MODULES = frozenset(module.__name__ for module in (text, sets, dicts))

    def __init__(
        self,
        state: State,
        decisions: Decisions,
        knowledge: Knowledge,
        assumptions: Assumptions,
        host: Host,
    ) -> None:
        super().__init__(decisions, knowledge, host)
        self.state, self.assumptions = state, assumptions
        self.scope: Scope | None = None
        self.routines: dict[Hashable, str] = {}
        self.instances: dict[Hashable, Instance] = {}
        self.defining: list[ast.AST] = []
        """The functions that are being written as functions of their own."""
        self.copies = 1
        """How many times the code in hand is being written, because loops are unrolled."""
        self.depth = "0"
        """The register that counts recursive calls."""
        self.levels: dict[Hashable, set[int]] = {}
        """The sites at which each recursive generator has been written out inside itself."""
        self.managers: set[FunctionType] = set()
        """The generators behind `contextmanager`, which always run to their end."""
        self.unordered = 0
        """How many sets and dicts have been run over in any order."""
        self.set_order_at = "", 0
        """Where the hook in hand first runs over a set in some order."""
        self.is_thorough = False
        """Whether to go on past obstacles, only to find the others."""
        self._scopes = 0
        self.crashed_at: tuple[str, int] | None = None
        self.refusals: list[Obstacle] = []
        """The obstacles of the functions that are finished."""

    inline = calls.inline
    evaluate = expressions.evaluate
    evaluate_for_effects = expressions.evaluate_for_effects
    in_any_order = expressions.in_any_order
    borrowed = expressions.borrowed
    truth = operators.truth
    execute = statements.execute
    bind = statements.bind
    attribute = attributes.get_attribute
    attribute_or = attributes.attribute_or
    special = attributes.special
    class_member = attributes.class_member
    compare = comparisons.compare
    equal = comparisons.equal
    item = subscripts.get_item

    def call(self, callee: Value, /, *arguments: Value, **named: Value) -> Value:
        return calls.call(self, callee, arguments, named)

    def define(self, header: str, key: Hashable, body: Callable[[], None], depth: str = "0") -> Use:
        """Write a function of its own, and then go on with the current one."""
        place = self.file, self.line
        outer = self.f, self.variables, self.scope, self.copies, self.depth, self.stack_limit
        self.f, self.variables, self.scope = Function(self.module, header), {}, None
        self.copies, self.depth = 1, depth
        if depth != "0":
            self.stack_limit = _STACK_PER_CALL
        flow = self.obstacles, self.handlers, self.uses, self._jumps
        self.obstacles, self.handlers, self.uses, self._jumps = [], (), Use.NONE, []
        sites = self.knowledge.sites
        with self.within(sites.setdefault(key, len(sites) + 1)), suppress(DeadEnd):
            self.region(lambda end: body())
            self.f.do("ret i64 0")
        self.f.finish()
        self.refusals += self.obstacles
        uses = self.uses
        self.obstacles, self.handlers, self.uses, self._jumps = flow
        self.f, self.variables, self.scope, self.copies, self.depth, self.stack_limit = outer
        self.file, self.line = place
        return uses

    @property
    def here(self) -> Scope:
        assert self.scope is not None
        return self.scope

    @property
    def is_in_rules(self) -> bool:
        """Whether the code in hand is the user's, and not a prelude or a library that they call."""
        function = self.here.function
        if function.__module__ in self.OWN_MODULES:
            return False
        return self.file.startswith(_INSTALLED) or not function.__code__.co_filename.startswith(
            _INSTALLED
        )

    def locate(self, node: ast.AST) -> None:
        if self.is_in_rules:
            self.file = self.here.function.__code__.co_filename
            self.line = getattr(node, "lineno", self.line)

    def _watch_size(self) -> None:
        size = self.module.size + sum(len(block.lines) for block in self.f.blocks)
        if self._scopes > _MOST_SCOPES or size > (TOO_LARGE if self.is_frugal else 2 * LARGE):
            raise TooLargeError

    @contextmanager
    def new_scope(
        self, node: ast.AST, function: FunctionType, parent: Scope | None
    ) -> Iterator[Scope]:
        self._scopes += 1
        if self._scopes % _SCOPES_PER_LOOK == 0:
            self._watch_size()
        scope = Scope(self.site(node), node, function, parent, self.scope)
        for name in local_names(node):
            self.variables.pop((scope.site, name), None)
            if (node, name) in self.decisions.kept:
                self.variables[scope.site, name] = UNBOUND
        with self._in(scope), self.within(scope.site):
            self.locate(node)
            yield scope

    @contextmanager
    def _in(self, scope: Scope | None) -> Iterator[None]:
        outer = self.scope, self.file, self.line
        self.scope = scope
        try:
            yield
        except UnsupportedError as error:
            error.obstacle = self.located(error.obstacle)
            raise
        except DeadEnd:
            raise
        except Exception:
            self.crashed_at = self.crashed_at or (self.file, self.line)
            raise
        finally:
            self.scope, file, line = outer
            if self.scope is not None:
                self.file, self.line = file, line

    def resumed(self, body: Callable[[Value], object]) -> Callable[[Value], object]:
        """Make `body` run in the current scope, whichever generator or function it is handed to."""
        scope, file, line, handlers = self.scope, self.file, self.line, self.handlers

        def resume(value: Value) -> None:
            with self._in(scope), self.within(self.site(("resumed", self.line))):
                if scope is not None:
                    self.file, self.line = file, line
                inner, self.handlers = self.handlers, handlers
                try:
                    body(value)
                finally:
                    self.handlers = inner

        return resume

    def release(self, scope: Scope, result: Value) -> None:
        """Forget a finished scope's variables, unless its result may still read them."""
        if not any(isinstance(part, Closure | Stream) for part in parts(result)):
            for name in local_names(scope.node):
                self.variables.pop((scope.site, name), None)

    def assign(self, name: str, value: Value) -> None:
        owner = self.here.owner(name)
        if owner is None:
            raise UnsupportedError(f"`{name}` is outside the position", "keep it in an attribute")
        self.effects += owner is not self.scope
        self.variables[owner.site, name] = value

    def look_up(self, name: str) -> Value:
        owner = self.here.owner(name)
        if owner is None:
            found = self._outer(self.here.function, self.here.mangled(name))
            return self.fail() if found is Marker.ABSENT else self.state.known(self, found)
        if (owner.site, name) not in self.variables:
            if (owner.node, name) in self.decisions.kept:
                raise UnsupportedError(f"`{name}` is read after its function has returned")
            self.decisions.kept.add((owner.node, name))
            raise Restart
        return self.assigned(self.read_variable((owner.site, name)))

    def assigned(self, value: Value) -> Value:
        """Fail where a variable or an attribute has no value yet."""
        if any(part == UNBOUND for part in options_of(value)):
            return self.split(value, lambda option: self.fail() if option == UNBOUND else option)
        return value

    def _outer(self, function: FunctionType, name: str) -> Any:
        free = function.__code__.co_freevars
        if function.__module__ in self.OWN_MODULES:
            cells = dict(zip(free, function.__closure__ or (), strict=True))
            return (
                contents(cells[name]) if name in cells else global_name(function.__globals__, name)
            )
        if name in free and function.__closure__:
            cell = function.__closure__[free.index(name)]
            return self.assumptions.read(contents, cell)
        return self.assumptions.read(global_name, function.__globals__, name)

    def change_constant(self, obj: object) -> NoReturn:
        self.lattice.unfreeze(frozenset({self.knowledge.origins.get(id(obj), "")}))
