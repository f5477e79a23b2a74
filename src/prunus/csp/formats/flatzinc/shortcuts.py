"""Reading the items that make up most of a compiled file, each by one regular expression.

Whatever is unusual or wrong is left where it is. The parser then reads it, or says what is wrong.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import repeat
from typing import Any

import numpy as np

from prunus.csp.formats.flatzinc.lexicon import Lexicon
from prunus.csp.formats.flatzinc.predicates import mistake_in
from prunus.csp.formats.flatzinc.program import (
    BOOLEANS,
    INTEGERS,
    MAX_VARIABLES,
    Call,
    Constants,
    Output,
    Program,
    Slab,
    Var,
    is_bounded,
)
from prunus.csp.formats.flatzinc.tokens import INTEGER, SET, Tokens
from prunus.csp.model.domain import Integers
from prunus.csp.model.sparse import Matrix

_NAME = r"[A-Za-z_]\w*+"
_ARGUMENT = rf"[\w.-]++|\[[\w, .-]*+\]|{SET}"
_DECLARATION = re.compile(
    rf"\s*+var (bool|int|{INTEGER}\.\.{INTEGER}|{SET}): ({_NAME})((?: *+:: *+{_NAME})*+) *+;",
    re.ASCII,
)
_CONSTRAINT = re.compile(
    rf"(\s*+)constraint ({_NAME})\("
    rf"({_ARGUMENT})(?:, ?({_ARGUMENT}))?+(?:, ?({_ARGUMENT}))?+(?:, ?({_ARGUMENT}))?+\)"
    rf"(?: *+:: *+(?:defines_var\(({_NAME})\)|{_NAME}))* *+;",
    re.ASCII,
)
"""Only a few global constraints have more arguments."""

_ROWS = re.compile(
    rf"(\s*+)constraint int_lin_(le|eq)\((\[{INTEGER}(?:, ?{INTEGER})*+\]|{_NAME}), ?"
    rf"(\[[\w, ]++\]|{_NAME}), ?({INTEGER})\);|(?s:(.++))",
    re.ASCII,
)
"""The last group takes all that follows a run of rows."""

LEAST_SLAB, _MOST_SLAB = 1 << 17, 1 << 19
"""In characters. A shorter run of rows is quick enough one by one."""

_LINEAR = ("int_lin_le", "int_lin_eq")


class Shortcuts:
    def __init__(self, tokens: Tokens, program: Program) -> None:
        self._tokens, self._program = tokens, program
        self._next_slab = 0
        """Where it is next worth looking for one."""
        self._sound: set[tuple[object, ...]] = set()
        """The shapes of the calls that have passed the checks."""

    @cached_property
    def _places(self) -> Lexicon:
        """In the program, of the variables that a slab may have. They come before constraints."""
        xs = self._program.variables
        fit = ((x.name, x.place) for x in xs if not x.boolean and x.domain and is_bounded(x.domain))
        return Lexicon(dict(fit))

    def read(self) -> None:
        """Read on for as long as the items are usual."""
        self._variables()
        self._constraints()

    def _constraints(self) -> None:
        tokens, constraints = self._tokens, self._program.constraints
        known, text, match_at = tokens.known, tokens.text, _CONSTRAINT.match
        while match := match_at(text, tokens.position):
            gap, name, *parts, defined = match.groups()
            if gap == "\n" and tokens.counted == tokens.position:
                tokens.line += 1
            else:
                tokens.line += text.count("\n", tokens.counted, match.end(1))
            if name in _LINEAR:
                tokens.counted = start = match.end(1)
                if start >= self._next_slab and self._slab(start):
                    continue
            try:
                call = self._call(name, parts)
            except KeyError:
                call = None
            if call is None:
                tokens.counted = match.end(1)
                return
            if defined is not None and type(variable := known.get(defined)) is Var:
                call.defines = variable
            constraints.append(call)
            tokens.position = tokens.counted = match.end()  # The item has no line break in it.

    def _variables(self) -> None:
        tokens, variables = self._tokens, self._program.variables
        known, text, match_at = tokens.known, tokens.text, _DECLARATION.match
        while match := match_at(text, tokens.position):
            kind, name, notes = match.groups()
            if name in known or len(variables) >= MAX_VARIABLES:
                return
            domain = BOOLEANS if kind == "bool" else INTEGERS if kind == "int" else known[kind]
            introduced, shown = _meaning_of(notes)
            variable = known[name] = Var(name, len(variables), domain, kind == "bool", introduced)
            variables.append(variable)
            if shown:
                self._program.outputs.append(Output(name, [variable], variable.boolean, None))
            tokens.position = match.end()

    def _call(self, name: str, parts: list[str]) -> Call | None:
        """`None` if it is wrong. It raises a `KeyError` for what is no plain value."""
        known = self._tokens.known
        arguments: list[Any] = []
        variables: list[Var] = []
        # All that the checks look at: calls of one shape are all right, or all wrong.
        shape: list[object] = [name]
        for part in filter(None, parts):
            argument: Any = known.listed(part[1:-1]) if part[0] == "[" else known[part]
            arguments.append(argument)
            if (kind := type(argument)) is Var:
                variables.append(argument)
                shape.append(argument.boolean)
            elif kind is list:
                sorts: set[object] = set()
                for x in argument:
                    if type(x) is Var:
                        variables.append(x)
                        sorts.add(x.boolean)
                    else:
                        sorts.add(type(x))
                shape.append((len(argument), *sorts))
            else:
                shape.append((kind, len(argument)) if kind is Constants else kind)
        call = Call(name, arguments, self._tokens.line, variables)
        if (key := tuple(shape)) not in self._sound:
            if mistake_in(call) is not None:
                return None
            self._sound.add(key)
        return call

    def _slab(self, start: int) -> bool:
        """Read a long run of linear constraints into a matrix, if one starts here."""
        tokens = self._tokens
        rows = _ROWS.findall(tokens.text, start, stop := min(start + _MOST_SLAB, len(tokens.text)))
        if rows[-1][-1]:
            stop -= len(rows.pop()[-1])
        self._next_slab = max(stop, start + LEAST_SLAB)
        if stop - start < LEAST_SLAB or not rows:
            return False
        gaps, relations, weights, xs, bounds, _ = zip(*rows, strict=True)
        try:
            starts, coefficients = _joined(weights, self._spelt_weights)
            also_starts, names = _joined(xs, self._spelt_variables)
            places = self._places.look_up(names)
        except KeyError:
            return False
        if not np.array_equal(starts, also_starts):
            return False
        matrix = Matrix(starts, places, _integers(coefficients), _integers(",".join(bounds)))
        is_equation = np.fromiter(map("eq".__eq__, relations), bool, len(rows))
        breaks = np.fromiter(map(str.count, gaps, repeat("\n")), np.int64, len(rows))
        lines = tokens.line + breaks.cumsum()
        self._program.slabs.append(Slab(matrix, is_equation, lines))
        tokens.line, tokens.counted, tokens.position = lines.item(-1), stop, stop
        return True

    def _spelt_weights(self, name: str) -> str:
        weights: Any = self._tokens.known[name]
        if type(weights) is not Constants or not weights or weights.array is None:
            raise KeyError(name)
        return str(weights)

    def _spelt_variables(self, name: str) -> str:
        xs = self._tokens.known[name]
        if type(xs) is not list or set(map(type, xs)) != {Var}:
            raise KeyError(name)
        if "[" in (names := ",".join([x.name for x in xs])):  # Elements, which have no names.
            raise KeyError(name)
        return f"[{names}]"


@lru_cache(maxsize=64)
def _meaning_of(notes: str) -> tuple[bool, bool]:
    names = notes.replace(":", " ").split()
    return "var_is_introduced" in names, "output_var" in names


def _joined(lists: Sequence[str], spell: Callable[[str], str]) -> tuple[Integers, str]:
    """Where each list starts among the elements of all; and those, with commas between them."""
    if (text := "".join(lists)).count("[") < len(lists):
        spelt = {name: spell(name) for name in set(lists) if name[0] != "["}
        text = "".join(map(spelt.get, lists, lists))
    marks = np.frombuffer(text.encode(), np.uint8)
    marks = marks[(marks == ord(",")) | (marks == ord("]"))]
    starts = np.append(0, 1 + np.flatnonzero(marks == ord("]")))
    return starts, text[1:-1].replace("][", ",").replace(", ", ",")


def _integers(text: str) -> Integers:
    return np.fromstring(text, np.int64, sep=",")
